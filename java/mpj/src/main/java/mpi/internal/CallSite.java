package mpi.internal;

import java.util.Arrays;
import java.util.List;

/** The API call that a stack is in, and the user's line. */
public final class CallSite {
  /** By name, because users' classes may be in that package too. */
  private static final List<String> API =
      Arrays.asList(
          "mpi.MPI",
          "mpi.Comm",
          "mpi.Intracomm",
          "mpi.Intercomm",
          "mpi.Cartcomm",
          "mpi.Graphcomm",
          "mpi.Group",
          "mpi.Datatype",
          "mpi.Op",
          "mpi.Request",
          "mpi.Prequest",
          "mpi.Status",
          "mpi.Errors",
          "mpi.Requests");

  private static final String[] NOT_THE_USERS = {
    "mpi.internal.", "mpi.MPI$", "java.", "jdk.", "sun."
  };

  /** Such as {@code Send}, or empty. */
  public final String call;

  /** Such as {@code Main.java:14}, or empty. */
  public final String place;

  /** Takes the frames, innermost first. */
  public CallSite(StackTraceElement[] frames) {
    String outermost = "";
    String line = "";
    for (StackTraceElement frame : frames) {
      String owner = frame.getClassName();
      String method = frame.getMethodName();
      if (API.contains(owner)) {
        outermost = method.equals("<init>") ? "new " + owner.substring(4) : method;
      } else if (isTheUsers(owner)) {
        boolean hasLine = frame.getFileName() != null && frame.getLineNumber() > 0;
        line = hasLine ? frame.getFileName() + ":" + frame.getLineNumber() : owner + "." + method;
        break;
      }
    }
    call = outermost;
    place = line;
  }

  private static boolean isTheUsers(String owner) {
    for (String prefix : NOT_THE_USERS) {
      if (owner.startsWith(prefix)) {
        return false;
      }
    }
    // Some JDKs show the classes behind lambdas in another thread's stack.
    return !owner.contains("$$Lambda");
  }
}
