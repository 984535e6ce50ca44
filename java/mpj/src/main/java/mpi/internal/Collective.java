package mpi.internal;

import mpi.internal.objects.ObjectCodec;

/**
 * Runs any collective on checked buffers. An instance is one whose results the native library holds
 * until Java takes them: it is non-blocking, carries objects or has a user's operation.
 */
@SuppressWarnings("serial") // Never serialized.
final class Collective extends Operation {
  private final Communicator comm;
  private final int kind;
  private final int root;
  private final Combiner combiner;

  /** Either side is null on a rank that does not use it. */
  private final Slice send;

  private final Slice recv;

  /** The objects that this rank sends to itself, which arrive as they are. */
  private Object[] own;

  private boolean done;

  private Collective(
      Communicator comm, int kind, int root, Combiner combiner, Slice send, Slice recv) {
    this.comm = comm;
    this.kind = kind;
    this.root = root;
    this.combiner = combiner;
    this.send = send;
    this.recv = recv;
  }

  /** Returns the operation to finish if {@code kind} is non-blocking, and otherwise null. */
  static Operation run(
      Communicator comm, int kind, int root, int op, Combiner combiner, Slice send, Slice recv) {
    boolean objects = send != null && send.isObjects() || recv != null && recv.isObjects();
    if (objects && send != null && recv != null && send.type != recv.type) {
      throw new Failure(
          "sendtype is "
              + BaseType.name(send.shape.type)
              + ", but recvtype is "
              + BaseType.name(recv.shape.type)
              + ". Both must have the same element type");
    }
    boolean blocking = (kind & Native.NONBLOCKING) == 0;
    if (blocking && !objects && combiner == null) {
      Slice into = recv == null ? null : recv.reachable();
      call(comm, kind, root, op, send, into, false);
      if (recv != null) {
        recv.writeBack(into);
      }
      return null;
    }
    Collective held = new Collective(comm, kind, root, combiner, send, recv);
    held.request =
        objects && send != null
            ? held.sendObjects(op)
            : call(comm, kind, root, op, send, recv, true);
    if (blocking) {
      held.complete();
      return null;
    }
    return held;
  }

  private static long call(
      Communicator comm, int kind, int root, int op, Slice send, Slice recv, boolean held) {
    if (send == null) {
      return call(comm, kind, root, op, null, 0, 0, 0, null, null, recv, held);
    }
    Slice from = send.reachable();
    return call(
        comm,
        kind,
        root,
        op,
        from.data,
        from.type,
        from.offset(0),
        from.length(0),
        from.blockTable(),
        from.shape.layout,
        recv,
        held);
  }

  private static long call(
      Communicator comm,
      int kind,
      int root,
      int op,
      Object data,
      int type,
      int offset,
      int length,
      int[] blocks,
      int[] layout,
      Slice recv,
      boolean held) {
    if (recv == null || held) {
      boolean none = recv == null;
      return Native.collective(
          comm.handle,
          kind,
          root,
          op,
          data,
          type,
          offset,
          length,
          blocks,
          layout,
          null,
          none ? 0 : recv.shape.type,
          0,
          none ? 0 : recv.length(0),
          none ? null : recv.blockTable(),
          null);
    }
    return Native.collective(
        comm.handle,
        data == recv.data ? kind | Native.ALIASED : kind,
        root,
        op,
        data,
        type,
        offset,
        length,
        blocks,
        layout,
        recv.data,
        recv.type,
        recv.offset(0),
        recv.length(0),
        recv.blockTable(),
        recv.shape.layout);
  }

  private long sendObjects(int op) {
    int ownBlock = -1;
    if (recv != null && combiner == null) {
      ownBlock = Collectives.sendsToEach(kind) ? comm.rank : 0;
      own = send.objects(ownBlock);
    }
    int[] blocks = send.blockTable();
    ObjectCodec codec = ObjectCodec.acquire();
    try {
      for (int i = 0; i < send.blocks; i++) {
        boolean staysHere = i == ownBlock && Collectives.ownBlockIsPrivate(kind);
        blocks[3 * i] = codec.size();
        blocks[3 * i + 1] = staysHere ? 0 : send.encode(i, codec);
      }
      return call(
          comm, kind, root, op, codec.bytes(), Native.OBJECT, 0, 0, blocks, null, recv, true);
    } finally {
      codec.release();
    }
  }

