package mpi.internal;

/**
 * Works out which buffers each rank uses in a collective, and checks those. Plain arrays go
 * straight to the native library or to {@link PlainObjects}, and all else to {@link Collective}.
 *
 * <p>A {@code kind} may have {@link Native#NONBLOCKING} added. The call then returns the operation
 * to finish, and otherwise null. Collectives that have no root pass 0.
 */
public final class Collectives {
  private static final int KIND = 0xFF;

  /** Sets of kinds, one bit each. */
  private static final int ROOT_SENDS =
      1 << Native.BCAST | 1 << Native.SCATTER | 1 << Native.SCATTERV;

  private static final int ROOT_RECEIVES =
      1 << Native.GATHER | 1 << Native.GATHERV | 1 << Native.REDUCE;
  private static final int ALL_TO_ALL = 1 << Native.ALLTOALL | 1 << Native.ALLTOALLV;
  private static final int SENDS_TO_EACH = 1 << Native.SCATTER | 1 << Native.SCATTERV | ALL_TO_ALL;
  private static final int RECEIVES_FROM_EACH =
      1 << Native.GATHER
          | 1 << Native.GATHERV
          | 1 << Native.ALLGATHER
          | 1 << Native.ALLGATHERV
          | ALL_TO_ALL;

  private Collectives() {}

  /** A barrier; {@code flags} is 0 or {@link Native#NONBLOCKING}. */
  public static Operation barrier(Communicator comm, int flags) {
    if (flags != 0) {
      return Collective.run(comm, Native.BARRIER | flags, 0, Native.NO_OP, null, null, null);
    }
    Native.barrier(comm.handle);
    return null;
  }

  /** A broadcast; {@code flags} is 0 or {@link Native#NONBLOCKING}. */
  public static Operation broadcast(
      Communicator comm, int flags, Object buf, int offset, int count, Shape shape, int root) {
    int length = Shape.plainLength(shape, buf, offset, count, 1);
    if (length < 0 || flags != 0 || !comm.isPeer(root)) {
      return broadcastSlice(comm, flags, buf, offset, count, shape, root);
    }
    if (Word.suits(length)) {
      Object into = comm.rank == root ? null : buf;
      Word.collective(
          comm, Native.BCAST, root, Native.NO_OP, shape.type, buf, offset, into, offset);
    } else if (comm.rank == root) {
      Native.collective(
          comm.handle,
          Native.BCAST,
          root,
          Native.NO_OP,
          buf,
          shape.type,
          offset,
          length,
          null,
          null,
          null,
          0,
          0,
          0,
          null,
          null);
    } else {
      Native.collective(
          comm.handle,
          Native.BCAST,
          root,
          Native.NO_OP,
          null,
          0,
          0,
          0,
          null,
          null,
          buf,
          shape.type,
          offset,
          length,
          null,
          null);
    }
    return null;
  }

  private static Operation broadcastSlice(
      Communicator comm, int flags, Object buf, int offset, int count, Shape shape, int root) {
    boolean sends = comm.rank == Check.rank(root, comm.size, "root");
    if (flags == 0 && Shape.isPlainObjects(shape, buf, offset, count)) {
      PlainObjects.broadcast(comm, root, (Object[]) buf, offset, count);
      return null;
    }
    if (Slice.isBareObject(buf, shape)) {
      // The root could send it, but all ranks run the same line, and should fail alike.
      throw Mistakes.bareReceiver(Role.RECEIVE, buf);
    }
    if (flags == 0 && Slice.isPackedBuffer(buf, shape)) {
      Packing.broadcast(comm, (mpjbuf.Buffer) buf, root);
      return null;
    }
    Slice slice = Slice.of(sends ? Role.SEND : Role.RECEIVE, buf, offset, count, shape, 1);
    try {
      return Collective.run(
          comm,
          Native.BCAST | flags,
          root,
          Native.NO_OP,
          null,
          sends ? slice : null,
          sends ? null : slice);
    } catch (Failure e) {
      throw slice.explain(e);
    }
  }

