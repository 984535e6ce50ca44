package mpi;

/**
 * A call failed. The message has the rank, the call, the caller's file and line, and the cause. The
 * exception is unchecked, and the library stays usable after it.
 */
public class MPIException extends mpjdev.MPJDevException {
  private static final long serialVersionUID = 1L;

  /** Creates an exception with no message. */
  public MPIException() {}

  /** Creates an exception with this message. */
  public MPIException(String message) {
    super(message);
  }

  /** Creates an exception that another one caused. */
  public MPIException(Throwable cause) {
    super(cause);
  }
}
