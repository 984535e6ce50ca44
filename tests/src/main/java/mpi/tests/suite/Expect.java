package mpi.tests.suite;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import mpi.MPIException;

/** Assertions that note a failure and carry on, so that the ranks stay in step. */
public final class Expect {
  private static final int MOST_FAILURES = 8;
  private static final int LONGEST_PRINTED_ARRAY = 24;
  private static final List<String> FAILURES = new ArrayList<>();

  private Expect() {}

  public static void that(boolean condition, Object claim) {
    if (!condition) {
      fail("not true: " + claim);
    }
  }

  /** Compares values, and arrays by their contents. */
  public static void equal(Object expected, Object actual) {
    equal(expected, actual, "value");
  }

  public static void equal(Object expected, Object actual, Object subject) {
    if (!Objects.deepEquals(expected, actual)) {
      fail(subject + ": " + difference(expected, actual));
    }
  }

  /** Expects all the words in the text, in any case. */
  public static void mentions(Object text, String... words) {
    for (String word : words) {
      if (!String.valueOf(text).toLowerCase(Locale.ROOT).contains(word.toLowerCase(Locale.ROOT))) {
        fail("no \"" + word + "\" in: " + text);
      }
    }
  }

  /** Expects an {@link MPIException} whose message has all the words. */
  public static void refused(Runnable call, String... words) {
    try {
      call.run();
      fail("no exception about " + Arrays.toString(words));
    } catch (MPIException e) {
      mentions(e.getMessage(), words);
    } catch (RuntimeException e) {
      fail(e + " instead of an MPIException about " + Arrays.toString(words));
    }
  }

  static synchronized List<String> takeFailures() {
    List<String> taken = new ArrayList<>(FAILURES);
    FAILURES.clear();
    return taken;
  }

  private static synchronized void fail(String problem) {
    if (FAILURES.size() < MOST_FAILURES) {
      FAILURES.add(problem + " at " + callers());
    }
  }

  private static List<String> callers() {
    return Arrays.stream(new Throwable().getStackTrace())
        .filter(frame -> frame.getClassName().startsWith("mpi.tests."))
        .filter(frame -> !frame.getClassName().equals(Expect.class.getName()))
        .limit(2)
        .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
        .collect(Collectors.toList());
  }

  private static String difference(Object expected, Object actual) {
    if (length(expected) > LONGEST_PRINTED_ARRAY && length(expected) == length(actual)) {
      for (int i = 0; i < length(expected); i++) {
        if (!Objects.deepEquals(Array.get(expected, i), Array.get(actual, i))) {
          return "element " + i + ": " + difference(Array.get(expected, i), Array.get(actual, i));
        }
      }
    }
    return "expected " + show(expected) + " but got " + show(actual);
  }

  private static int length(Object value) {
    return value != null && value.getClass().isArray() ? Array.getLength(value) : -1;
  }

  private static String show(Object value) {
    String wrapped = Arrays.deepToString(new Object[] {value});
    return wrapped.substring(1, wrapped.length() - 1);
  }
}
