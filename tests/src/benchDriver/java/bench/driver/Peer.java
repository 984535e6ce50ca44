package bench.driver;

/** The libraries that are timed. */
enum Peer {
  OURS("ours", "mpj-rs"),
  MPJ_EXPRESS("mpje", "MPJ Express"),
  OPEN_MPI("openmpi", "Open MPI"),
  MPICH("mpich", "MPICH");

  /** Its name in options and in the TSV. */
  final String key;

  final String title;

  Peer(String key, String title) {
    this.key = key;
    this.title = title;
  }

  boolean isC() {
    return this == OPEN_MPI || this == MPICH;
  }
}
