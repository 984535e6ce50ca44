package mpi.tests.suite;

/** What a run of the suite can be told, through system properties. */
public final class Settings {
  /** The size of the largest block that the sweeps over sizes send. */
  public static final int MAX_BYTES = Integer.getInteger("suite.maxBytes", 140_000);

  /** The seed of the first random program. Later ones count up from it. */
  public static final long SEED = Long.getLong("suite.seed", 1);

  /** The least number of random programs to run. */
  public static final int PROGRAMS = Integer.getInteger("suite.programs", 10);

  /** The least time to run random programs for. */
  public static final int SECONDS = Integer.getInteger("suite.seconds", 0);

  /** How many checks to leave out at the start, to resume after one that ended the job. */
  static final int SKIP = Integer.getInteger("suite.skip", 0);

  private Settings() {}
}
