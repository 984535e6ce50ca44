package mpjdev;

/** The parent of {@link mpi.MPIException}, as in MPJ Express. */
public class MPJDevException extends xdev.XDevException {
  private static final long serialVersionUID = 1L;

  /** Creates an exception with no message. */
  public MPJDevException() {}

  /** Creates an exception with this message. */
  public MPJDevException(String message) {
    super(message);
  }

  /** Creates an exception that another one caused. */
  public MPJDevException(Throwable cause) {
    super(cause);
  }
}
