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

  /** The copy of this rank's operand, if that was made early. */
  private Object[] ownOperand;

  /** The copies that the user's function was given, by operand. */
  private Object[][] given;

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
    if (kind == Native.REDUCE && recv != null && operands > 1) {
      copyOwnOperand();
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
      given = new Object[operands][];
      deliverResult(fold(operands, recv.length(0), true));
    }
  }

  /** A root has nothing to send, so this overlaps its wait for the others. */
  private void copyOwnOperand() {
    Object[] copy = new Object[send.length(0)];
    try {
      ObjectCodec.decode(codec.source(codec.bytes(), 0, codec.used()), copy, 0, copy.length, root);
      ownOperand = copy;
    } catch (Failure e) {
      // It will fail again, once the other ranks have been served.
    }
  }

  /** The result is a copy, as on more ranks: the function may go on to change what it made. */
  private void deliverResult(Slice result) {
    Object[] values = result.objects(0);
    Class<?> slot = recv.arrayClass().getComponentType();
    int copies = 0;
    while (copies < values.length && slot.isInstance(values[copies]) && isCopy(values, copies)) {
      copies++;
    }
    if (copies == values.length) {
      recv.store(0, values, copies);
    } else {
      codec.forget();
      int size = result.encode(0, codec);
      recv.decode(0, codec.source(codec.bytes(), 0, size), values.length, Slice.UNKNOWN_SENDER);
    }
  }

  /** So it is if the function was given it, and cannot have put anything of its own into it. */
  private boolean isCopy(Object[] values, int index) {
    for (Object[] operand : given) {
      if (operand != null && operand[index] == values[index]) {
        return ObjectCodec.holdsOnlyValues(values[index]);
      }
    }
    return false;
  }

  @Override
  void take(int part, Slice into, int block, int sender) {
    int count = recv.isVarying() ? recv.length(part) : exchange.count;
    if (ownOperand != null && part == comm.rank) {
      into.store(block, ownOperand, count);
    } else if (combiner != null && part == comm.rank) {
      int at = sent == null ? 0 : sent[3 * part];
      into.decode(block, codec.source(codec.bytes(), at, codec.used() - at), count, sender);
    } else {
      int place = combiner != null && part > comm.rank ? part - 1 : part;
      into.decode(block, exchange.block(place, sender), count, sender);
    }
    if (given != null) {
      given[part] = into.objects(block);
    }
  }
}
