package runtime.starter;

import mpi.internal.Failure;
import mpi.internal.Launch;

/** The launcher as a Java program, under MPJ Express's name for it. It is the jar's main class. */
public final class MPJRun {
  private MPJRun() {}

  /**
   * Runs a job. It returns if the job succeeds, and otherwise exits with the job's exit code.
   *
   * @param args the same as those of {@code mpjrun.sh}
   */
  public static void main(String[] args) {
    int code;
    try {
      code = Launch.run(args);
    } catch (Failure e) {
      System.err.println("mpjrun: " + e.getMessage());
      code = 2;
    }
    if (code != 0) {
      System.exit(code);
    }
  }
}
