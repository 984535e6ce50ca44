package mpi.internal;

import mpi.internal.objects.ObjectCodec;

/**
 * A blocking collective of objects, from and to any buffers. The blocks of a user's operation are
 * the original operands, which each rank folds.
 */
final class ObjectCollective extends Sides {
  private final ObjectExchange exchange;
  private final ObjectCodec codec;

  /** The ranks from 0 that have an operand for this one. */
  private final int operands;

  /** Null for a side that has one block or none. */
  private int[] sent;

  private ObjectCollective(
      Communicator comm,
      int kind,
      int root,
      Combiner combiner,
      Slice send,
      Slice recv,
      ObjectExchange exchange) {
    super(comm, kind, root, combiner, send, recv);
    this.exchange = exchange;
    codec = exchange.codec;
    operands = combiner == null ? 0 : Collectives.operands(comm, kind);
  }

  static boolean suits(Communicator comm, Combiner combiner) {
    return combiner == null || comm.size <= Native.FEW_RANKS;
  }

  static void run(
      Communicator comm, int kind, int root, int op, Combiner combiner, Slice send, Slice recv) {
    try (ObjectExchange exchange = new ObjectExchange()) {
      new ObjectCollective(comm, kind, root, combiner, send, recv, exchange).run(op);
    }
  }

  private void run(int op) {
    if (send != null) {
      sent = send.blocks == 1 ? null : new int[3 * send.blocks];
      if (combiner == null) {
        codec.allowLending();
      }
      encode(codec, sent);
    }
    int[] counts = recv != null && recv.isVarying() ? recv.blockTable() : null;
    exchange.run(
        comm,
        kind,
        root,
        op,
        send == null || sent != null ? -1 : send.length(0),
        sent,
        recv == null || counts != null ? -1 : recv.length(0),
        counts,
        recv == null ? 0 : Math.max(recv.blocks, operands));
    if (recv != null) {
      finish();
    }
  }

  private void finish() {
    if (combiner == null) {
      deliver();
    } else if (operands == 1) {
      take(0, recv, 0, 0);
    } else {
      // The result is a copy, as on more ranks: the function may go on to change what it made.
      Slice result = fold(operands, recv.length(0), true);
      codec.forget();
      int size = result.encode(0, codec);
      recv.decode(0, codec.source(codec.bytes(), 0, size), result.length(0), Slice.UNKNOWN_SENDER);
    }
  }

  @Override
  void take(int part, Slice into, int block, int sender) {
    int count = recv.isVarying() ? recv.length(part) : exchange.count;
    if (combiner != null && part == comm.rank) {
      int at = sent == null ? 0 : sent[3 * part];
      into.decode(block, codec.source(codec.bytes(), at, codec.used() - at), count, sender);
    } else {
      int place = combiner != null && part > comm.rank ? part - 1 : part;
      into.decode(block, exchange.block(place, sender), count, sender);
    }
  }
}
