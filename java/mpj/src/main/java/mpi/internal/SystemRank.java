package mpi.internal;

/** A rank that the system's {@code mpiexec} or {@code srun} started. */
public final class SystemRank implements Thread.UncaughtExceptionHandler {
  private final Thread.UncaughtExceptionHandler previous;

  private SystemRank(Thread.UncaughtExceptionHandler previous) {
    this.previous = previous;
  }

  /**
   * The main class under {@code -dev native}. Takes the words of {@link RankMain}, each after one
   * character that guards it from {@code mpiexec}, and puts in the rank that only the job can tell.
   */
  public static void main(String[] guarded) {
    String[] words = new String[guarded.length];
    for (int i = 0; i < words.length; i++) {
      words[i] = guarded[i].substring(1);
    }
    try {
      NativeLoader.load();
      long[] place = Native.place();
      if (place == null) {
        throw new Failure("mpiexec gave this process no rank. Use Open MPI's or MPICH's mpiexec");
      }
      int first = words[0].equals("-jar") ? 2 : 1;
      words[first] = Long.toString(place[0]);
      words[first + 1] = Long.toString(place[1]);
      words[first + 2] = "native";
    } catch (Failure cannotJoin) {
      System.err.println("mpj: " + cannotJoin.getMessage());
      System.exit(1);
    }
    RankMain.main(words);
  }

  /** Makes an exception from a {@code main} that the JVM itself called end the job. */
  static void watchMainThread() {
    Thread main = Thread.currentThread();
    if (!isMain(main)) {
      main =
          Thread.getAllStackTraces().keySet().stream()
              .filter(SystemRank::isMain)
              .findAny()
              .orElse(null);
    }
    if (main != null) {
      RankMain.reserveMemory();
      main.setUncaughtExceptionHandler(new SystemRank(main.getUncaughtExceptionHandler()));
    }
  }

  /** The program may have renamed the thread. */
  private static boolean isMain(Thread thread) {
    StackTraceElement[] frames = thread.getStackTrace();
    return frames.length > 0 && frames[frames.length - 1].getMethodName().equals("main")
        || thread.getName().equals("main");
  }

  @Override
  public void uncaughtException(Thread thread, Throwable thrown) {
    thread.setUncaughtExceptionHandler(previous);
    try {
      RankMain.report(thrown);
    } catch (OutOfMemoryError evenForTheReport) {
      RankMain.haltOnFullHeap();
    }
  }
}
