package mpi.internal;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/**
 * The main class of every rank that our launcher starts. It calls the program's {@code main}, and
 * ends the job if that throws. Left to the JVM, each rank would print its own trace, and a rank
 * with other threads would not even exit.
 */
public final class RankMain {
  private static final int PREFIX_LENGTH = 3;
  private static final int LONGEST_REPORT = 1 << 20;

  // These are made ahead, because the heap may be full when they are needed.
  private static final FileOutputStream STDERR = new FileOutputStream(FileDescriptor.err);
  private static final byte[] HEAP_IS_FULL =
      "java.lang.OutOfMemoryError: the heap is full. Give each rank more with -Xmx.\n"
          .getBytes(StandardCharsets.UTF_8);

  /** Dropped to make room for a report. */
  private static byte[] reserve;

  private RankMain() {}

  /** Takes a class, or {@code -jar} and a file, and then the arguments of the program's main. */
  public static void main(String[] words) {
    boolean isJar = words[0].equals("-jar");
    String[] args = Arrays.copyOfRange(words, isJar ? 2 : 1, words.length);
    Launch.prefix = Arrays.copyOf(args, PREFIX_LENGTH);
    reserveMemory();
    try {
      try {
        MainMethod.of(isJar ? MainMethod.classOfJar(words[1]) : words[0]).call(args);
      } catch (Failure cannotStart) {
        endJob(cannotStart.getMessage());
      } catch (InvocationTargetException e) {
        report(e.getCause());
      } catch (ReflectiveOperationException | RuntimeException | Error e) {
        report(e);
      }
    } catch (OutOfMemoryError evenForTheReport) {
      haltOnFullHeap();
    }
  }

  static void reserveMemory() {
    // A collector may hand out only whole regions, and a small heap's are 1 MiB.
    reserve = new byte[Runtime.getRuntime().maxMemory() <= 1L << 30 ? 600_000 : 100_000];
  }

  static void haltOnFullHeap() {
    try {
      STDERR.write(HEAP_IS_FULL);
    } catch (IOException nowhereToSayIt) {
      // The exit code still tells.
    }
    Runtime.getRuntime().halt(1);
  }

  static void report(Throwable thrown) {
    reserve = null;
    hideOwnFrames(thrown, Collections.newSetFromMap(new IdentityHashMap<Throwable, Boolean>()));
    StringWriter text = new StringWriter().append("Exception in thread \"main\" ");
    try {
      thrown.printStackTrace(new PrintWriter(text));
      Thread thread = Thread.currentThread();
      if (Thread.getDefaultUncaughtExceptionHandler() != null
          || thread.getUncaughtExceptionHandler() != thread.getThreadGroup()) {
        thread.getUncaughtExceptionHandler().uncaughtException(thread, thrown);
      }
    } catch (RuntimeException | StackOverflowError fromTheProgramsCode) {
      text.append(
          "(reporting "
              + thrown.getClass().getName()
              + " threw "
              + fromTheProgramsCode.getClass().getName()
              + ")");
    }
    endJob(text.toString());
  }

  /** Makes a trace end at the program's main, as it would without this class. */
  private static void hideOwnFrames(Throwable thrown, Set<Throwable> seen) {
    for (Throwable link = thrown; link != null && seen.add(link); link = link.getCause()) {
      StackTraceElement[] frames = link.getStackTrace();
      int length = frames.length;
      if (length > 0 && frames[length - 1].getClassName().equals(RankMain.class.getName())) {
        while (length > 0 && isOwn(frames[length - 1].getClassName())) {
          length--;
        }
        link.setStackTrace(Arrays.copyOf(frames, length));
      }
      for (Throwable suppressed : link.getSuppressed()) {
        hideOwnFrames(suppressed, seen);
      }
    }
  }

  private static boolean isOwn(String className) {
    return className.startsWith("mpi.internal.") || className.contains(".reflect.");
  }

  private static void endJob(String message) {
    System.out.flush();
    System.err.flush();
    try {
      NativeLoader.load();
      Native.abort(1, message.substring(0, Math.min(message.length(), LONGEST_REPORT)));
    } catch (Failure | LinkageError noLibrary) {
      System.err.println(message);
    }
    Runtime.getRuntime().halt(1);
  }
}
