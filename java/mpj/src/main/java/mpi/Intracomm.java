package mpi;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BinaryOperator;
import mpi.internal.Collectives;
import mpi.internal.Communicator;
import mpi.internal.Failure;
import mpi.internal.Native;
import mpi.internal.Operation;
import mpi.internal.Shape;

/**
 * A communicator within one group, with the collectives. Every rank must make the same collective
 * calls in the same order.
 *
 * <p>Arguments that only the root uses are ignored elsewhere, and may be null. The send and the
 * receive buffer may be the same array. Displacements count array elements from the offset.
 * Reductions combine in rank order. Outside reductions, objects that a rank sends to itself arrive
 * as the same objects, not copies.
 *
 * <p>Each collective has a non-blocking form, which copies its input before it returns and fills
 * the receive buffer when its {@link Request} is finished.
 */
public class Intracomm extends Comm {
  Intracomm(Communicator communicator, Errhandler handler) {
    super(communicator, handler);
  }

  /** The same as {@link Comm#Compare}. */
  public static int Compare(Comm comm1, Comm comm2) throws MPIException {
    return Comm.Compare(comm1, comm2);
  }

  /** A new {@code Intracomm} like this one, with its own space of messages. Collective. */
  @Override
  public Object clone() throws MPIException {
    return super.clone();
  }

  @Override
  Comm like(Communicator duplicate) {
    return new Intracomm(duplicate, handler);
  }

  /**
   * A communicator of the ranks that pass the same colour, ordered by key and then by their rank
   * here. The colour {@link MPI#UNDEFINED} gives null. Collective.
   */
  public Intracomm Split(int color, int key) throws MPIException {
    Communicator part = split(color, key);
    return part == null ? null : new Intracomm(part, handler);
  }

  final Communicator split(int color, int key) {
    try {
      return communicator.split(color, key);
    } catch (Failure e) {
      throw fail(e);
    }
  }

  /**
   * A communicator of the group's members, or null for a rank outside it. Collective over this
   * communicator. Ranks may pass different groups if those have no member in common.
   */
  public Intracomm Create(Group group) throws MPIException {
    if (group == null) {
      throw fail(new Failure("group is null. A rank that joins no group passes MPI.GROUP_EMPTY"));
    }
    int[] outsiders = group.select(this.group, false);
    if (outsiders.length > 0) {
      throw fail(
          new Failure(
              "group has world ranks "
                  + Arrays.toString(outsiders)
                  + ", which are not in this communicator"));
    }
    int rank = group.Rank();
    Intracomm created = Split(rank < 0 ? Communicator.UNDEFINED : group.members[0], rank);
    if (created != null && !Arrays.equals(created.communicator.members, group.members)) {
      created.Free();
      throw fail(
          new Failure(
              "this rank passed "
                  + group
                  + ", but not all of those ranks did. All members must pass the same group"));
    }
    return created;
  }

  /** {@link #Create} as mpiJava spells it. */
  public Intracomm Creat(Group group) throws MPIException {
    return Create(group);
  }

  /**
   * A grid of the first ranks, in row-major order, or null for ranks beyond it. Collective.
   *
   * @param dims the number of ranks along each dimension
   * @param periods whether each dimension wraps around
   * @param reorder not used: ranks keep their order
   */
  public Cartcomm Create_cart(int[] dims, boolean[] periods, boolean reorder) throws MPIException {
    return Cartcomm.create(this, dims, periods);
  }

  /**
   * A graph of the first {@code index.length} ranks, or null for ranks beyond it. Collective.
   *
   * @param index for each node, the number of edges of it and all earlier nodes
   * @param edges the neighbours of node 0, then those of node 1, and so on
   * @param reorder not used: ranks keep their order
   */
  public Graphcomm Create_graph(int[] index, int[] edges, boolean reorder) {
    return Graphcomm.create(this, index, edges);
  }

  /** The first {@code count} ranks as a new communicator, or null on the others. Collective. */
  final Communicator firstRanks(int count) {
    return split(communicator.rank < count ? 0 : Communicator.UNDEFINED, 0);
  }

