package bench.driver;

import java.util.List;
import java.util.Locale;

/** Results as an SVG: our speed as a multiple of C's and of MPJ Express's, on log scales. */
final class Chart {
  private static final int NAMES_WIDTH = 270;
  private static final int PANEL_WIDTH = 300;
  private static final int LABEL_ROOM = 50;
  private static final int TOP = 62;
  private static final int ROW_HEIGHT = 20;

  private final StringBuilder svg = new StringBuilder();
  private final List<Tsv.Line> lines;
  private final int bottom;

  private Chart(List<Tsv.Line> lines) {
    this.lines = lines;
    bottom = TOP + ROW_HEIGHT * lines.size();
  }

  static String of(List<Tsv.Line> lines) {
    return new Chart(lines.stream().filter(Chart::hasRatio).toList()).draw();
  }

  private static boolean hasRatio(Tsv.Line line) {
    return line.number("times_c") > 0 || line.number("times_mpje") > 0;
  }

  private String draw() {
    int width = NAMES_WIDTH + 2 * PANEL_WIDTH;
    add(
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %1$d %2$d'"
            + " font-family='Helvetica, Arial, sans-serif' font-size='12' fill='#24292f'>",
        width, bottom + 14);
    add("<title>The speed of mpj-rs beside MPI in C and MPJ Express</title>");
    add("<rect width='100%%' height='100%%' fill='white'/>");
    for (int row = 0; row < lines.size(); row++) {
      if (row % 2 == 0) {
        add("<rect y='%d' width='%d' height='%d' fill='#f6f8fa'/>", y(row), width, ROW_HEIGHT);
      }
      String name = lines.get(row).text("label").replace("&", "&amp;").replace("<", "&lt;");
      add("<text x='12' y='%d'>%s</text>", y(row) + 14, name);
    }
    panel(NAMES_WIDTH, "Times as fast as MPI in C", "times_c", 2);
    panel(NAMES_WIDTH + PANEL_WIDTH, "Times as fast as MPJ Express", "times_mpje", 10);
    add("</svg>");
    return svg.toString();
  }

  /** Bars grow from the line at 1: to the right where ours is faster, else to the left. */
  private void panel(int left, String title, String column, int base) {
    var powers =
        lines.stream()
            .mapToDouble(line -> power(line.number(column), base))
            .filter(Double::isFinite)
            .summaryStatistics();
    int least = (int) Math.floor(Math.min(0, powers.getMin()));
    int most = (int) Math.ceil(Math.max(1, powers.getMax()));
    double scale = (double) (PANEL_WIDTH - LABEL_ROOM - 10) / (most - least);
    double one = left + 10 - least * scale;
    add("<text x='%d' y='26' font-size='14' font-weight='bold'>%s</text>", left, title);
    for (int tick = least; tick <= most; tick++) {
      double x = one + tick * scale;
      String colour = tick == 0 ? "#57606a" : "#d8dee4";
      add("<path d='M%.1f %dV%d' stroke='%s'/>", x, TOP - 4, bottom, colour);
      add(
          "<text x='%.1f' y='%d' text-anchor='middle' fill='#57606a'>%s×</text>",
          x, TOP - 10, Figures.exact(Math.pow(base, tick)));
    }
    for (int row = 0; row < lines.size(); row++) {
      double ratio = lines.get(row).number(column);
      if (ratio > 0) {
        double end = one + power(ratio, base) * scale;
        add(
            "<rect x='%.1f' y='%d' width='%.1f' height='12' fill='%s'/>",
            Math.min(one, end), y(row) + 4, Math.abs(end - one), ratio < 1 ? "#d9822b" : "#2b6cb0");
        add(
            "<text x='%.1f' y='%d'>%s</text>",
            Math.max(one, end) + 5, y(row) + 14, Figures.rounded(ratio));
      }
    }
  }

  private static double power(double ratio, int base) {
    return Math.log(ratio) / Math.log(base);
  }

  private static int y(int row) {
    return TOP + ROW_HEIGHT * row;
  }

  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
