package mpi;

import java.util.Arrays;
import java.util.List;
import mpi.internal.Failure;

/**
 * Turns a {@link Failure} into what the user sees. The call and the user's line come from the
 * stack, so that calls which succeed pay nothing for them.
 */
final class Errors {
  /** By name, because users' classes may be in this package too. */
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

  private Errors() {}

  /** For a call that has no communicator, and so uses the world's handler. */
  static MPIException raise(Failure failure) {
    return raise(MPI.errorHandler(), failure.getMessage(), failure.getCause());
  }

  static MPIException raise(String problem) {
    return raise(MPI.errorHandler(), problem, null);
  }

  /** Gives the exception to throw, or ends the job if the handler says so. */
  static MPIException raise(Errhandler handler, String problem, Throwable cause) {
    String message = whereAndWho() + ": " + problem;
    if (handler.fatal && MPI.Initialized()) {
      MPI.abort(1, message);
    }
    MPIException exception = new MPIException(message);
    if (cause != null) {
      exception.initCause(cause);
    }
    return exception;
  }

  /** Why a call cannot be made while MPI is not initialized. */
  static String notRunning() {
    return MPI.worldRank() < 0
        ? "MPI.Init has not been called. Call MPI.Init(args) first"
        : "called after MPI.Finalize. Make the call before Finalize, or call MPI.Init again";
  }

  /** Such as {@code rank 2: Send at Main.java:14}. */
  static String whereAndWho() {
    String call = "MPI";
    String place = "";
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      String owner = frame.getClassName();
      if (API.contains(owner)) {
        call =
            frame.getMethodName().equals("<init>")
                ? "new " + owner.substring(4)
                : frame.getMethodName();
      } else if (!owner.startsWith("java.")
          && !owner.startsWith("jdk.")
          && !owner.startsWith("sun.")) {
        boolean hasLine = frame.getFileName() != null && frame.getLineNumber() > 0;
        place =
            " at "
                + (hasLine
                    ? frame.getFileName() + ":" + frame.getLineNumber()
                    : owner + "." + frame.getMethodName());
        break;
      }
    }
    return (MPI.worldRank() < 0 ? "" : "rank " + MPI.worldRank() + ": ") + call + place;
  }
}
