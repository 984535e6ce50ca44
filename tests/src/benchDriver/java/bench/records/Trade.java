package bench.records;

import java.io.Serializable;

/** The record that the benchmark's ranks send lists of. */
public record Trade(long id, String symbol, int quantity, double price) implements Serializable {
  /** Makes up a trade. */
  public Trade(int seed) {
    this(seed, "SYM" + seed % 50, 1 + seed % 100, 10 + seed * 0.01);
  }
}
