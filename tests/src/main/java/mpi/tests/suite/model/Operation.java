package mpi.tests.suite.model;

import java.lang.reflect.Array;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.Op;
import mpi.tests.suite.Expect;

/**
 * One rank's arguments for a call, and the sequential model of its result. Every message is a
 * function of the seed, the sender and the receiver, so each rank works out alone what it must get.
 */
public final class Operation {
  private static final int EVERYONE = -1;
  private static final List<Object> UNUSED = Collections.emptyList();

  public final Kind kind;
  public final Intracomm comm;

  /** In a ring, how many ranks ahead the receiver is. */
  public final int root;

  public final int tag;
  public final Op op;
  public final Side send;
  public final Side recv;

  private final Payload payload;
  private final long seed;
  private final int rank;
  private final int size;

  /** All ranks pass the same values. The seed picks the root, the offsets and the data. */
  public Operation(Kind kind, Intracomm comm, Payload payload, long seed) {
    this.kind = kind;
    this.comm = comm;
    this.payload = payload;
    this.seed = seed;
    rank = comm.Rank();
    size = comm.Size();
    root = (int) Math.floorMod(seed, (long) size);
    tag = (int) (seed & Integer.MAX_VALUE);
    op = kind.reduces() ? payload.reduction.op(payload.first) : null;

    Random local = new Random(mix(rank, rank));
    boolean scattered = kind.hasCountForEachRank() && !kind.reduces();
    boolean scatters = kind == Kind.SCATTERV || kind == Kind.ALLTOALLV;
    send = side(outgoing(), scatters, local).filled();
    recv = side(incoming(), scattered && kind != Kind.SCATTERV, local);
  }

  private Side side(List<Object> messages, boolean scattered, Random local) {
    Shape shape = kind.reduces() || local.nextBoolean() ? payload.first : payload.second;
    Side side = new Side(shape, messages, scattered, local);
    if (messages.isEmpty() && local.nextBoolean()) {
      side.buffer = null;
    }
    return side;
  }

  /** Checks the results, and that nothing else in either array has changed. */
  public void verify() {
    Expect.equal(recv.expected, recv.array, this);
    Expect.equal(send.expected, send.array, this);
  }

  /** The one buffer of a broadcast. */
  public Side broadcast() {
    return rank == root ? send : recv;
  }

  int dest() {
    return (rank + root) % size;
  }

  int source() {
    return (rank + size - root) % size;
  }

  private List<Object> outgoing() {
    switch (kind) {
      case BCAST:
        return rank == root ? one(message(root, EVERYONE)) : UNUSED;
      case GATHER:
      case GATHERV:
        return one(message(rank, root));
      case SCATTER:
      case SCATTERV:
        return rank == root ? forEachRank(to -> message(root, to)) : UNUSED;
      case ALLTOALL:
      case ALLTOALLV:
      case REDUCE_SCATTER:
        return forEachRank(to -> message(rank, to));
      default:
        return one(message(rank, kind.isCollective() ? EVERYONE : dest()));
    }
  }

  private List<Object> incoming() {
    switch (kind) {
      case BCAST:
        return rank == root ? UNUSED : one(message(root, EVERYONE));
      case GATHER:
      case GATHERV:
        return rank == root ? forEachRank(from -> message(from, root)) : UNUSED;
      case SCATTER:
      case SCATTERV:
        return one(message(root, rank));
      case ALLGATHER:
      case ALLGATHERV:
        return forEachRank(from -> message(from, EVERYONE));
      case ALLTOALL:
      case ALLTOALLV:
        return forEachRank(from -> message(from, rank));
      case REDUCE:
        return rank == root ? one(fold(size, EVERYONE)) : UNUSED;
      case ALLREDUCE:
        return one(fold(size, EVERYONE));
      case REDUCE_SCATTER:
        return one(fold(size, rank));
      case SCAN:
        return one(fold(rank + 1, EVERYONE));
      case EXSCAN:
        return rank == 0 ? UNUSED : one(fold(rank, EVERYONE));
      default:
        return one(message(source(), rank));
    }
  }

  private Object message(int from, int to) {
    int units = payload.units;
    if (kind.hasCountForEachRank()) {
      int[] choices = {0, units / 2, units, units};
      units = choices[(int) (mix(kind.reduces() ? EVERYONE : from, to) >>> 62)];
    }
    Element element = payload.first.element;
    return kind.reduces()
        ? payload.reduction.operands(element, mix(from, to), units * payload.first.size())
        : element.data(mix(from, to), units * payload.first.size() * payload.second.size());
  }

  /** Combines the messages of the first ranks, from left to right. */
  private Object fold(int ranks, int to) {
    Object result = message(0, to);
    int length = Array.getLength(result);
    for (int from = 1; from < ranks; from++) {
      Object right = message(from, to);
      for (int i = 0; i < length; i++) {
        payload.reduction.combine(payload.first.element, result, i, right, i);
      }
      result = right;
    }
    return result;
  }

  private long mix(int from, int to) {
    return new SplittableRandom((seed * 1021 + from) * 1021 + to).nextLong();
  }

  private static List<Object> one(Object message) {
    return Collections.singletonList(message);
  }

  private List<Object> forEachRank(IntFunction<Object> message) {
    return IntStream.range(0, size).mapToObj(message).collect(Collectors.toList());
  }

  @Override
  public String toString() {
    String reduction = kind.reduces() ? " " + payload.reduction : "";
    return kind + reduction + " of " + payload + ", root " + root + " of " + size + ", seed "
        + seed;
  }
}
