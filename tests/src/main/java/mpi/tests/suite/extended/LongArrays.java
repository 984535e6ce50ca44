package mpi.tests.suite.extended;

import java.lang.reflect.Array;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import mpi.MPI;
import mpi.Request;
import mpi.Status;
import mpi.tests.suite.Check;
import mpi.tests.suite.Checks;
import mpi.tests.suite.Expect;

/** Objects with arrays that are sent from where they lie, and filled as their pieces arrive. */
public final class LongArrays extends Checks {
  private static final Class<?>[] TYPES = {
    byte.class, double.class, short.class, long.class, char.class, int.class, float.class
  };

  /** Arrays of each type and of odd lengths, with other objects between them. */
  private static Object[] bundle(int from, int to, int length) {
    Random random = new Random(1000L * from + to);
    Object[] bundle = new Object[TYPES.length + 4];
    for (int i = 0; i < TYPES.length; i++) {
      bundle[i] = Array.newInstance(TYPES[i], length + random.nextInt(9));
      for (int at = 0; at < length; at += 1 + random.nextInt(5)) {
        if (TYPES[i] == char.class) {
          Array.setChar(bundle[i], at, (char) random.nextInt());
        } else {
          Array.setByte(bundle[i], at, (byte) random.nextInt());
        }
      }
    }
    bundle[TYPES.length] = from + ">" + to;
    bundle[TYPES.length + 1] = new int[0];
    bundle[TYPES.length + 2] = new boolean[] {true, false, true};
    bundle[TYPES.length + 3] = bundle[1];
    return bundle;
  }

  private Object[][] forEachRank(IntFunction<Object[]> each) {
    Object[][] bundles = new Object[size][];
    Arrays.setAll(bundles, each);
    return bundles;
  }

  /** The arrays are copied and come at once, are copied and come in pieces, and are lent. */
  private static void forLengths(IntConsumer call) {
    for (int length : new int[] {100, 900, 9001}) {
      call.accept(length);
    }
  }

  @Check
  public void aMessageKeepsItsValuesAndWhatItShares() {
    forLengths(
        length -> {
          Object[] mine = bundle(rank, next, length);
          Request sending = world.Isend(mine, 0, mine.length, MPI.OBJECT, next, 3);
          Arrays.fill((double[]) mine[1], -1);
          Object[] got = new Object[mine.length + 1];
          Status status = world.Recv(got, 0, got.length, MPI.OBJECT, MPI.ANY_SOURCE, 3);
          sending.Wait();
          Expect.equal(
              ints(previous, 3, mine.length), ints(status.source, status.tag, status.count));
          Expect.equal(bundle(previous, rank, length), Arrays.copyOf(got, mine.length));
          Expect.that(got[1] == got[mine.length - 1], "an array that occurs twice is one");
          world.Barrier();
        });
  }

  @Check
  public void aPostedReceiveTakesASynchronousSend() {
    forLengths(
        length -> {
          Object[] got = new Object[1];
          Request receiving = world.Irecv(got, 0, 1, MPI.OBJECT, previous, 4);
          world.Ssend(new Object[] {bundle(rank, next, length)}, 0, 1, MPI.OBJECT, next, 4);
          Expect.equal(1, receiving.Wait().Get_count(MPI.OBJECT));
          Expect.equal(bundle(previous, rank, length), got[0]);
        });
  }

  @Check
  public void rootedCollectivesDeliverThem() {
    forLengths(
        length -> {
          Object[] mine =
              world.scatterObjects(Arrays.asList(forEachRank(to -> bundle(0, to, length))), 0);
          Expect.equal(bundle(0, rank, length), mine);
          Expect.equal(bundle(0, last, length), world.bcastObject(mine, last));
          Object[][] all = new Object[size][];
          world.Gather(new Object[] {mine}, 0, 1, MPI.OBJECT, all, 0, 1, MPI.OBJECT, last);
          Expect.equal(forEachRank(from -> rank == last ? bundle(0, from, length) : null), all);
        });
  }

  @Check
  public void blocksOfOneCallMayTakeDifferentWays() {
    int[] lengths = {9001, 3, 900};
    Object[][] both = forEachRank(to -> bundle(rank, to, lengths[(rank + to) % 3]));
    both[next][TYPES.length] = BigInteger.ONE;
    world.Alltoall(both, 0, 1, MPI.OBJECT, both, 0, 1, MPI.OBJECT);
    Object[][] expected = forEachRank(from -> bundle(from, rank, lengths[(rank + from) % 3]));
    expected[previous][TYPES.length] = BigInteger.ONE;
    Expect.equal(expected, both);
  }

  @Check
  public void aBlockThatFailsLeavesNoOtherBehind() {
    Object[] mine = {rank == 0 ? new long[9001] : new double[9001]};
    double[][] rows = new double[size][];
    Expect.refused(
        () -> world.Allgather(mine, 0, 1, MPI.OBJECT, rows, 0, 1, MPI.OBJECT),
        "long[]",
        "double[][]");
    Expect.equal(
        forEachRank(from -> bundle(from, 0, 9001)),
        world.allgatherObjects(bundle(rank, 0, 9001)).toArray());
  }
}
