package mpi.tests.suite.extended;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import mpi.MPI;
import mpi.Status;
import mpi.tests.suite.Check;
import mpi.tests.suite.Checks;
import mpi.tests.suite.Expect;

/** The calls that take and return one object. */
public final class TypedCalls extends Checks {
  private final List<Integer> ranks = IntStream.range(0, size).boxed().collect(Collectors.toList());

  @Check
  public void listsArraysAndNullAreOneValueEach() {
    Object[] values = {"text", null, ranks, new String[] {"a", "b"}, sequence(0, 100_000)};
    for (Object value : values) {
      world.sendObject(value, next, 0);
      Expect.equal(value, world.recvObject(previous, 0));
      Expect.equal(value, world.bcastObject(rank == last ? value : "ignored", last));
      Expect.equal(value, world.allgatherObjects(value).get(next));
      Expect.equal(value, world.scatterObjects(Collections.nCopies(size, value), 0));
    }
  }

  @Check
  public void recvObjectTellsTheSourceAndTag() {
    world.sendObject(rank, next, 40 + rank);
    Status status = new Status();
    int sender = world.<Integer>recvObject(MPI.ANY_SOURCE, MPI.ANY_TAG, status);
    Expect.equal(
        ints(previous, previous, 40 + previous, 1),
        ints(sender, status.source, status.tag, status.Get_count(MPI.OBJECT)));
  }

  @Check
  public void typedAndClassicCallsMatch() {
    String[] slot = new String[1];
    world.sendObject("typed", next, 0);
    world.Recv(slot, 0, 1, MPI.OBJECT, previous, 0);
    world.Send(slot, 0, 1, MPI.OBJECT, next, 0);
    Expect.equal("typed", world.recvObject(previous, 0));
    if (rank == 0) {
      world.bcastObject("broadcast", 0);
    } else {
      world.Bcast(slot, 0, 1, MPI.OBJECT, 0);
      Expect.equal("broadcast", slot[0]);
    }
  }

  @Check
  public void procNullGivesNull() {
    world.sendObject("lost", MPI.PROC_NULL, 0);
    Expect.equal(null, world.recvObject(MPI.PROC_NULL, 0));
  }

  @Check
  public void scatterAndGatherGoInRankOrderFromEveryRoot() {
    for (int root = 0; root < size; root++) {
      Expect.equal(rank, world.scatterObjects(rank == root ? ranks : null, root));
      Expect.equal(rank == root ? ranks : null, world.gatherObjects(rank, root));
    }
    Expect.equal(ranks, world.allgatherObjects(rank));
  }

  @Check
  public void reductionsGoInRankOrderAndLeaveTheValueUnchanged() {
    BinaryOperator<List<Integer>> appendInPlace =
        (left, right) -> {
          left.addAll(right);
          return left;
        };
    List<Integer> mine = new ArrayList<>(Arrays.asList(rank));
    for (int root = 0; root < size; root++) {
      Expect.equal(rank == root ? ranks : null, world.reduceObject(mine, appendInPlace, root));
    }
    Expect.equal(ranks, world.allreduceObject(mine, appendInPlace));
    Expect.equal(Arrays.asList(rank), mine);
  }

  @Check
  public void theResultOfAReductionIsACopy() {
    int[] reused = new int[1];
    BinaryOperator<int[]> addInto =
        (left, right) -> {
          reused[0] = left[0] + right[0];
          return reused;
        };
    int[] first = world.allreduceObject(ints(1), addInto);
    int[] second = world.allreduceObject(ints(100), addInto);
    Expect.equal(ints(size, 100 * size), ints(first[0], second[0]));
  }

  @Check
  public void soIsWhatTheOperatorPutsIntoAnOperand() {
    int[] reused = new int[1];
    BinaryOperator<int[][]> addInto =
        (left, right) -> {
          reused[0] = left[0][0] + right[0][0];
          left[0] = reused;
          return left;
        };
    int[][] first = world.allreduceObject(new int[][] {{1}}, addInto);
    world.allreduceObject(new int[][] {{100}}, addInto);
    Expect.equal(size, first[0][0]);
  }

  @Check
  public void aRootsOperandIsACopyToo() {
    int[] mine = {1};
    BinaryOperator<int[]> addToBoth =
        (left, right) -> {
          right[0] += left[0];
          left[0] = right[0];
          return right;
        };
    for (int root : ints(0, last)) {
      Expect.equal(rank == root ? ints(size) : null, world.reduceObject(mine, addToBoth, root));
      Expect.equal(ints(1), mine);
    }
  }

  @Check
  public void reductionsMayChangeTheClassAndCarryNull() {
    Number total = world.<Number>allreduceObject(1, (a, b) -> a.doubleValue() + b.doubleValue());
    Expect.equal(size, total.intValue());
    String only = world.allreduceObject(rank == last ? "x" : null, (a, b) -> a == null ? b : a);
    Expect.equal("x", only);
  }

  @Check
  public void mistakesNameTheTypedCall() {
    Expect.refused(() -> world.sendObject("x", size, 0), "sendObject", "dest");
    Expect.refused(() -> world.sendObject(new Object(), next, 0), "sendObject", "Serializable");
    Expect.refused(() -> world.recvObject(size, 0), "recvObject", "source");
    Expect.refused(() -> world.bcastObject("x", size), "bcastObject", "root");
    Expect.refused(() -> world.gatherObjects("x", -1), "gatherObjects", "root");
    Expect.refused(() -> world.scatterObjects(null, rank), "scatterObjects", "null");
    Expect.refused(
        () -> world.scatterObjects(Collections.nCopies(size + 1, "x"), rank),
        "scatterObjects",
        "" + (size + 1));
    Expect.refused(() -> world.allreduceObject("x", null), "allreduceObject", "null");
    Expect.equal(size, sum(world, 1));
  }
}
