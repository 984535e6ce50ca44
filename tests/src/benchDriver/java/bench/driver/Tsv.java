package bench.driver;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Results as a file, a line for each cell. Tables and charts are drawn from these lines. */
final class Tsv {
  private Tsv() {}

  /** One result, by column name. */
  record Line(Map<String, String> columns) {
    String text(String column) {
      return columns.get(column);
    }

    double number(String column) {
      return Figures.parse(text(column));
    }
  }

  static Line line(Result result) {
    Cell cell = result.cell();
    Map<String, String> columns = new LinkedHashMap<>();
    columns.put("name", cell.name());
    columns.put("label", Label.of(cell));
    columns.put("operation", cell.operation());
    columns.put("size", String.valueOf(cell.size()));
    columns.put("type", cell.type());
    columns.put("reduction", cell.reduction());
    columns.put("variant", cell.variant());
    columns.put("ranks", String.valueOf(cell.ranks()));
    columns.put("transport", cell.transport().name().toLowerCase(Locale.ROOT));
    columns.put("jdk", String.valueOf(cell.jdk() == 0 ? Runtime.version().feature() : cell.jdk()));
    columns.put("unit", cell.isMemory() ? "MB" : "us");
    for (Peer peer : Peer.values()) {
      columns.put(peer.key, Figures.exact(result.of(peer)));
    }
    columns.put("times_c", Figures.exact(result.timesC()));
    columns.put("times_mpje", Figures.exact(result.timesMpjExpress()));
    columns.put("target", result.target());
    columns.put("verdict", result.verdict());
    columns.put("notes", String.join("; ", result.notes()).replace('\t', ' '));
    return new Line(columns);
  }

  static void write(Path file, List<Line> lines) throws IOException {
    List<String> text = new ArrayList<>();
    text.add(String.join("\t", lines.get(0).columns.keySet()));
    lines.forEach(line -> text.add(String.join("\t", line.columns.values())));
    Files.createDirectories(file.toAbsolutePath().getParent());
    Files.write(file, text);
  }

  static List<Line> read(Path file) throws IOException {
    List<String> text = Files.readAllLines(file).stream().filter(row -> !row.isBlank()).toList();
    if (text.isEmpty() || !text.get(0).startsWith("name\t")) {
      throw new IllegalArgumentException(file + " was not written by the benchmark");
    }
    String[] names = text.get(0).split("\t");
    List<Line> lines = new ArrayList<>();
    for (String row : text.subList(1, text.size())) {
      String[] values = row.split("\t");
      Map<String, String> columns = new HashMap<>();
      for (int i = 0; i < names.length; i++) {
        columns.put(names[i].strip(), i < values.length ? values[i].strip() : "");
      }
      lines.add(new Line(columns));
    }
    return lines;
  }
}