  /** Waits until every rank has called it. */
  public void Barrier() throws MPIException {
    barrier(0);
  }

  /** Starts {@link #Barrier}. */
  public Request Ibarrier() throws MPIException {
    return new Request(this).begin(barrier(Native.NONBLOCKING));
  }

  /** Copies the root's items to every other rank, whose count may be larger. */
  public void Bcast(Object buf, int offset, int count, Datatype datatype, int root)
      throws MPIException {
    broadcast(0, buf, offset, count, datatype, root);
  }

  /** Starts {@link #Bcast}. */
  public Request Ibcast(Object buf, int offset, int count, Datatype datatype, int root)
      throws MPIException {
    return new Request(this)
        .begin(broadcast(Native.NONBLOCKING, buf, offset, count, datatype, root));
  }

  /** Collects each rank's items at the root, in rank order. {@code recvcount} is for one rank. */
  public void Gather(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    move(
        Native.GATHER,
        root,
        sendbuf,
        sendoffset,
        sendcount,
        sendtype,
        recvbuf,
        recvoffset,
        recvcount,
        recvtype);
  }

  /** Starts {@link #Gather}. */
  public Request Igather(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return new Request(this)
        .begin(
            move(
                Native.GATHER | Native.NONBLOCKING,
                root,
                sendbuf,
                sendoffset,
                sendcount,
                sendtype,
                recvbuf,
                recvoffset,
                recvcount,
                recvtype));
  }

  /** As {@link #Gather}, with a count and a displacement for each rank. */
  public void Gatherv(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      int[] displs,
      Datatype recvtype,
      int root)
      throws MPIException {
    gatherVarying(
        Native.GATHERV,
        root,
        sendbuf,
        sendoffset,
        sendcount,
        sendtype,
        recvbuf,
        recvoffset,
        recvcounts,
        displs,
        recvtype);
  }

  /** Starts {@link #Gatherv}. */
  public Request Igatherv(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      int[] displs,
      Datatype recvtype,
      int root)
      throws MPIException {
    return new Request(this)
        .begin(
            gatherVarying(
                Native.GATHERV | Native.NONBLOCKING,
                root,
                sendbuf,
                sendoffset,
                sendcount,
                sendtype,
                recvbuf,
                recvoffset,
                recvcounts,
                displs,
                recvtype));
  }

  /** Deals out the root's items in rank order. {@code sendcount} is for one rank. */
  public void Scatter(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    move(
        Native.SCATTER,
        root,
        sendbuf,
        sendoffset,
        sendcount,
        sendtype,
        recvbuf,
        recvoffset,
        recvcount,
        recvtype);
  }

  /** Starts {@link #Scatter}. */
  public Request Iscatter(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return new Request(this)
        .begin(
            move(
                Native.SCATTER | Native.NONBLOCKING,
                root,
                sendbuf,
                sendoffset,
                sendcount,
                sendtype,
                recvbuf,
                recvoffset,
                recvcount,
                recvtype));
  }

  /** As {@link #Scatter}, with a count and a displacement for each rank. */
  public void Scatterv(
      Object sendbuf,
      int sendoffset,
      int[] sendcounts,
      int[] displs,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    moveVarying(
        Native.SCATTERV,
        root,
        sendbuf,
        sendoffset,
        0,
        sendcounts,
        displs,
        sendtype,
        recvbuf,
        recvoffset,
        recvcount,
        null,
        null,
        recvtype);
  }

  /** Starts {@link #Scatterv}. */
  public Request Iscatterv(
      Object sendbuf,
      int sendoffset,
      int[] sendcounts,
      int[] displs,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return new Request(this)
        .begin(
            moveVarying(
                Native.SCATTERV | Native.NONBLOCKING,
                root,
                sendbuf,
                sendoffset,
                0,
                sendcounts,
                displs,
                sendtype,
                recvbuf,
                recvoffset,
                recvcount,
                null,
                null,
                recvtype));
  }

