package mpi.internal;

import mpi.internal.objects.Arrival;
import mpi.internal.objects.ObjectCodec;

/**
 * A blocking collective of objects, in one native call. Blocks leave from a codec's array and
 * arrive in equal places in the rest of it, or else in pieces. Those of a user's operation are the
 * original operands, which each rank folds.
 */
final class ObjectCollective extends Sides {
  /** The most bytes of all places, and of blocks to send that are worth moving to make room. */
  private static final int MOST_ROOM = 1 << 18;

  private final ObjectCodec codec;

  /** The ranks from 0 that have an operand for this one. */
  private final int operands;

  /** Null for a side that has one block or none. */
  private int[] sent;

  /** The length of each place. */
  private int room;

  /** The count of each block that was received, unless they vary. */
  private int count;

  /** Null if all blocks did fit. */
  private long[] tooLong;

  private ObjectCollective(
      Communicator comm,
      int kind,
      int root,
      Combiner combiner,
      Slice send,
      Slice recv,
      ObjectCodec codec) {
    super(comm, kind, root, combiner, send, recv);
    this.codec = codec;
    operands = combiner == null ? 0 : Collectives.operands(comm, kind);
  }

  static boolean suits(Communicator comm, Combiner combiner) {
    return combiner == null || comm.size <= Native.FEW_RANKS;
  }

  static void run(
      Communicator comm, int kind, int root, int op, Combiner combiner, Slice send, Slice recv) {
    ObjectCodec codec = ObjectCodec.acquire();
    try {
      new ObjectCollective(comm, kind, root, combiner, send, recv, codec).exchange(op);
    } finally {
      codec.release();
    }
  }

  private void exchange(int op) {
    if (send != null) {
      sent = send.blocks == 1 ? null : new int[3 * send.blocks];
      if (combiner == null) {
        codec.allowLending();
      }
      encode(codec, sent);
    }
    int used = codec.used();
    int blocks = recv == null ? 0 : Math.max(recv.blocks, operands);
    room = ObjectCodec.MOST_AT_ONCE;
    if (blocks > MOST_ROOM / ObjectCodec.MOST_AT_ONCE) {
      room = MOST_ROOM / blocks;
    }
    if (used > MOST_ROOM && blocks > 0) {
      room = Math.min(room, (codec.bytes().length - used) / blocks);
    }
    byte[] bytes = recv == null ? codec.bytes() : codec.reserve(used + blocks * room);
    int[] places = recv != null && recv.isVarying() ? places() : null;
    long[] requests = new long[blocks];
    count =
        Native.objectCollective(
            comm.handle,
            kind,
            root,
            op,
            bytes,
            used,
            codec.parts(),
            send == null || sent != null ? -1 : send.length(0),
            sent,
            recv == null || places != null ? -1 : recv.length(0),
            room,
            places,
            requests);
    if (count < 0) {
      count = ~count;
      tooLong = requests;
      finishWithPieces();
    } else if (recv != null) {
      finish();
    }
  }

  private int[] places() {
    int[] table = recv.blockTable();
    for (int i = 0; i < recv.blocks; i++) {
      table[3 * i] = codec.used() + i * room;
      table[3 * i + 1] = room;
    }
    return table;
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

  private void finishWithPieces() {
    try {
      finish();
    } finally {
      for (long request : tooLong) {
        if (request != 0) {
          Native.release(request);
        }
      }
    }
  }

  @Override
  void take(int part, Slice into, int block, int sender) {
    int arrived = combiner != null && part > comm.rank ? part - 1 : part;
    int objects = recv.isVarying() ? recv.length(part) : count;
    if (combiner != null && part == comm.rank) {
      int at = sent == null ? 0 : sent[3 * part];
      into.decode(block, codec.source(codec.bytes(), at, codec.used() - at), objects, sender);
    } else if (tooLong == null || tooLong[arrived] == 0) {
      int at = codec.used() + arrived * room;
      into.decode(block, codec.source(codec.bytes(), at, room), objects, sender);
    } else {
      takePieces(arrived, into, block, objects, sender);
    }
  }

  private void takePieces(int arrived, Slice into, int block, int objects, int sender) {
    ObjectCodec second = ObjectCodec.acquire();
    try {
      Arrival arrival = second.arrival();
      long request = tooLong[arrived];
      tooLong[arrived] = 0;
      Native.receivePieces(request, arrival, null);
      into.decode(block, arrival.finish(sender), objects, sender);
    } finally {
      second.release();
    }
  }
}
