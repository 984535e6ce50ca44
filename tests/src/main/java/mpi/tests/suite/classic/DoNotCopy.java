package mpi.tests.suite.classic;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import mpi.Cartcomm;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Op;
import mpi.Request;
import mpi.ShiftParms;
import mpi.Status;
import mpi.User_function;
import mpi.tests.suite.Check;
import mpi.tests.suite.Checks;
import mpi.tests.suite.Expect;

/** Where MPJ Express is wrong and the MPI standard decides. */
public final class DoNotCopy extends Checks {
  @Check
  public void reduceWithASendOffsetIsRight() {
    int[] result = new int[4];
    world.Reduce(ints(9, 9, 1, 2), 2, result, 1, 2, MPI.INT, MPI.SUM, last);
    Expect.equal(rank == last ? ints(0, size, 2 * size, 0) : new int[4], result);
  }

  @Check
  public void collectivesOnInt2AreRight() {
    int[] all = new int[4 * size];
    world.Allgather(sequence(4 * rank, 4), 0, 2, MPI.INT2, all, 0, 2, MPI.INT2);
    Expect.equal(sequence(0, 4 * size), all);
    int[] part = new int[4];
    world.Scatter(all, 0, 2, MPI.INT2, part, 0, 2, MPI.INT2, 0);
    Expect.equal(sequence(4 * rank, 4), part);
    world.Bcast(part, 0, 2, MPI.INT2, last);
    Expect.equal(sequence(4 * last, 4), part);
  }

  @Check
  public void vectorReceivedAsPlainElementsIsRight() {
    int[] plain = new int[8];
    Datatype vector = Datatype.Vector(2, 2, 3, MPI.INT);
    world.Sendrecv(sequence(0, 10), 0, 2, vector, next, 0, plain, 0, 8, MPI.INT, previous, 0);
    Expect.equal(ints(0, 1, 3, 4, 5, 6, 8, 9), plain);
  }

  @Check
  public void nonCommutativeOperationsGoInRankOrderAndLeaveInputsUnchanged() {
    Op prependInPlace =
        new Op(
            new User_function() {
              @Override
              public void Call(
                  Object in, int inAt, Object out, int outAt, int count, Datatype type) {
                StringBuilder[] left = (StringBuilder[]) in;
                ((StringBuilder[]) out)[outAt].insert(0, left[inAt]);
              }
            },
            false);
    StringBuilder[] mine = {new StringBuilder(rank + ",")};
    StringBuilder[] result = new StringBuilder[1];
    world.Reduce(mine, 0, result, 0, 1, MPI.OBJECT, prependInPlace, last);
    Expect.equal(rank == last ? joined(size) : "null", String.valueOf(result[0]));
    world.Allreduce(mine, 0, result, 0, 1, MPI.OBJECT, prependInPlace);
    Expect.equal(joined(size), result[0].toString());
    world.Scan(mine, 0, result, 0, 1, MPI.OBJECT, prependInPlace);
    Expect.equal(joined(rank + 1), result[0].toString());
    Expect.equal(rank + ",", mine[0].toString());
  }

  @Check
  public void buffersOffTheRootAreIgnored() {
    boolean root = rank == last;
    int[] all = root ? new int[size] : null;
    int[] ones = root ? repeated(1, size) : null;
    int[] starts = root ? sequence(0, size) : null;
    int[] mine = {rank};
    world.Gather(mine, 0, 1, MPI.INT, all, 0, 1, root ? MPI.INT : null, last);
    world.Scatter(all, 0, 1, root ? MPI.INT : null, mine, 0, 1, MPI.INT, last);
    world.Gatherv(mine, 0, 1, MPI.INT, all, 0, ones, starts, MPI.INT, last);
    world.Scatterv(all, 0, ones, starts, MPI.INT, mine, 0, 1, MPI.INT, last);
    Expect.equal(rank, mine[0]);
    world.Reduce(mine, 0, all, 0, 1, MPI.INT, MPI.MAX, last);
    int[] untouched = repeated(-1, size);
    world.Gather(mine, 0, 1, MPI.INT, untouched, 0, 1, MPI.INT, last);
    world.Reduce(mine, 0, untouched, 0, 1, MPI.INT, MPI.MIN, last);
    Expect.equal(root ? sequence(0, size) : repeated(-1, size), untouched);
  }

