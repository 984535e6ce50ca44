package mpi.internal;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * Tells for each thread of this JVM whether it may yet send. In doubt it may, because a wrong "no"
 * would end a healthy job.
 */
final class ThreadSurvey {
  /** The JVM's threads that run no Java code until something outside the program happens. */
  private static final List<String> SERVICES =
      Arrays.asList("Signal Dispatcher", "Notification Thread", "Attach Listener");

  /** Where the JVM's threads wait for the garbage collector. */
  private static final List<String> COLLECTOR_LOOPS =
      Arrays.asList(
          "java.lang.ref.Reference$ReferenceHandler",
          "java.lang.ref.Finalizer$FinalizerThread",
          "jdk.internal.ref.CleanerImpl");

  private static final String CONCURRENT = "java.util.concurrent.";

  private enum Verdict {
    /** Asleep in a call. */
    BLOCKED,
    /** Only another thread can wake it. */
    WAITING,
    FREE
  }

  private final StringBuilder threads = new StringBuilder();
  private long fingerprint;

  /** Whether some thread keeps the JVM from exiting, for as long as nothing moves. */
  private boolean isHeld;

  private ThreadSurvey() {}

  /** See {@link Native#survey}. */
  static String take(long[] asleep) {
    ThreadSurvey survey = new ThreadSurvey();
    Map<Thread, StackTraceElement[]> stacks = Thread.getAllStackTraces();
    Thread destroyer = null;
    for (Map.Entry<Thread, StackTraceElement[]> entry : stacks.entrySet()) {
      Thread thread = entry.getKey();
      StackTraceElement[] frames = entry.getValue();
      if (frames.length == 0 && thread.getName().equals("DestroyJavaVM")) {
        destroyer = thread;
      } else if (!isTheJvms(thread, frames)) {
        survey.judge(thread, frames, Arrays.binarySearch(asleep, thread.getId()) >= 0);
      }
    }
    if (destroyer != null && !survey.isHeld) {
      survey.add(destroyer, Verdict.FREE, "exiting", new StackTraceElement[0]);
    }
    // One that was started by a thread which ended before its stack was taken.
    for (Thread thread : allThreads()) {
      if (thread != null && !stacks.containsKey(thread)) {
        survey.add(thread, Verdict.FREE, "starting", new StackTraceElement[0]);
      }
    }
    return survey.fingerprint + survey.threads.toString();
  }

  private static Thread[] allThreads() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread[] all = new Thread[2 * root.activeCount() + 16];
    root.enumerate(all);
    return all;
  }

  private static boolean isTheJvms(Thread thread, StackTraceElement[] frames) {
    String name = thread.getName();
    if (thread == Thread.currentThread()) {
      return name.equals("mpj-monitor");
    } else if (frames.length == 0) {
      return SERVICES.contains(name);
    }
    for (StackTraceElement frame : frames) {
      String owner = frame.getClassName();
      if (COLLECTOR_LOOPS.contains(owner)) {
        return true;
      } else if (!owner.startsWith("java.")
          && !owner.startsWith("jdk.")
          && !owner.startsWith("sun.")) {
        return false;
      }
    }
    return false;
  }

  private void judge(Thread thread, StackTraceElement[] frames, boolean isAsleep) {
    Thread.State state = thread.getState();
    boolean isTimed = state == Thread.State.TIMED_WAITING;
    boolean isUntimed = state == Thread.State.WAITING || state == Thread.State.BLOCKED;
    boolean isIdle = (isTimed || isUntimed) && isIdleWorker(frames, isTimed);
    // An idle worker's time-out ends the worker.
    isHeld |= !thread.isDaemon() && !(isIdle && isTimed);
    if (thread.getClass().getName().equals("jdk.internal.misc.CarrierThread")) {
      // Virtual threads cannot be listed, and this one's state is not theirs.
      add(thread, Verdict.FREE, "carrying virtual threads", frames);
    } else if (isAsleep) {
      add(thread, Verdict.BLOCKED, "blocked", frames);
    } else if (!isIdle && !isUntimed && !(isTimed && has(frames, "ExecutorService", "close"))) {
      add(thread, Verdict.FREE, isTimed ? "sleeping or in a timed wait" : "running", frames);
    } else if (!noteWaits(thread)) {
      add(thread, Verdict.FREE, "suspended or just woken", frames);
    } else if (!isIdle) {
      String doing = state == Thread.State.BLOCKED ? "waiting for a lock" : "waiting for a thread";
      add(thread, Verdict.WAITING, doing, frames);
    }
  }

  /** A timed wait on a scheduled pool's queue is for a task that is due later. */
  private static boolean isIdleWorker(StackTraceElement[] frames, boolean isTimed) {
    if (has(frames, "ThreadPoolExecutor", "getTask")) {
      return !isTimed
          || has(frames, "SynchronousQueue", "poll")
          || has(frames, "LinkedBlockingQueue", "poll")
          || has(frames, "ArrayBlockingQueue", "poll");
    }
    for (StackTraceElement frame : frames) {
      if (frame.getClassName().equals(CONCURRENT + "ForkJoinPool")) {
        return Arrays.asList("awaitWork", "runWorker").contains(frame.getMethodName());
      } else if (!frame.getMethodName().startsWith("park")) {
        return false;
      }
    }
    return false;
  }

  private static boolean has(StackTraceElement[] frames, String concurrentClass, String method) {
    for (StackTraceElement frame : frames) {
      if (frame.getMethodName().equals(method)
          && frame.getClassName().equals(CONCURRENT + concurrentClass)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Adds how often a thread has waited to the fingerprint, and tells whether it still does. Threads
   * that pass work back and forth can all be waiting whenever one looks.
   */
  private boolean noteWaits(Thread thread) {
    // A thread that a debugger has suspended keeps its state when it is woken.
    ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId());
    if (info == null || info.isSuspended() || info.getThreadState() == Thread.State.RUNNABLE) {
      return false;
    }
    fingerprint += (thread.getId() << 32) + info.getWaitedCount() + info.getBlockedCount();
    return true;
  }

  private void add(Thread thread, Verdict verdict, String doing, StackTraceElement[] frames) {
    CallSite site = new CallSite(frames);
    Object[] fields = {thread.getId(), verdict, thread.getName(), site.call, doing, site.place};
    for (Object field : fields) {
      threads.append('\0').append(field.toString().replace('\0', ' '));
    }
  }
}