  /** A gather, scatter, all-to-all or reduction whose blocks all have one count. */
  public static Operation uniform(
      Communicator comm,
      int kind,
      int root,
      int op,
      Combiner combiner,
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Shape sendShape,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Shape recvShape) {
    int sendBlocks = sendBlocks(comm, kind, root);
    int recvBlocks = receiveBlocks(comm, kind, root);
    int sendLength =
        sendBlocks == 0
            ? 0
            : Shape.plainLength(sendShape, sendbuf, sendoffset, sendcount, sendBlocks);
    int recvLength =
        recvBlocks == 0
            ? 0
            : Shape.plainLength(recvShape, recvbuf, recvoffset, recvcount, recvBlocks);
    boolean plain = (sendLength | recvLength) >= 0 && kind <= KIND && comm.isPeer(root);
    if (plain && combiner != null && LocalFold.suits(comm, sendShape, sendLength)) {
      Object result = recvBlocks == 0 ? null : recvbuf;
      LocalFold.run(
          comm,
          kind,
          root,
          combiner,
          sendbuf,
          sendoffset,
          result,
          recvoffset,
          sendcount,
          sendShape);
      return null;
    }
    if (!plain || combiner != null) {
      Check.rank(root, comm.size, "root");
      boolean reduces = op != Native.NO_OP;
      if (!reduces
          && kind <= KIND
          && (sendcount == recvcount || sendBlocks == 0 || recvBlocks == 0)
          && suitsPlainObjects(sendShape, sendbuf, sendoffset, sendcount, sendBlocks)
          && suitsPlainObjects(recvShape, recvbuf, recvoffset, recvcount, recvBlocks)) {
        PlainObjects.uniform(
            comm,
            kind,
            root,
            sendBlocks == 0 ? null : (Object[]) sendbuf,
            sendoffset,
            sendBlocks,
            recvBlocks == 0 ? null : (Object[]) recvbuf,
            recvoffset,
            recvBlocks,
            sendBlocks == 0 ? recvcount : sendcount);
        return null;
      }
      return Collective.run(
          comm,
          kind,
          root,
          op,
          combiner,
          side(
              reduces ? Role.OPERAND : Role.SEND_SIDE,
              sendbuf,
              sendoffset,
              sendcount,
              sendShape,
              sendBlocks),
          side(
              reduces ? Role.RESULT : Role.RECEIVE_SIDE,
              recvbuf,
              recvoffset,
              recvcount,
              recvShape,
              recvBlocks));
    }
    Object from = sendBlocks == 0 ? null : sendbuf;
    Object into = recvBlocks == 0 ? null : recvbuf;
    if (op != Native.NO_OP && Word.suits(sendLength)) {
      Word.collective(comm, kind, root, op, sendShape.type, from, sendoffset, into, recvoffset);
      return null;
    }
    Native.collective(
        comm.handle,
        from == into ? kind | Native.ALIASED : kind,
        root,
        op,
        from,
        from == null ? 0 : sendShape.type,
        from == null ? 0 : sendoffset,
        sendLength,
        null,
        null,
        into,
        into == null ? 0 : recvShape.type,
        into == null ? 0 : recvoffset,
        recvLength,
        null,
        null);
    return null;
  }

