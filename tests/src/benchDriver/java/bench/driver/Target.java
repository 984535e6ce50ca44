package bench.driver;

/**
 * The least speed, as a multiple of C's and of MPJ Express's, and the most time over C's. Zero asks
 * for nothing.
 */
record Target(double timesC, double timesMpjExpress, double microsOverC) {
  static final Target NONE = new Target(0, 0, 0);

  /** What every cell should reach. */
  static final Target FLOOR = new Target(0.5, 1, 0);

  /** The memory that a rank may add to an empty JVM. */
  static final double ADDED_MEGABYTES = 16;

  static Target c(double times) {
    return new Target(times, 0, 0);
  }

  static Target mpjExpress(double times) {
    return new Target(0, times, 0);
  }

  static Target overC(double micros) {
    return new Target(0, 0, micros);
  }
}