  /** As {@link #Gather}, with the result on every rank. */
  public void Allgather(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    move(
        Native.ALLGATHER,
        0,
        sendbuf,
        sendoffset,
        sendcount,
        sendtype,
        recvbuf,
        recvoffset,
        recvcount,
        recvtype);
  }

  /** Starts {@link #Allgather}. */
  public Request Iallgather(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return new Request(this)
        .begin(
            move(
                Native.ALLGATHER | Native.NONBLOCKING,
                0,
                sendbuf,
                sendoffset,
                sendcount,
                sendtype,
                recvbuf,
                recvoffset,
                recvcount,
                recvtype));
  }

  /** As {@link #Gatherv}, with the result on every rank. */
  public void Allgatherv(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      int[] displs,
      Datatype recvtype)
      throws MPIException {
    gatherVarying(
        Native.ALLGATHERV,
        0,
        sendbuf,
        sendoffset,
        sendcount,
        sendtype,
        recvbuf,
        recvoffset,
        recvcounts,
        displs,
        recvtype);
  }

  /** Starts {@link #Allgatherv}. */
  public Request Iallgatherv(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      int[] displs,
      Datatype recvtype)
      throws MPIException {
    return new Request(this)
        .begin(
            gatherVarying(
                Native.ALLGATHERV | Native.NONBLOCKING,
                0,
                sendbuf,
                sendoffset,
                sendcount,
                sendtype,
                recvbuf,
                recvoffset,
                recvcounts,
                displs,
                recvtype));
  }

  /**
   * Sends block {@code j} of rank {@code i} to block {@code i} of rank {@code j}. The counts are
   * for one block.
   */
  public void Alltoall(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    move(
        Native.ALLTOALL,
        0,
        sendbuf,
        sendoffset,
        sendcount,
        sendtype,
        recvbuf,
        recvoffset,
        recvcount,
        recvtype);
  }

  /** Starts {@link #Alltoall}. */
  public Request Ialltoall(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return new Request(this)
        .begin(
            move(
                Native.ALLTOALL | Native.NONBLOCKING,
                0,
                sendbuf,
                sendoffset,
                sendcount,
                sendtype,
                recvbuf,
                recvoffset,
                recvcount,
                recvtype));
  }

  /** As {@link #Alltoall}, with a count and a displacement for each block. */
  public void Alltoallv(
      Object sendbuf,
      int sendoffset,
      int[] sendcounts,
      int[] sdispls,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    moveVarying(
        Native.ALLTOALLV,
        0,
        sendbuf,
        sendoffset,
        0,
        sendcounts,
        sdispls,
        sendtype,
        recvbuf,
        recvoffset,
        0,
        recvcounts,
        rdispls,
        recvtype);
  }

  /** Starts {@link #Alltoallv}. */
  public Request Ialltoallv(
      Object sendbuf,
      int sendoffset,
      int[] sendcounts,
      int[] sdispls,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    return new Request(this)
        .begin(
            moveVarying(
                Native.ALLTOALLV | Native.NONBLOCKING,
                0,
                sendbuf,
                sendoffset,
                0,
                sendcounts,
                sdispls,
                sendtype,
                recvbuf,
                recvoffset,
                0,
                recvcounts,
                rdispls,
                recvtype));
  }

  /** Combines all ranks' items, position by position, into the root's receive buffer. */
  public void Reduce(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op,
      int root)
      throws MPIException {
    reduce(Native.REDUCE, root, sendbuf, sendoffset, recvbuf, recvoffset, count, datatype, op);
  }

  /** Starts {@link #Reduce}. */
  public Request Ireduce(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op,
      int root)
      throws MPIException {
    return new Request(this)
        .begin(
            reduce(
                Native.REDUCE | Native.NONBLOCKING,
                root,
                sendbuf,
                sendoffset,
                recvbuf,
                recvoffset,
                count,
                datatype,
                op));
  }

