package mpjdev;

/** The public fields of {@link mpi.Status}, which MPJ Express declares in this class. */
public class Status {
  /** The sender's rank. */
  public int source = -1;

  /** The message's tag. */
  public int tag;

  /**
   * Which request of the array finished, after {@code Waitany}, {@code Waitsome} and their tests.
   */
  public int index;

  /** The number of items received, in the datatype of the receive. After a probe, of elements. */
  public int count;

  /** The size of the message in bytes, up to {@link Integer#MAX_VALUE}. */
  public int countInBytes;

  /** The number of array elements in the message. */
  public int numEls;

  /** Creates a status that describes no message. */
  public Status() {}
}
