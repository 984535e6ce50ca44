package bench.driver;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** Numbers as text. One that was not measured is the empty string. */
final class Figures {
  private Figures() {}

  /** With no trailing zeros. */
  static String exact(double value) {
    return Double.isNaN(value)
        ? ""
        : BigDecimal.valueOf(value).round(new MathContext(5)).stripTrailingZeros().toPlainString();
  }

  /** To three digits, with thousands set apart. */
  static String rounded(double value) {
    if (Double.isNaN(value)) {
      return "";
    }
    double shown = BigDecimal.valueOf(value).round(new MathContext(3)).doubleValue();
    int decimals = shown >= 100 ? 0 : shown >= 10 ? 1 : 2;
    return String.format(Locale.ROOT, "%,." + decimals + "f", shown);
  }

  static double parse(String text) {
    return text.isEmpty() ? Double.NaN : Double.parseDouble(text);
  }
}
