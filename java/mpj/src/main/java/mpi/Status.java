package mpi;

import mpi.internal.BaseType;
import mpi.internal.Communicator;
import mpi.internal.Native;
import mpi.internal.Receive;

/** The source, tag and size of a message that was received or probed. */
public class Status extends mpjdev.Status implements Freeable {
  private int type;
  private boolean cancelled;

  /** Creates a status that describes no message, for {@link Comm#recvObject(int, int, Status)}. */
  public Status() {}

  /** {@code length} is in bytes for objects, and otherwise the same as {@code elements}. */
  Status(int source, int tag, int type, int elements, int length, int itemSize) {
    set(source, tag, type, elements, length, itemSize);
  }

  static Status empty() {
    Status status = new Status();
    status.source = Native.ANY_SOURCE;
    status.tag = Native.ANY_TAG;
    return status;
  }

  static Status ofNoRank() {
    return new Status(Communicator.PROC_NULL, Native.ANY_TAG, BaseType.NONE, 0, 0, 1);
  }

  static Status of(int[] status, int itemSize) {
    return new Status(
        status[Native.STATUS_SOURCE],
        status[Native.STATUS_TAG],
        status[Native.STATUS_TYPE],
        status[Native.STATUS_COUNT],
        status[Native.STATUS_LENGTH],
        itemSize);
  }

  /** Makes this the status of a finished receive. */
  final Status describe(Receive receive) {
    cancelled = receive.isCancelled();
    set(
        cancelled ? Native.ANY_SOURCE : receive.source,
        cancelled ? Native.ANY_TAG : receive.tag,
        receive.shape.type,
        receive.count,
        receive.length,
        receive.shape.size);
    return this;
  }

  private void set(
      int from, int messageTag, int messageType, int elements, int length, int itemSize) {
    source = from;
    tag = messageTag;
    type = messageType;
    index = Communicator.UNDEFINED;
    numEls = elements;
    count = items(elements, itemSize);
    countInBytes =
        (int) Math.min((long) length * Math.max(1, BaseType.width(type)), Integer.MAX_VALUE);
  }

  private static int items(long elements, int itemSize) {
    if (itemSize == 1 && elements <= Integer.MAX_VALUE || elements == 0) {
      return (int) elements;
    }
    boolean whole =
        elements > 0
            && itemSize > 0
            && elements % itemSize == 0
            && elements / itemSize <= Integer.MAX_VALUE;
    return whole ? (int) (elements / itemSize) : Communicator.UNDEFINED;
  }

  /** The number of items of this datatype in the message, or {@link MPI#UNDEFINED} if not whole. */
  public int Get_count(Datatype datatype) throws MPIException {
    return items(elements(datatype), datatype.shape.size);
  }

  /** The number of the datatype's array elements in the message. */
  public int Get_elements(Datatype datatype) throws MPIException {
    return items(elements(datatype), 1);
  }

  /** As in C, a message can be measured in another primitive type, such as bytes. */
  private long elements(Datatype datatype) {
    if (datatype == null) {
      throw Errors.raise("datatype is null");
    } else if (datatype.shape.type == type || numEls == 0) {
      return numEls;
    }
    long bytes = type == Native.OBJECT ? countInBytes : (long) numEls * BaseType.width(type);
    int width = BaseType.width(datatype.shape.type);
    return width > 0 && bytes % width == 0 ? bytes / width : Communicator.UNDEFINED;
  }

  /** Tells whether {@link Request#Cancel} withdrew the receive. */
  public boolean Test_cancelled() throws MPIException {
    return cancelled;
  }

  /** Does nothing: the garbage collector frees statuses. */
  @Override
  public void free() {}

  @Override
  public String toString() {
    if (cancelled) {
      return "Status(cancelled)";
    } else if (source == Communicator.PROC_NULL) {
      return "Status(source MPI.PROC_NULL)";
    } else if (type == BaseType.NONE) {
      return "Status(empty)";
    }
    return "Status(source "
        + source
        + ", tag "
        + tag
        + ", "
        + numEls
        + " of "
        + BaseType.name(type)
        + ")";
  }
}
