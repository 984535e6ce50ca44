package mpi.internal;

import mpi.internal.objects.Arrival;
import mpi.internal.objects.ObjectCodec;

/** One receive: its checked arguments, and afterwards the facts about its message. */
@SuppressWarnings("serial") // Never serialized.
public final class Receive extends Operation {
  public final Shape shape;
  public int source;
  public int tag;

  /** The elements received. */
  public int count;

  /** The length received, which for objects is in bytes. */
  public int length;

  private final Communicator comm;

  private final Object buf;
  private final int offset;

  /** The most elements that the message may have. An mpjbuf.Buffer grows to hold any. */
  private final int limit;

  /** Null for an mpjbuf.Buffer, and for a plain array, which needs no more than the above. */
  private final Slice slice;

  private volatile boolean cancelled;

  /** Checks a call's arguments, and receives nothing yet. */
  public Receive(
      Communicator comm,
      Role role,
      Object buf,
      int offset,
      int count,
      Shape shape,
      int source,
      int tag) {
    int room = Shape.plainLength(shape, buf, offset, count, 1);
    if (room >= 0 || Slice.isPackedBuffer(buf, shape)) {
      slice = null;
      limit = room >= 0 ? room : Integer.MAX_VALUE;
    } else {
      slice = Slice.of(role, buf, offset, count, shape, 1);
      limit = slice.length(0);
    }
    this.buf = buf;
    this.offset = offset;
    this.comm = comm;
    this.shape = shape;
    this.source = source;
    this.tag = comm.checkSource(source) ? tag : Native.ANY_TAG;
  }

  /** Posts the receive, to be finished later. */
  public Receive post() {
    if (source != Communicator.PROC_NULL) {
      request = Native.startReceive(comm.handle, shape.type, limit, source, tag);
    }
    return this;
  }

  /** Receives at once, with no request. */
  public Receive run() {
    complete();
    return this;
  }

  /** Whether {@link #cancel} withdrew it before a message matched. */
  public boolean isCancelled() {
    return cancelled;
  }

  @Override
  public long request() {
    return cancelled ? 0 : request;
  }

  @Override
  public synchronized void cancel() {
    try {
      cancelled = cancelled || request != 0 && Native.cancel(request);
    } catch (Failure e) {
      if (!isTakenOver()) {
        throw e;
      }
    }
  }

  @Override
  boolean isReady() {
    try {
      return request() == 0 || super.isReady();
    } catch (Failure e) {
      rethrowUnlessCancelled(e);
      return true;
    }
  }

  @Override
  void complete() {
    if (source == Communicator.PROC_NULL || cancelled) {
      return;
    }
    try {
      if (shape.type == Native.OBJECT) {
        receiveObjects();
      } else if (buf instanceof mpjbuf.Buffer) {
        receivePacked();
      } else {
        receiveElements();
      }
    } catch (Failure e) {
      rethrowUnlessCancelled(slice == null ? e : slice.explain(e));
    }
  }

  /** Synchronized, as another thread may have freed the request and not yet recorded that. */
  private synchronized void rethrowUnlessCancelled(Failure failure) {
    if (!cancelled) {
      throw failure;
    }
  }

  /** Null where the arguments and the result of the call tell all. */
  private int[] newStatus() {
    return source == Native.ANY_SOURCE || tag == Native.ANY_TAG
        ? new int[Native.STATUS_SIZE]
        : null;
  }

  private void receiveElements() {
    int[] status = newStatus();
    if (slice == null) {
      int type = Word.receiving(shape.type, limit);
      read(Word.finish(fetch(buf, type, offset, limit, null, status), buf, type, offset), status);
    } else if (slice.isStaged()) {
      Object array = slice.newArray(limit);
      read(fetch(array, shape.type, 0, limit, null, status), status);
      slice.store(0, array, length);
    } else {
      read(fetch(slice.data, slice.type, slice.offset(0), limit, shape.layout, status), status);
    }
  }

  private void receiveObjects() {
    int[] status = newStatus();
    ObjectCodec codec = ObjectCodec.acquire();
    try {
      int room = Arrival.mostAtOnce();
      byte[] bytes = codec.reserve(room);
      long result = fetch(bytes, Native.OBJECT, 0, room, null, status);
      if (result >= 0) {
        read(result, status);
        slice.decode(0, codec.source(bytes, 0, length), count, source);
        return;
      }
      Arrival arrival = codec.arrival();
      int sender = status == null ? source : status[Native.STATUS_SOURCE];
      // Never null, by which a profile tells this from a step of a collective.
      status = new int[Native.STATUS_SIZE];
      read(arrival.receive(-result, status, sender), status);
      slice.decode(0, arrival.finish(source), count, source);
    } finally {
      codec.release();
    }
  }

  /** Borrows a codec's array, as only the sender knows the length. */
  private void receivePacked() {
    int[] status = new int[Native.STATUS_SIZE];
    ObjectCodec codec = ObjectCodec.acquire();
    try {
      byte[] bytes = codec.reserve(0);
      long result = fetch(bytes, shape.type, 0, bytes.length, null, status);
      if (result < 0) {
        bytes = codec.reserve(status[Native.STATUS_LENGTH]);
        result = Native.finishReceive(-result, bytes, shape.type, 0, bytes.length, null, status);
      }
      read(result, status);
      Packing.fill((mpjbuf.Buffer) buf, bytes, length, status[Native.STATUS_TYPE]);
    } finally {
      codec.release();
    }
  }

  private long fetch(Object data, int type, int offset, int room, int[] layout, int[] status) {
    if (request != 0) {
      return Native.finishReceive(request, data, type, offset, room, layout, status);
    }
    return Native.receive(
        comm.handle, data, type, offset, room, limit, layout, source, tag, status);
  }

  private void read(long result, int[] status) {
    length = (int) result;
    count = (int) (result >> Integer.SIZE);
    if (status != null) {
      source = status[Native.STATUS_SOURCE];
      tag = status[Native.STATUS_TAG];
    }
  }
}
