package mpi.internal;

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

  /** Where the message goes: one of these two is null. */
  private final Slice slice;

  private final mpjbuf.Buffer packed;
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
    this.packed = Slice.isPackedBuffer(buf, shape) ? (mpjbuf.Buffer) buf : null;
    this.slice = packed == null ? Slice.of(role, buf, offset, count, shape, 1) : null;
    this.comm = comm;
    this.shape = shape;
    this.source = source;
    this.tag = comm.checkSource(source) ? tag : Native.ANY_TAG;
  }

  /** Posts the receive, to be finished later. */
  public Receive post() {
    if (source != Communicator.PROC_NULL) {
      request = Native.startReceive(comm.handle, shape.type, limit(), source, tag);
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
      if (packed != null || slice.isObjects()) {
        receiveBytes();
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

  /** The most elements that the message may have. An mpjbuf.Buffer grows to hold any. */
  private int limit() {
    return packed == null ? slice.length(0) : Integer.MAX_VALUE;
  }

  private void receiveElements() {
    int[] status =
        source == Native.ANY_SOURCE || tag == Native.ANY_TAG ? new int[Native.STATUS_SIZE] : null;
    if (slice.isStaged()) {
      Object array = slice.newArray(limit());
      length = (int) fetch(array, shape.type, 0, limit(), null, status);
      slice.store(0, array, length);
    } else {
      length = (int) fetch(slice.data, slice.type, slice.offset(0), limit(), shape.layout, status);
    }
    count = length;
    if (status != null) {
      read(status);
    }
  }

  /** Receives a message whose length in bytes only the sender knows. */
  private void receiveBytes() {
    int[] status = new int[Native.STATUS_SIZE];
    ObjectCodec codec = ObjectCodec.acquire();
    try {
      byte[] bytes = codec.reserve(0);
      long result = fetch(bytes, shape.type, 0, bytes.length, null, status);
      if (result < 0) {
        bytes = codec.reserve(status[Native.STATUS_LENGTH]);
        Native.finishReceive(-result, bytes, shape.type, 0, bytes.length, null, status);
      }
      read(status);
      if (packed == null) {
        slice.decode(0, codec, bytes, 0, length, count, source);
      } else {
        Packing.fill(packed, bytes, length, status[Native.STATUS_TYPE]);
      }
    } finally {
      codec.release();
    }
  }

  private long fetch(Object data, int type, int offset, int room, int[] layout, int[] status) {
    if (request != 0) {
      return Native.finishReceive(request, data, type, offset, room, layout, status);
    }
    return Native.receive(
        comm.handle, data, type, offset, room, limit(), layout, source, tag, status);
  }

  private void read(int[] status) {
    source = status[Native.STATUS_SOURCE];
    tag = status[Native.STATUS_TAG];
    count = status[Native.STATUS_COUNT];
    length = status[Native.STATUS_LENGTH];
  }
}
