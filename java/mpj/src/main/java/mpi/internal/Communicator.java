package mpi.internal;

import java.util.Arrays;

/** A native communicator, with the ways to derive others from it. */
public final class Communicator {
  /** The colour of a rank that joins no new communicator. */
  public static final int UNDEFINED = -1;

  /** The rank that every message to or from is empty and immediate. */
  public static final int PROC_NULL = -3;

  /** World ranks in rank order. */
  public final int[] members;

  /** The other group of an intercommunicator, otherwise null. */
  public final int[] remote;

  public final int rank;
  public final int size;

  /** The native handle, which is 0 once freed. The native library checks it on every call. */
  public long handle;

  /** How many ranks sources and destinations can name. */
  private final int peers;

  /** For an intercommunicator, both groups as one, on which its members agree on new contexts. */
  private final Communicator bridge;

  /** Wraps a handle that the native library made. */
  public Communicator(long handle, int[] members, int rank) {
    this(handle, members, rank, null, null);
  }

  private Communicator(long handle, int[] members, int rank, int[] remote, Communicator bridge) {
    this.handle = handle;
    this.members = members;
    this.rank = rank;
    this.size = members.length;
    this.remote = remote;
    this.peers = remote == null ? size : remote.length;
    this.bridge = bridge;
  }

  /** Tells whether this is a real rank to send to or receive from. */
  public boolean isPeer(int peer) {
    return peer >= 0 && peer < peers;
  }

  /** Checks a destination, and tells whether it is a real rank rather than {@link #PROC_NULL}. */
  boolean checkDestination(int dest) {
    return isPeer(dest) || checkNotPeer(dest, "dest");
  }

  /** Checks a source, and tells whether a message can come from it. */
  public boolean checkSource(int source) {
    return isPeer(source) || source == Native.ANY_SOURCE || checkNotPeer(source, "source");
  }

  private boolean checkNotPeer(int peer, String name) {
    if (peer != PROC_NULL) {
      Check.rank(peer, peers, name);
    }
    if (handle == 0) {
      throw new Failure("the communicator cannot be used any more");
    }
    return false;
  }

  /** Frees the native communicator, and whatever was made for it. */
  public void free() {
    Native.freeCommunicator(handle);
    handle = 0;
    if (bridge != null) {
      bridge.free();
    }
  }

  /** The ranks that pass the same colour, ordered by key and then by rank; or null. Collective. */
  public Communicator split(int color, int key) {
    long[] offers = exchange(Native.newContext(), (long) key << 32 | color & 0xFFFFFFFFL);
    if (color == UNDEFINED) {
      return null;
    }
    long[] order = new long[size];
    int count = 0;
    for (int i = 0; i < size; i++) {
      long choice = offers[2 * i + 1];
      if ((int) choice == color) {
        order[count++] = choice & 0xFFFFFFFF00000000L | i;
      }
    }
    Arrays.sort(order, 0, count);
    int[] chosen = new int[count];
    int newRank = 0;
    for (int i = 0; i < count; i++) {
      chosen[i] = members[(int) order[i]];
      newRank = (int) order[i] == rank ? i : newRank;
    }
    return create(offers[2 * (int) order[0]], chosen, newRank);
  }

  /** The same ranks in a new context. Collective, over both groups of an intercommunicator. */
  public Communicator duplicate() {
    if (bridge == null) {
      return split(0, 0);
    }
    return join(bridge.exchange(Native.newContext(), Native.newContext()), remote);
  }

  /** Both groups of an intercommunicator as one, those that pass {@code high} last. Collective. */
  public Communicator merge(boolean high) {
    return bridge.split(0, high ? 1 : 0);
  }

  /**
   * An intercommunicator from this group to another. Collective over both, whose leaders talk over
   * {@code peer}.
   */
  public Communicator connect(
      int leader, Communicator peer, int remoteLeader, int tag, int worldSize) {
    // A description of a group is two contexts, its size, and its members.
    long[] theirs = new long[3 + worldSize];
    if (rank == Check.rank(leader, size, "localLeader")) {
      Check.rank(remoteLeader, peer.peers, "remoteLeader");
      long[] ours = new long[3 + size];
      ours[0] = Native.newContext();
      ours[1] = Native.newContext();
      ours[2] = size;
      for (int i = 0; i < size; i++) {
        ours[3 + i] = members[i];
      }
      int mode = Native.BUFFERED | Native.NONBLOCKING;
      Native.send(
          peer.handle,
          mode,
          ours,
          Native.LONG,
          0,
          ours.length,
          ours.length,
          null,
          remoteLeader,
          tag);
      int length =
          (int)
              Native.receive(
                  peer.handle,
                  theirs,
                  Native.LONG,
                  0,
                  theirs.length,
                  theirs.length,
                  null,
                  remoteLeader,
                  tag,
                  null);
      if (length < 4 || theirs[2] != length - 3) {
        throw new Failure(
            "a message of the program's own came with tag "
                + tag
                + ". Give Create_intercomm a tag that nothing else uses");
      }
      if (members[0] < theirs[3]) {
        System.arraycopy(ours, 0, theirs, 0, 2);
      }
    }
    Collectives.broadcast(
        this, 0, theirs, 0, theirs.length, Shape.consecutive(Native.LONG, 1), leader);
    int[] others = new int[(int) theirs[2]];
    int[] sorted = members.clone();
    Arrays.sort(sorted);
    for (int i = 0; i < others.length; i++) {
      others[i] = (int) theirs[3 + i];
      if (Arrays.binarySearch(sorted, others[i]) >= 0) {
        throw new Failure(
            "world rank "
                + others[i]
                + " is in both groups, which must not overlap. Check remoteLeader");
      }
    }
    return join(theirs, others);
  }

  /** Makes an intercommunicator and its bridge from the first two of {@code contexts}. */
  private Communicator join(long[] contexts, int[] others) {
    boolean low = members[0] < others[0];
    int[] first = low ? members : others;
    int[] second = low ? others : members;
    int[] both = Arrays.copyOf(first, first.length + second.length);
    System.arraycopy(second, 0, both, first.length, second.length);
    Communicator joined = create(contexts[1], both, low ? rank : others.length + rank);
    return new Communicator(
        Native.createCommunicator(contexts[0], members, others), members, rank, others, joined);
  }

  private static Communicator create(long context, int[] members, int rank) {
    return new Communicator(Native.createCommunicator(context, members, null), members, rank);
  }

  /** Gives every rank's two values, in rank order. */
  private long[] exchange(long first, long second) {
    long[] all = new long[2 * size];
    Native.collective(
        handle,
        Native.NEW_COMMUNICATOR,
        0,
        Native.NO_OP,
        new long[] {first, second},
        Native.LONG,
        0,
        2,
        null,
        null,
        all,
        Native.LONG,
        0,
        2,
        null,
        null);
    return all;
  }
}
