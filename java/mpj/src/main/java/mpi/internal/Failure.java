package mpi.internal;

/**
 * Why a call could not be done: the cause and, where there is one, the fix. The public API adds the
 * rank, the call and the user's line, and throws its own exception type instead.
 */
public final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Creates a failure. The native library calls this constructor too. */
  public Failure(String message) {
    super(message);
  }

  /** Creates a failure that another exception caused. */
  public Failure(String message, Throwable cause) {
    super(message, cause);
  }
}
