package mpi.tests.suite;

import mpi.tests.support.Job;

/** How every job of the suite starts: the one place that chooses the transport. */
final class Launch {
  /** Launcher flags, separated by spaces, such as {@code -dev niodev}. */
  private static final String FLAGS = System.getenv().getOrDefault("MPJ_SUITE_FLAGS", "");

  private Launch() {}

  static Job job(String main, int ranks) {
    Job job = Job.of(main).np(ranks);
    return FLAGS.isBlank() ? job : job.flags((Object[]) FLAGS.strip().split(" +"));
  }
}