  @Override
  public void cancel() {
    throw new Failure(
        "a collective cannot be cancelled, as the other ranks count on it. Wait for it");
  }

  @Override
  boolean isReady() {
    boolean failed = true;
    try {
      advance(false);
      failed = false;
      return done;
    } finally {
      if (failed) {
        Native.release(request);
      }
    }
  }

  @Override
  void complete() {
    if (combiner == null && recv == null) {
      Native.finishCollective(request, null, 0, 0, 0, null, null);
    } else if (combiner == null && !recv.isObjects() && !recv.isStaged()) {
      Native.finishCollective(
          request,
          recv.data,
          recv.type,
          recv.offset(0),
          recv.length(0),
          recv.blockTable(),
          recv.shape.layout);
    } else {
      completeInSteps();
    }
  }

  private void completeInSteps() {
    try {
      advance(true);
      if (recv != null) {
        deliver();
      }
    } finally {
      Native.release(request);
    }
  }

  private void advance(boolean block) {
    if (!done) {
      int state = Native.advance(request, block);
      while (state > 0) {
        state = give(fold(state), block);
      }
      done = state == Native.DONE;
    }
  }

  private void deliver() {
    boolean fromEach = Collectives.receivesFromEach(kind);
    for (int part = 0; part < recv.blocks; part++) {
      if (own != null && (!fromEach || part == comm.rank)) {
        recv.store(part, own, own.length);
      } else {
        take(part, recv, part, fromEach ? part : combiner == null ? root : Slice.UNKNOWN_SENDER);
      }
    }
  }

  /** Combines the operands from left to right, in two arrays that take turns. */
  private Slice fold(int operands) {
    int items = send.shape.size == 0 ? 0 : Native.partCount(request, 0) / send.shape.size;
    Class<?> arrayClass = operandClass();
    Slice left = Slice.scratch(arrayClass, send.shape, items);
    Slice right = Slice.scratch(arrayClass, send.shape, items);
    take(0, left, 0, operands == comm.size ? 0 : Slice.UNKNOWN_SENDER);
    for (int part = 1; part < operands && items > 0; part++) {
      take(part, right, 0, operands == comm.size ? part : Slice.UNKNOWN_SENDER);
      combiner.combine(left.data, right.data, right.offset(0), items);
      Slice result = right;
      right = left;
      left = result;
    }
    return left;
  }

  /** The class that a user's function will cast its arrays to: that of the caller's own arrays. */
  private Class<?> operandClass() {
    Class<?> sent = send.arrayClass();
    return sent == Object[].class && recv != null && !send.isArray() ? recv.arrayClass() : sent;
  }

  private int give(Slice result, boolean block) {
    if (!result.isObjects()) {
      return Native.give(
          request,
          result.data,
          result.type,
          result.offset(0),
          result.length(0),
          result.shape.layout,
          block);
    }
    ObjectCodec codec = ObjectCodec.acquire();
    try {
      int size = result.encode(0, codec);
      return Native.give(request, codec.bytes(), Native.OBJECT, 0, size, null, block);
    } finally {
      codec.release();
    }
  }

  private void take(int part, Slice into, int block, int sender) {
    if (into.isObjects()) {
      ObjectCodec codec = ObjectCodec.acquire();
      try {
        int size = Native.partLength(request, part);
        byte[] bytes = codec.reserve(size);
        Native.take(request, part, bytes, Native.OBJECT, 0, null);
        into.decode(block, codec, bytes, 0, size, Native.partCount(request, part), sender);
      } finally {
        codec.release();
      }
    } else if (into.isStaged()) {
      int length = Native.partLength(request, part);
      Object array = into.newArray(length);
      Native.take(request, part, array, into.type, 0, null);
      into.store(block, array, length);
    } else {
      Native.take(request, part, into.data, into.type, into.offset(block), into.shape.layout);
    }
  }
}