  @Check
  public void sendIsBufferedSoAllRanksMaySendFirst() {
    for (int length : ints(1, 40_000, 1_000_000)) {
      int[] array = sequence(rank, length);
      world.Send(array, 0, length, MPI.INT, next, 0);
      world.Recv(array, 0, length, MPI.INT, previous, 0);
      Expect.equal(sequence(previous, length), array);
    }
  }

  @Check
  public void splitBreaksEqualKeysByRank() {
    Expect.equal(sequence(0, size), members(world.Split(3, 0)));
  }

  @Check
  public void splitGivesNullForUndefined() {
    Intracomm rest = world.Split(rank == 0 ? MPI.UNDEFINED : 1, rank);
    Expect.equal(rank == 0, rest == null);
    Expect.equal(rank == 0, rest == MPI.COMM_NULL);
    if (rest != null) {
      Expect.equal(sequence(1, last), members(rest));
    }
  }

  @Check
  public void createGivesNullToOutsiders() {
    Intracomm rest = world.Create(world.Group().Excl(ints(last)));
    Expect.equal(rank == last, rest == null);
    if (rest != null) {
      Expect.equal(sequence(0, last), members(rest));
    }
    Expect.equal(null, world.Create(MPI.GROUP_EMPTY));
  }

  @Check
  public void createAcceptsDisjointGroupsInOneCall() {
    int[] alike = IntStream.range(0, size).filter(r -> r % 2 == rank % 2).toArray();
    Expect.equal(alike, members(world.Create(world.Group().Incl(alike))));
  }

  @Check
  public void procNullIsAPartnerThatDoesNothing() {
    int[] array = {5};
    int none = MPI.PROC_NULL;
    world.Send(array, 0, 1, MPI.INT, none, 0);
    world.Ssend(array, 0, 1, MPI.INT, none, 0);
    world.Issend(array, 0, 1, MPI.INT, none, 0).Wait();
    Status[] statuses = {
      world.Recv(array, 0, 1, MPI.INT, none, 0),
      world.Irecv(array, 0, 1, MPI.INT, none, 0).Test(),
      world.Probe(none, 0),
      world.Iprobe(none, 0),
      world.Sendrecv(array, 0, 1, MPI.INT, none, 0, array, 0, 1, MPI.INT, none, 0),
      world.Sendrecv_replace(array, 0, 1, MPI.INT, none, 0, none, 0)
    };
    for (Status status : statuses) {
      Expect.equal(
          ints(none, MPI.ANY_TAG, 0), ints(status.source, status.tag, status.Get_count(MPI.INT)));
    }
    Expect.equal(5, array[0]);
  }

  @Check
  public void shiftOffAnEdgeGivesProcNull() {
    Cartcomm line = world.Create_cart(ints(size), new boolean[] {false}, false);
    ShiftParms shift = line.Shift(0, 1);
    Expect.equal(rank == 0 ? MPI.PROC_NULL : rank - 1, shift.rank_source);
    Expect.equal(rank == last ? MPI.PROC_NULL : rank + 1, shift.rank_dest);
    int[] halo = {rank};
    line.Sendrecv_replace(halo, 0, 1, MPI.INT, shift.rank_dest, 0, shift.rank_source, 0);
    Expect.equal(Math.max(0, rank - 1), halo[0]);
  }

