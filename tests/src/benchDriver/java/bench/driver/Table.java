package bench.driver;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Results as a Markdown table, padded so that it also reads well in a terminal. */
final class Table {
  private record Column(List<String> texts, boolean numeric) {
    int width() {
      return Math.max(3, texts.stream().mapToInt(String::length).max().orElseThrow());
    }

    String padded(int row) {
      return String.format("%" + (numeric ? "" : "-") + width() + "s", texts.get(row));
    }

    String rule() {
      return "-".repeat(width() - 1) + (numeric ? ":" : "-");
    }
  }

  private final List<Tsv.Line> lines;
  private final List<Column> columns = new ArrayList<>();

  private Table(List<Tsv.Line> lines, String heading) {
    this.lines = lines;
    add("Microseconds", heading, false);
    for (Peer peer : Peer.values()) {
      add(peer.title, peer.key, true);
    }
    add("x C", "times_c", true);
    add("x MPJ Express", "times_mpje", true);
    add("Target", "target", false);
    add("", "verdict", false);
  }

  /** Rows are headed by the given column: "name" or "label". */
  static String of(List<Tsv.Line> lines, String heading) {
    List<Column> columns = new Table(lines, heading).columns;
    List<String> rows = new ArrayList<>();
    IntStream.rangeClosed(0, lines.size())
        .forEach(i -> rows.add(row(columns.stream().map(column -> column.padded(i)).toList())));
    rows.add(1, row(columns.stream().map(Column::rule).toList()));
    return String.join("", rows);
  }

  private static String row(List<String> texts) {
    return texts.stream().collect(Collectors.joining(" | ", "| ", " |\n"));
  }

  /** Adds a column, unless it would be empty. */
  private void add(String title, String key, boolean numeric) {
    if (lines.stream().allMatch(line -> line.text(key).isEmpty())) {
      return;
    }
    List<String> texts = new ArrayList<>(List.of(title));
    for (Tsv.Line line : lines) {
      String text = numeric ? Figures.rounded(line.number(key)) : line.text(key);
      boolean megabytes = numeric && !text.isEmpty() && line.text("unit").equals("MB");
      texts.add(megabytes ? text + " MB" : text);
    }
    columns.add(new Column(texts, numeric));
  }
}
