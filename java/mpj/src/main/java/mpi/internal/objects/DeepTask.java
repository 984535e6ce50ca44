package mpi.internal.objects;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import mpi.internal.Failure;

/** Recursive work that starts again on a thread with a deep stack if the caller's is too short. */
abstract class DeepTask implements Runnable {
  private static final long LOCK_CHECK_MILLIS = 200;

  private Throwable thrown;

  /** Does all the work, from its start. */
  abstract void work() throws Exception;

  /** Stops sharing memory with the caller, which may have to leave the deep thread behind. */
  abstract void detach();

  @Override
  public final void run() {
    try {
      work();
      thrown = null;
    } catch (Throwable e) {
      thrown = e;
    }
  }

  /** Returns what the work threw, or null. */
  final Throwable attempt(long deepStackBytes) {
    run();
    if (!overflowed(thrown)) {
      return thrown;
    }
    detach();
    // The thread inherits the context class loader.
    Thread deep = new Thread(null, this, "mpj-deep-objects", deepStackBytes);
    deep.setDaemon(true);
    try {
      deep.start();
    } catch (OutOfMemoryError e) {
      return thrown;
    }
    await(deep);
    return thrown;
  }

  /** Hooks, and the JDK's own code, may wrap the error. */
  static boolean overflowed(Throwable thrown) {
    Throwable cause = thrown;
    for (int depth = 0; cause != null && depth < 10_000; depth++, cause = cause.getCause()) {
      if (cause instanceof StackOverflowError) {
        return true;
      }
    }
    return false;
  }

  private static void await(Thread deep) {
    boolean interrupted = false;
    try {
      while (deep.isAlive()) {
        try {
          deep.join(LOCK_CHECK_MILLIS);
        } catch (InterruptedException e) {
          interrupted = true;
        }
        if (deep.getState() != Thread.State.RUNNABLE && deep.isAlive()) {
          checkNotWaitingForCaller(deep);
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Vector's writeObject, for one, takes a lock that the caller may hold. */
  private static void checkNotWaitingForCaller(Thread deep) {
    ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(deep.getId());
    if (info != null && info.getLockOwnerId() == Thread.currentThread().getId()) {
      throw new Failure(
          "the objects are nested so deeply that they need a thread of their own, which waits for "
              + info.getLockName()
              + ", locked by this thread. Make the call without that lock, or raise -Xss");
    }
  }
}
