package mpi.junit;

import java.io.Serializable;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import mpi.MPIException;
import org.opentest4j.AssertionFailedError;
import org.opentest4j.TestAbortedException;

/** What a rank threw, rebuilt from text so that it travels whatever the original refers to. */
final class Failure implements Serializable {
  private static final long serialVersionUID = 1;
  private static final int MOST_OTHERS_SHOWN = 3;
  private static final int MOST_LINKS = 200;

  private final Throwable thrown;

  /** The test or class that failed, or null if it was the job. */
  private final String id;

  private final boolean isFromMpi;

  /** The clock is the machine's, so it orders the failures of different ranks. */
  private final long time = System.nanoTime();

  Failure(String id, String rank, Throwable original) {
    this.id = id;
    isFromMpi = original instanceof MPIException;
    thrown = withRank(rank + ": ", original);
    copyLinks(original, thrown, Collections.newSetFromMap(new IdentityHashMap<>()));
  }

  /** The job ended, for the reason that the launcher gave. */
  Failure(String report) {
    id = null;
    isFromMpi = true;
    thrown = new AssertionFailedError(report);
    thrown.setStackTrace(new StackTraceElement[0]);
  }

  Throwable thrown() {
    return thrown;
  }

  boolean isOfClassAround(Command test) {
    return id != null && !id.equals(test.id) && Command.isWithin(test.id, id);
  }

  /** Whether ranks that have all finished the command are fit for another. */
  boolean leavesRanksInStep(Command command) {
    return !isFromMpi && id != null && Command.isWithin(id, command.id);
  }

  /**
   * The first failure, with a few of the others as suppressed. MPI's later errors are left out,
   * because they only say that the first rank stopped taking part.
   */
  static Failure combine(List<Failure> failures) {
    failures.sort(Comparator.comparingLong(failure -> failure.time));
    Failure earliest = failures.get(0);
    failures.removeIf(failure -> failure != earliest && failure.isFromMpi);
    Failure first = failures.stream().filter(it -> !it.isAssumption()).findFirst().orElse(earliest);
    Set<String> shown = new HashSet<>(Collections.singleton(first.thrown.toString()));
    failures.stream()
        .filter(other -> !other.isAssumption() && shown.add(other.thrown.toString()))
        .limit(MOST_OTHERS_SHOWN)
        .forEach(other -> first.thrown.addSuppressed(other.thrown));
    return first;
  }

  private boolean isAssumption() {
    return thrown instanceof TestAbortedException;
  }

  /** Keeps what tools tell apart: assumptions, assertions with their values, and errors. */
  private static Throwable withRank(String prefix, Throwable original) {
    String message = original.getMessage() == null ? "" : original.getMessage();
    if (original instanceof TestAbortedException
        || original.getClass().getName().equals("org.junit.AssumptionViolatedException")) {
      return new TestAbortedException(prefix + message);
    }
    if (original instanceof AssertionFailedError) {
      AssertionFailedError failed = (AssertionFailedError) original;
      if (failed.isExpectedDefined() && failed.isActualDefined()) {
        return new AssertionFailedError(
            prefix + message,
            failed.getExpected().getStringRepresentation(),
            failed.getActual().getStringRepresentation());
      }
    }
    if (original instanceof AssertionError) {
      return new AssertionFailedError(prefix + (message.isEmpty() ? original : message));
    }
    return new RankException(prefix + original);
  }

  private static void copyLinks(Throwable from, Throwable to, Set<Throwable> seen) {
    seen.add(from);
    to.setStackTrace(from.getStackTrace());
    Throwable cause = from.getCause();
    if (cause != null && !seen.contains(cause) && seen.size() < MOST_LINKS) {
      to.initCause(copy(cause, seen));
    }
    for (Throwable suppressed : from.getSuppressed()) {
      if (!seen.contains(suppressed) && seen.size() < MOST_LINKS) {
        to.addSuppressed(copy(suppressed, seen));
      }
    }
  }

  private static Throwable copy(Throwable original, Set<Throwable> seen) {
    Throwable copy = new RankException(original.toString());
    copyLinks(original, copy, seen);
    return copy;
  }
}
