package mpi.internal;

import java.util.Arrays;
import mpi.internal.objects.ObjectCodec;

/**
 * The shortcut for blocking collectives on {@linkplain Shape#isPlainObjects plain} arrays of
 * objects, which need no {@link Slice}.
 */
final class PlainObjects {
  private PlainObjects() {}

  static void broadcast(Communicator comm, int root, Object[] values, int offset, int count) {
    try (ObjectExchange exchange = new ObjectExchange()) {
      if (comm.rank == root) {
        exchange.codec.allowLending();
        exchange.codec.encode(values, offset, count, Role.SEND.buffer, offset);
        exchange.run(comm, Native.BCAST, root, Native.NO_OP, count, null, -1, null, 0);
      } else {
        exchange.run(comm, Native.BCAST, root, Native.NO_OP, -1, null, count, null, 1);
        ObjectCodec.decode(exchange.block(0, root), values, offset, exchange.count, root);
      }
    }
  }

  /** A gather, scatter or all-to-all. A side without blocks has no array. */
  static void uniform(
      Communicator comm,
      int kind,
      int root,
      Object[] from,
      int fromOffset,
      int sendBlocks,
      Object[] into,
      int intoOffset,
      int recvBlocks,
      int count) {
    int ownSent = sendBlocks > 1 ? comm.rank : 0;
    int ownReceived = recvBlocks > 1 ? comm.rank : 0;
    boolean hasOwn = sendBlocks > 0 && recvBlocks > 0;
    int unsent = hasOwn && Collectives.ownBlockIsPrivate(kind) ? ownSent : -1;
    try (ObjectExchange exchange = new ObjectExchange()) {
      ObjectCodec codec = exchange.codec;
      codec.allowLending();
      int[] table = sendBlocks > 1 ? new int[3 * sendBlocks] : null;
      for (int i = 0, at = fromOffset; i < sendBlocks; i++, at += count) {
        int start = codec.size();
        int size = i == unsent ? 0 : codec.encode(from, at, count, Role.SEND_SIDE.buffer, at);
        Sides.describe(table, i, start, size, count);
      }
      int sendCount = sendBlocks == 1 ? count : -1;
      int recvCount = recvBlocks > 0 ? count : -1;
      exchange.run(comm, kind, root, Native.NO_OP, sendCount, table, recvCount, null, recvBlocks);
      // First, as the other blocks may overwrite it.
      if (hasOwn) {
        keep(from, fromOffset + ownSent * count, into, intoOffset + ownReceived * count, count);
      }
      for (int i = 0; i < recvBlocks; i++) {
        if (!hasOwn || i != ownReceived) {
          int sender = recvBlocks > 1 ? i : root;
          ObjectCodec.decode(
              exchange.block(i, sender), into, intoOffset + i * count, count, sender);
        }
      }
    }
  }

  private static void keep(Object[] from, int start, Object[] into, int position, int count) {
    try {
      Slice.copyObjects(from, start, into, position, count);
    } catch (ArrayStoreException e) {
      Object[] own = Arrays.copyOfRange(from, start, start + count);
      throw Mistakes.doesNotFit(Role.RECEIVE_SIDE, into, own, e);
    }
  }
}
