package mpjbuf;

/** Declared by methods of {@link Buffer} so that programs which catch it compile. Never thrown. */
public class BufferException extends Exception {
  private static final long serialVersionUID = 1L;

  /** Creates an exception with no message. */
  public BufferException() {}

  /** Creates an exception with this message. */
  public BufferException(String message) {
    super(message);
  }

  /** Creates an exception that another one caused. */
  public BufferException(String message, Throwable cause) {
    super(message, cause);
  }
}