  /** As {@link #Reduce}, with the very same result on every rank. */
  public void Allreduce(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op)
      throws MPIException {
    reduce(Native.ALLREDUCE, 0, sendbuf, sendoffset, recvbuf, recvoffset, count, datatype, op);
  }

  /** Starts {@link #Allreduce}. */
  public Request Iallreduce(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op)
      throws MPIException {
    return new Request(this)
        .begin(
            reduce(
                Native.ALLREDUCE | Native.NONBLOCKING,
                0,
                sendbuf,
                sendoffset,
                recvbuf,
                recvoffset,
                count,
                datatype,
                op));
  }

  /**
   * As {@link #Reduce}, with the result dealt out: rank {@code i} gets {@code recvcounts[i]} items.
   */
  public void Reduce_scatter(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      Datatype datatype,
      Op op)
      throws MPIException {
    reduceScatter(0, sendbuf, sendoffset, recvbuf, recvoffset, recvcounts, datatype, op);
  }

  /** Starts {@link #Reduce_scatter}. */
  public Request Ireduce_scatter(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      Datatype datatype,
      Op op)
      throws MPIException {
    return new Request(this)
        .begin(
            reduceScatter(
                Native.NONBLOCKING,
                sendbuf,
                sendoffset,
                recvbuf,
                recvoffset,
                recvcounts,
                datatype,
                op));
  }

  /** Gives each rank the reduction over itself and all lower ranks. */
  public void Scan(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op)
      throws MPIException {
    reduce(Native.SCAN, 0, sendbuf, sendoffset, recvbuf, recvoffset, count, datatype, op);
  }

  /** Starts {@link #Scan}. */
  public Request Iscan(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op)
      throws MPIException {
    return new Request(this)
        .begin(
            reduce(
                Native.SCAN | Native.NONBLOCKING,
                0,
                sendbuf,
                sendoffset,
                recvbuf,
                recvoffset,
                count,
                datatype,
                op));
  }

  /** Gives each rank the reduction over all lower ranks. Rank 0's receive buffer is not used. */
  public void Exscan(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op)
      throws MPIException {
    reduce(Native.EXSCAN, 0, sendbuf, sendoffset, recvbuf, recvoffset, count, datatype, op);
  }

  /** Starts {@link #Exscan}. */
  public Request Iexscan(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op)
      throws MPIException {
    return new Request(this)
        .begin(
            reduce(
                Native.EXSCAN | Native.NONBLOCKING,
                0,
                sendbuf,
                sendoffset,
                recvbuf,
                recvoffset,
                count,
                datatype,
                op));
  }

  /** Returns the root's value on every rank: itself at the root, and a copy elsewhere. */
  public <T> T bcastObject(T value, int root) throws MPIException {
    Object[] box = {value};
    Bcast(box, 0, 1, MPI.OBJECT, root);
    return unbox(box);
  }

  /** Returns this rank's element of the root's list, which must have one for each rank. */
  public <T> T scatterObjects(List<? extends T> values, int root) throws MPIException {
    if (communicator.rank == root && (values == null || values.size() != communicator.size)) {
      String actual = values == null ? "is null" : "has " + values.size() + " elements";
      throw fail(
          new Failure(
              "values "
                  + actual
                  + ", but needs one for each of the "
                  + communicator.size
                  + " ranks"));
    }
    Object[] box = new Object[1];
    Scatter(values, 0, 1, MPI.OBJECT, box, 0, 1, MPI.OBJECT, root);
    return unbox(box);
  }

  /** Returns every rank's value in rank order at the root, and null elsewhere. */
  public <T> List<T> gatherObjects(T value, int root) throws MPIException {
    List<T> values = communicator.rank == root ? new ArrayList<T>(communicator.size) : null;
    Gather(new Object[] {value}, 0, 1, MPI.OBJECT, values, 0, 1, MPI.OBJECT, root);
    return values;
  }

