package mpi.internal;

import mpi.internal.objects.ObjectCodec;

/** Sends messages. An instance is a send whose data is copied, but which is not yet complete. */
@SuppressWarnings("serial") // Never serialized.
public final class Send extends Operation {
  private volatile boolean detached;

  private Send(long request) {
    this.request = request;
  }

  /** Wraps a request that {@link #start} returned. */
  public static Operation pending(long request) {
    return new Send(request);
  }

  /** Acts as {@link Native#send} on a call's unchecked arguments. */
  public static long start(
      Communicator comm,
      int mode,
      Role role,
      Object buf,
      int offset,
      int count,
      Shape shape,
      int dest,
      int tag) {
    int length = Shape.plainLength(shape, buf, offset, count, 1);
    if (length >= 0 && comm.isPeer(dest)) {
      if (Word.suits(length) && Word.trySend(comm, mode, buf, shape.type, offset, dest, tag)) {
        return 0;
      }
      return Native.send(
          comm.handle, mode, buf, shape.type, offset, length, length, null, dest, tag);
    }
    if (Shape.isPlainObjects(shape, buf, offset, count) && comm.isPeer(dest)) {
      return objects(comm, mode, (Object[]) buf, offset, count, role.buffer, offset, dest, tag);
    }
    return start(comm, mode, slice(role, buf, offset, count, shape), dest, tag);
  }

  /** Makes the checks of {@link #start}, and sends nothing. */
  public static void check(
      Communicator comm, Object buf, int offset, int count, Shape shape, int dest) {
    slice(Role.SEND, buf, offset, count, shape);
    comm.checkDestination(dest);
  }

  /** Sends one object, which error messages call {@code value}. */
  public static void object(Communicator comm, Object value, int dest, int tag) {
    if (comm.checkDestination(dest)) {
      objects(comm, 0, new Object[] {value}, 0, 1, "value", -1, dest, tag);
    }
  }

  private static long objects(
      Communicator comm,
      int mode,
      Object[] values,
      int offset,
      int count,
      String name,
      int firstIndex,
      int dest,
      int tag) {
    ObjectCodec codec = ObjectCodec.acquire();
    try {
      codec.allowLending();
      codec.encode(values, offset, count, name, firstIndex);
      return encoded(comm, mode, codec, count, dest, tag);
    } finally {
      codec.release();
    }
  }

  private static long encoded(
      Communicator comm, int mode, ObjectCodec codec, int count, int dest, int tag) {
    Object[] parts = codec.parts();
    Object data = parts == null ? codec.bytes() : parts;
    int type = parts == null ? Native.OBJECT : Native.OBJECT | Native.IN_PARTS;
    return Native.send(comm.handle, mode, data, type, 0, codec.size(), count, null, dest, tag);
  }

  private static Slice slice(Role role, Object buf, int offset, int count, Shape shape) {
    if (Slice.isPackedBuffer(buf, shape)) {
      return Packing.message((mpjbuf.Buffer) buf, role);
    }
    return Slice.of(role, buf, offset, count, shape, 1);
  }

  private static long start(Communicator comm, int mode, Slice slice, int dest, int tag) {
    if (!comm.checkDestination(dest)) {
      return 0;
    }
    int count = slice.length(0);
    if (!slice.isObjects()) {
      Slice from = slice.reachable();
      return Native.send(
          comm.handle,
          mode,
          from.data,
          from.type,
          from.offset(0),
          count,
          count,
          from.shape.layout,
          dest,
          tag);
    }
    ObjectCodec codec = ObjectCodec.acquire();
    try {
      codec.allowLending();
      slice.encode(0, codec);
      return encoded(comm, mode, codec, count, dest, tag);
    } finally {
      codec.release();
    }
  }

  @Override
  public long request() {
    return detached ? 0 : request;
  }

  /** The message is on its way and cannot be recalled, but nobody need wait for it. */
  @Override
  public void cancel() {
    detached = true;
  }

  @Override
  boolean isReady() {
    return detached || super.isReady();
  }

  @Override
  void complete() {
    if (!detached) {
      Native.ready(request, true);
    }
  }
}
