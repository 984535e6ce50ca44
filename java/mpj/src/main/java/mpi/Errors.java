package mpi;

import mpi.internal.CallSite;
import mpi.internal.Failure;

/**
 * Turns a {@link Failure} into what the user sees. The call and the user's line come from the
 * stack, so that calls which succeed pay nothing for them.
 */
final class Errors {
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
    CallSite site = new CallSite(new Throwable().getStackTrace());
    String call = site.call.isEmpty() ? "MPI" : site.call;
    String place = site.place.isEmpty() ? "" : " at " + site.place;
    return (MPI.worldRank() < 0 ? "" : "rank " + MPI.worldRank() + ": ") + call + place;
  }
}
