package mpi.internal;

import mpi.internal.objects.Arrival;
import mpi.internal.objects.ObjectCodec;
import mpi.internal.objects.Source;

/**
 * The one native call of a blocking collective of objects. Blocks leave from a codec's array, and
 * arrive in equal places in the rest of it, or else in pieces.
 */
final class ObjectExchange implements AutoCloseable {
  /** The most bytes of all places, and of blocks to send that are worth moving to make room. */
  private static final int MOST_ROOM = 1 << 18;

  final ObjectCodec codec = ObjectCodec.acquire();

  /** The count of each block that was received, unless they vary. */
  int count;

  /** The length of each place. */
  private int room;

  /** The requests of the blocks that come in pieces, or null if none does. */
  private long[] tooLong;

  /** Takes those blocks, as the first codec's array has the others. */
  private ObjectCodec second;

  /**
   * Sends what the codec has. The counts and tables are those of {@link Native#objectCollective},
   * but the table of the receive side needs only its counts.
   */
  void run(
      Communicator comm,
      int kind,
      int root,
      int op,
      int sendCount,
      int[] sendTable,
      int recvCount,
      int[] recvTable,
      int places) {
    int used = codec.used();
    room = Arrival.mostAtOnce();
    if ((long) places * room > MOST_ROOM) {
      room = MOST_ROOM / places;
    }
    if (used > MOST_ROOM && places > 0) {
      room = Math.min(room, (codec.bytes().length - used) / places);
    }
    for (int i = 0; recvTable != null && i < places; i++) {
      recvTable[3 * i] = used + i * room;
      recvTable[3 * i + 1] = room;
    }
    byte[] bytes = places == 0 ? codec.bytes() : codec.reserve(used + places * room);
    long[] requests = places == 0 ? null : new long[places];
    count =
        Native.objectCollective(
            comm.handle,
            kind,
            root,
            op,
            bytes,
            used,
            codec.parts(),
            sendCount,
            sendTable,
            recvCount,
            room,
            recvTable,
            requests);
    if (count < 0) {
      count = ~count;
      tooLong = requests;
    }
  }

  /** A block that was received. It is valid until the next is asked for. */
  Source block(int place, int sender) {
    if (tooLong == null || tooLong[place] == 0) {
      return codec.source(codec.bytes(), codec.used() + place * room, room);
    }
    if (second == null) {
      second = ObjectCodec.acquire();
    }
    Arrival arrival = second.arrival();
    arrival.receive(tooLong[place], null, sender);
    tooLong[place] = 0;
    return arrival.finish(sender);
  }

  /** Drops the blocks that a failure has left unread. */
  @Override
  public void close() {
    codec.release();
    if (second != null) {
      second.release();
    }
    for (int i = 0; tooLong != null && i < tooLong.length; i++) {
      if (tooLong[i] != 0) {
        Native.release(tooLong[i]);
      }
    }
  }
}
