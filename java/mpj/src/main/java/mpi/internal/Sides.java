package mpi.internal;

import mpi.internal.objects.ObjectCodec;

/**
 * The two sides of a collective whose parts pass through Java, because they are objects, are staged
 * or are the operands of a user's operation. Parts come from a request that holds them.
 */
class Sides {
  final Communicator comm;
  final int kind;
  final int root;
  final Combiner combiner;

  /** Either side is null on a rank that does not use it. */
  final Slice send;

  final Slice recv;

  long request;

  /** The objects that this rank sends to itself, which arrive as they are. */
  private Object[] own;

  Sides(Communicator comm, int kind, int root, Combiner combiner, Slice send, Slice recv) {
    this.comm = comm;
    this.kind = kind;
    this.root = root;
    this.combiner = combiner;
    this.send = send;
    this.recv = recv;
  }

  /** The block of the send side that is meant for this rank. */
  final int ownBlock() {
    return send.blocks > 1 ? comm.rank : 0;
  }

  /** Encodes the send side's objects, and describes their blocks in the table, if there is one. */
  final void encode(ObjectCodec codec, int[] table) {
    int unsent = -1;
    if (recv != null && combiner == null) {
      own = send.objects(ownBlock());
      unsent = Collectives.ownBlockIsPrivate(kind) ? ownBlock() : -1;
    }
    for (int i = 0; i < send.blocks; i++) {
      int start = codec.size();
      int size = i == unsent ? 0 : send.encode(i, codec);
      describe(table, i, start, size, send.length(i));
    }
  }

  /** Enters an encoded block in a table, unless that is null. */
  static void describe(int[] table, int block, int start, int size, int count) {
    if (table != null) {
      table[3 * block] = start;
      table[3 * block + 1] = size;
      table[3 * block + 2] = count;
    }
  }

  /** Fills the receive side, whose blocks are the parts. */
  final void deliver() {
    boolean fromEach = Collectives.receivesFromEach(kind);
    for (int part = 0; part < recv.blocks; part++) {
      if (own != null && (!fromEach || part == comm.rank)) {
        recv.store(part, own, own.length);
      } else {
        take(part, recv, part, fromEach ? part : combiner == null ? root : Slice.UNKNOWN_SENDER);
      }
    }
  }

  /** Combines parts of {@code count} elements from left to right, in two arrays that take turns. */
  final Slice fold(int operands, int count, boolean arePartsRanks) {
    int items = send.shape.size == 0 ? 0 : count / send.shape.size;
    Class<?> arrayClass = operandClass();
    Slice left = Slice.scratch(arrayClass, send.shape, items);
    Slice right = Slice.scratch(arrayClass, send.shape, items);
    take(0, left, 0, arePartsRanks ? 0 : Slice.UNKNOWN_SENDER);
    for (int part = 1; part < operands && items > 0; part++) {
      take(part, right, 0, arePartsRanks ? part : Slice.UNKNOWN_SENDER);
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

  void take(int part, Slice into, int block, int sender) {
    if (into.isObjects()) {
      ObjectCodec codec = ObjectCodec.acquire();
      try {
        int size = Native.partLength(request, part);
        byte[] bytes = codec.reserve(size);
        Native.take(request, part, bytes, Native.OBJECT, 0, null);
        into.decode(block, codec.source(bytes, 0, size), Native.partCount(request, part), sender);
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