  /**
   * A gather, scatter or all-to-all with a count for each rank. A side that has a block for each
   * rank uses its counts and displacements, and the other its single count.
   */
  public static Operation varying(
      Communicator comm,
      int kind,
      int root,
      Object sendbuf,
      int sendoffset,
      int sendcount,
      int[] sendcounts,
      int[] sdispls,
      Shape sendShape,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      int[] recvcounts,
      int[] rdispls,
      Shape recvShape) {
    Check.rank(root, comm.size, "root");
    int sendBlocks = sendBlocks(comm, kind, root);
    int recvBlocks = receiveBlocks(comm, kind, root);
    boolean sendVaries = sendBlocks > 0 && is(kind, SENDS_TO_EACH);
    boolean recvVaries = recvBlocks > 0 && is(kind, RECEIVES_FROM_EACH);
    if (!sendVaries && !recvVaries) {
      return uniform(
          comm,
          kind,
          root,
          Native.NO_OP,
          null,
          sendbuf,
          sendoffset,
          sendcount,
          sendShape,
          recvbuf,
          recvoffset,
          recvcount,
          recvShape);
    }
    Slice send =
        sendVaries
            ? side(Role.SEND_SIDE, sendbuf, sendoffset, sendcounts, sdispls, sendShape, sendBlocks)
            : side(Role.SEND_SIDE, sendbuf, sendoffset, sendcount, sendShape, sendBlocks);
    Slice recv =
        recvVaries
            ? side(
                Role.RECEIVE_SIDE, recvbuf, recvoffset, recvcounts, rdispls, recvShape, recvBlocks)
            : side(Role.RECEIVE_SIDE, recvbuf, recvoffset, recvcount, recvShape, recvBlocks);
    return Collective.run(comm, kind, root, Native.NO_OP, null, send, recv);
  }

  /** A reduction whose result is shared out; {@code flags} is 0 or {@link Native#NONBLOCKING}. */
  public static Operation reduceScatter(
      Communicator comm,
      int flags,
      int op,
      Combiner combiner,
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int[] counts,
      Shape shape) {
    Slice send = Slice.of(Role.OPERAND, sendbuf, sendoffset, counts, null, shape, comm.size);
    Slice recv = Slice.of(Role.RESULT, recvbuf, recvoffset, counts[comm.rank], shape, 1);
    return Collective.run(comm, Native.REDUCE_SCATTER | flags, 0, op, combiner, send, recv);
  }

  /** How many ranks, from 0 on, have a part in this rank's result of a reduction. */
  static int operands(Communicator comm, int kind) {
    return kind == Native.SCAN ? comm.rank + 1 : kind == Native.EXSCAN ? comm.rank : comm.size;
  }

  static boolean receivesFromEach(int kind) {
    return is(kind, RECEIVES_FROM_EACH);
  }

  /** Whether the block that a rank sends to itself goes to no other rank. */
  static boolean ownBlockIsPrivate(int kind) {
    return is(kind, SENDS_TO_EACH | ROOT_RECEIVES);
  }

  private static boolean is(int kind, int kinds) {
    return (kinds >> (kind & KIND) & 1) != 0;
  }

  private static int sendBlocks(Communicator comm, int kind, int root) {
    if (is(kind, ROOT_SENDS) && comm.rank != root) {
      return 0;
    }
    return is(kind, SENDS_TO_EACH) ? comm.size : 1;
  }

  private static int receiveBlocks(Communicator comm, int kind, int root) {
    if (is(kind, ROOT_RECEIVES)
        ? comm.rank != root
        : is(kind, 1 << Native.EXSCAN) && comm.rank == 0) {
      return 0;
    }
    return is(kind, RECEIVES_FROM_EACH) ? comm.size : 1;
  }

  private static boolean suitsPlainObjects(
      Shape shape, Object buf, int offset, int count, int blocks) {
    return blocks == 0 || Shape.isPlainObjects(shape, buf, offset, (long) count * blocks);
  }

  private static Slice side(Role role, Object buf, int offset, int count, Shape shape, int blocks) {
    return blocks == 0 ? null : Slice.of(role, buf, offset, count, shape, blocks);
  }

  private static Slice side(
      Role role, Object buf, int offset, int[] counts, int[] displs, Shape shape, int blocks) {
    Check.entries(displs, "displs", blocks, "ranks");
    return Slice.of(role, buf, offset, counts, displs, shape, blocks);
  }
}
