package xdev;

/**
 * The root of MPJ Express's exceptions, for programs that catch it. Catch {@link mpi.MPIException}.
 */
public class XDevException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Creates an exception with no message. */
  public XDevException() {}

  /** Creates an exception with this message. */
  public XDevException(String message) {
    super(message);
  }

  /** Creates an exception that another one caused. */
  public XDevException(Throwable cause) {
    super(cause);
  }
}
