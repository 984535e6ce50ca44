package mpi.junit;

/**
 * What a rank tells the test JVM. It is the end of a line of the rank's output, so it arrives after
 * all that the rank printed before, and needs no channel that another user could reach.
 */
final class Notice {
  enum Kind {
    /** Ready for the next command. Comes on both streams. */
    DONE,
    /** A {@link Failure} is in the job's folder. */
    FAILED,
    EXITING
  }

  final Kind kind;
  final int rank;

  /** Counts the rank's failures. */
  final int number;

  Notice(Kind kind, int rank, int number) {
    this.kind = kind;
    this.rank = rank;
    this.number = number;
  }

  /** The reverse of {@link #toString}. */
  static Notice parse(String text) {
    String[] words = text.split("-");
    return new Notice(
        Kind.valueOf(words[0]), Integer.parseInt(words[1]), Integer.parseInt(words[2]));
  }

  @Override
  public String toString() {
    return kind + "-" + rank + "-" + number;
  }
}