  @Check
  public void dimsCreateIsBalanced() {
    Expect.equal(ints(3, 2), dims(6, 0, 0));
    Expect.equal(ints(7, 1), dims(7, 0, 0));
    Expect.equal(ints(2, 3, 1), dims(6, 0, 3, 0));
    Expect.equal(ints(9, 8), dims(72, 0, 0));
    Expect.equal(ints(4, 3, 3), dims(36, 0, 0, 0));
    Expect.equal(ints(10, 10, 10), dims(1000, 0, 0, 0));
    Expect.equal(ints(1, 1), dims(1, 0, 0));
    Expect.equal(ints(Integer.MAX_VALUE, 1), dims(Integer.MAX_VALUE, 0, 0));
    Expect.refused(() -> dims(7, 0, 3, 0), "Dims_create", "7");
    Expect.refused(() -> dims(4, -1, 0), "Dims_create", "-1");
  }

  @Check
  public void cancelWithdrawsAReceive() {
    int[] value = {-1};
    Request request = world.Irecv(value, 0, 1, MPI.INT, previous, 0);
    request.Cancel();
    Expect.that(request.Wait().Test_cancelled(), "cancelled");
    world.Barrier();
    sendInt(world, 3, next, 0);
    Expect.equal(3, receiveInt(world, previous, 0));
    Expect.equal(-1, value[0]);
  }

  @Check
  public void cancelComesTooLateForAMatchedReceive() {
    int[] value = new int[1];
    Request request = world.Irecv(value, 0, 1, MPI.INT, previous, 0);
    world.Ssend(ints(3), 0, 1, MPI.INT, next, 0);
    world.Barrier();
    request.Cancel();
    Expect.that(!request.Wait().Test_cancelled(), "not cancelled");
    Expect.equal(3, value[0]);
  }

  @Check
  public void waitanyOnFinishedRequestsReturns() {
    Request[] finished = {world.Isend(ints(1), 0, 1, MPI.INT, next, 0), null, MPI.REQUEST_NULL};
    receiveInt(world, previous, 0);
    Expect.equal(0, Request.Waitany(finished).index);
    Expect.equal(MPI.UNDEFINED, Request.Waitany(finished).index);
    Expect.equal(null, Request.Testany(finished));
    Expect.equal(MPI.UNDEFINED, Request.Waitany(new Request[0]).index);
    Expect.equal(3, Request.Testall(finished).length);
    Status[] some = Request.Waitsome(finished);
    Expect.that(some == null || some.length == 0, "Waitsome gives nothing");
  }

  @Check
  public void wtimeIsFineAndMonotonic() throws InterruptedException {
    List<Double> times = new ArrayList<>();
    long before = System.nanoTime();
    for (int i = 0; i < 5; i++) {
      times.add(MPI.Wtime());
      Thread.sleep(2);
    }
    double outer = (System.nanoTime() - before) / 1e9;
    for (int i = 1; i < times.size(); i++) {
      double step = times.get(i) - times.get(i - 1);
      Expect.that(step >= 0.001 && step <= outer, "steps of at least 2 ms: " + times);
    }
    Expect.that(MPI.Wtick() > 0 && MPI.Wtick() <= 1e-6, "a tick of " + MPI.Wtick());
  }

  @Check
  public void attrGetHasDistinctKeys() {
    Expect.equal(3L, IntStream.of(MPI.TAG_UB, MPI.HOST, MPI.IO).distinct().count());
    int largest = (Integer) world.Attr_get(MPI.TAG_UB);
    Expect.that(largest >= 32_767, "TAG_UB is " + largest);
    sendInt(world, 1, next, largest);
    Expect.equal(1, receiveInt(world, previous, largest));
  }

  private static String joined(int ranks) {
    return IntStream.range(0, ranks).mapToObj(r -> r + ",").collect(Collectors.joining());
  }

  private static int[] dims(int nodes, int... given) {
    int[] dims = Arrays.copyOf(given, given.length);
    Cartcomm.Dims_create(nodes, dims);
    return dims;
  }
}
