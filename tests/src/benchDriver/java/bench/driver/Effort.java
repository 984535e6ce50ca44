package bench.driver;

/**
 * How long a cell is measured on each library.
 *
 * @param warmMillis how long the JIT gets, once
 * @param batches how many make a round, not counting those in which the ranks wake up
 */
record Effort(int rounds, int warmMillis, int batches, int batchMillis) {
  static final Effort THOROUGH = new Effort(7, 700, 11, 5);
  static final Effort BRISK = new Effort(5, 120, 5, 2);

  Effort rounds(int rounds) {
    return new Effort(rounds, warmMillis, batches, batchMillis);
  }

  Effort warmMillis(int warmMillis) {
    return new Effort(rounds, warmMillis, batches, batchMillis);
  }
}