  /** Returns every rank's value in rank order. */
  public <T> List<T> allgatherObjects(T value) throws MPIException {
    List<T> values = new ArrayList<>(communicator.size);
    Allgather(new Object[] {value}, 0, 1, MPI.OBJECT, values, 0, 1, MPI.OBJECT);
    return values;
  }

  /**
   * Returns the combination of every rank's value at the root, and null elsewhere. The operator
   * must be associative. It gets copies, in rank order, so it may change and return either one.
   */
  public <T> T reduceObject(T value, BinaryOperator<T> op, int root) throws MPIException {
    return reduceObject(Native.REDUCE, root, value, op);
  }

  /** As {@link #reduceObject(Object, BinaryOperator, int)}, with the result on every rank. */
  public <T> T allreduceObject(T value, BinaryOperator<T> op) throws MPIException {
    return reduceObject(Native.ALLREDUCE, 0, value, op);
  }

  private <T> T reduceObject(int kind, int root, T value, BinaryOperator<T> op) {
    Object[] box = new Object[1];
    reduce(
        kind,
        root,
        new Object[] {value},
        0,
        box,
        0,
        1,
        MPI.OBJECT,
        op == null ? null : OperatorFunction.toOp(op));
    return unbox(box);
  }

  private Operation barrier(int flags) {
    try {
      return Collectives.barrier(communicator, flags);
    } catch (Failure e) {
      throw fail(e);
    }
  }

  private Operation broadcast(
      int flags, Object buf, int offset, int count, Datatype datatype, int root) {
    try {
      return Collectives.broadcast(
          communicator, flags, buf, offset, count, Datatype.shapeOf(datatype), root);
    } catch (Failure e) {
      throw fail(e);
    }
  }

  private Operation move(
      int kind,
      int root,
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype) {
    try {
      return Collectives.uniform(
          communicator,
          kind,
          root,
          Native.NO_OP,
          null,
          sendbuf,
          sendoffset,
          sendcount,
          Datatype.shapeOf(sendtype),
          recvbuf,
          recvoffset,
          recvcount,
          Datatype.shapeOf(recvtype));
    } catch (Failure e) {
      throw fail(e);
    }
  }

  private Operation gatherVarying(
      int kind,
      int root,
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      int[] displs,
      Datatype recvtype) {
    return moveVarying(
        kind,
        root,
        sendbuf,
        sendoffset,
        sendcount,
        null,
        null,
        sendtype,
        recvbuf,
        recvoffset,
        0,
        recvcounts,
        displs,
        recvtype);
  }

  private Operation moveVarying(
      int kind,
      int root,
      Object sendbuf,
      int sendoffset,
      int sendcount,
      int[] sendcounts,
      int[] sdispls,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype) {
    try {
      return Collectives.varying(
          communicator,
          kind,
          root,
          sendbuf,
          sendoffset,
          sendcount,
          sendcounts,
          sdispls,
          Datatype.shapeOf(sendtype),
          recvbuf,
          recvoffset,
          recvcount,
          recvcounts,
          rdispls,
          Datatype.shapeOf(recvtype));
    } catch (Failure e) {
      throw fail(e);
    }
  }

  private Operation reduce(
      int kind,
      int root,
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op) {
    try {
      Shape shape = Datatype.shapeOf(datatype);
      return Collectives.uniform(
          communicator,
          kind,
          root,
          Op.codeFor(op, datatype),
          op.combiner(datatype),
          sendbuf,
          sendoffset,
          count,
          shape,
          recvbuf,
          recvoffset,
          count,
          shape);
    } catch (Failure e) {
      throw fail(e);
    }
  }

  private Operation reduceScatter(
      int flags,
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      Datatype datatype,
      Op op) {
    try {
      return Collectives.reduceScatter(
          communicator,
          flags,
          Op.codeFor(op, datatype),
          op.combiner(datatype),
          sendbuf,
          sendoffset,
          recvbuf,
          recvoffset,
          recvcounts,
          Datatype.shapeOf(datatype));
    } catch (Failure e) {
      throw fail(e);
    }
  }
}
