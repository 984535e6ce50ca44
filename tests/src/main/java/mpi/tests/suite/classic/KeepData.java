package mpi.tests.suite.classic;

import java.lang.reflect.Array;
import mpi.Datatype;
import mpi.MPI;
import mpi.Op;
import mpi.tests.suite.Check;
import mpi.tests.suite.Checks;
import mpi.tests.suite.Expect;
import mpjbuf.Buffer;
import mpjbuf.BufferFactory;
import mpjbuf.RawBuffer;

/** Habits of MPJ Express in data that programs rely on. A name starts with its topic. */
public final class KeepData extends Checks {
  @Check
  public void objectRowOfAMatrixIsOneObjectAndReplacesItsSlot() {
    double[] old = {9};
    double[][] matrix = {old, old, old, old};
    world.Isend(new double[][] {{0}, {rank, 1}, {2, 3, 4}}, 1, 2, MPI.OBJECT, next, 0);
    world.Recv(matrix, 1, 2, MPI.OBJECT, previous, 0);
    Expect.equal(new double[][] {{9}, {previous, 1}, {2, 3, 4}, {9}}, matrix);
    Expect.that(matrix[0] == old && matrix[3] == old, "other slots keep their objects");
  }

  @Check
  public void objectNullsAndSharingSurvive() {
    int[] shared = {rank};
    Object[] slots = {"x", "x", "x", "x"};
    world.Isend(
        new Object[] {shared, null, shared, new Object[] {shared}}, 0, 4, MPI.OBJECT, next, 0);
    world.Recv(slots, 0, 4, MPI.OBJECT, previous, 0);
    Expect.equal(
        new Object[] {ints(previous), null, ints(previous), new Object[] {ints(previous)}}, slots);
    Expect.that(slots[0] == slots[2] && slots[0] == ((Object[]) slots[3])[0], "one object");
  }

  @Check
  public void objectOwnPartOfACollectiveIsNotCopied() {
    Object[] mine = {ints(rank)};
    Object[] all = new Object[size];
    Object[] part = new Object[1];
    Object original = mine[0];
    world.Gather(mine, 0, 1, MPI.OBJECT, all, 0, 1, MPI.OBJECT, 0);
    world.Scatter(all, 0, 1, MPI.OBJECT, part, 0, 1, MPI.OBJECT, 0);
    Expect.equal(ints(rank), part[0]);
    world.Bcast(mine, 0, 1, MPI.OBJECT, 0);
    Expect.that(rank != 0 || all[0] == original, "Gather keeps the root's object");
    Expect.that(rank != 0 || part[0] == original, "Scatter keeps the root's object");
    Expect.that(rank != 0 || mine[0] == original, "Bcast keeps the root's object");
    world.Allgather(part, 0, 1, MPI.OBJECT, all, 0, 1, MPI.OBJECT);
    Expect.that(all[rank] == part[0], "Allgather keeps each rank's object");
  }

  @Check
  public void unitsOfSizeAndBoundsAreElements() {
    expectBounds(MPI.DOUBLE, 1, 0, 1);
    expectBounds(MPI.OBJECT, 1, 0, 1);
    expectBounds(MPI.INT2, 2, 0, 2);
    expectBounds(Datatype.Contiguous(3, MPI.LONG2), 6, 0, 6);
    expectBounds(Datatype.Hvector(3, 2, 5, MPI.INT2), 12, 0, 14);
    expectBounds(Datatype.Hindexed(ints(2, 1), ints(5, 1), MPI.INT2), 6, 1, 9);
    expectBounds(
        Datatype.Struct(ints(1, 2), ints(1, 4), new Datatype[] {MPI.INT2, MPI.INT}), 4, 1, 6);
    expectBounds(
        Datatype.Struct(ints(1, 1), ints(0, 4), new Datatype[] {MPI.INT, MPI.UB}), 1, 0, 4);
  }

  @Check
  public void unitsOfVectorAndIndexedAreExtents() {
    expectBounds(Datatype.Vector(3, 2, 4, MPI.INT2), 12, 0, 20);
    expectBounds(Datatype.Indexed(ints(2, 1), ints(5, 1), MPI.INT2), 6, 2, 14);
  }

  @Check
  public void unitsOfOffsetsAreElementsAndCommitIsOptional() {
    Datatype column = Datatype.Vector(3, 1, 3, MPI.INT);
    int[] matrix = new int[9];
    world.Isend(sequence(10, 9), 1, 1, column, next, 0);
    world.Recv(matrix, 2, 1, column, previous, 0);
    Expect.equal(ints(0, 0, 11, 0, 0, 14, 0, 0, 17), matrix);
  }

  @Check
  public void unitsOfGathervDisplacementsAreElements() {
    Datatype pair = Datatype.Contiguous(2, MPI.INT);
    pair.Commit();
    int[] displacements = new int[size];
    int[] expected = new int[3 * size];
    for (int r = 0; r < size; r++) {
      displacements[r] = 3 * r;
      System.arraycopy(sequence(r + 1, 2), 0, expected, 3 * r, 2);
    }
    int[] all = new int[3 * size];
    world.Gatherv(
        sequence(rank + 1, 2), 0, 1, pair, all, 0, repeated(1, size), displacements, pair, 0);
    if (rank == 0) {
      Expect.equal(expected, all);
    }
  }

  @Check
  public void unitsStructHasOneBaseType() {
    Expect.refused(
        () -> Datatype.Struct(ints(1, 1), ints(0, 4), new Datatype[] {MPI.INT, MPI.DOUBLE}),
        "Struct");
  }

  @Check
  public void maxlocAndMinlocCountPairsAndTheLowestIndexWinsATie() {
    Datatype[] types = {MPI.SHORT2, MPI.INT2, MPI.LONG2, MPI.FLOAT2, MPI.DOUBLE2};
    Class<?>[] elements = {short.class, int.class, long.class, float.class, double.class};
    for (int i = 0; i < types.length; i++) {
      Object pairs = array(elements[i], rank, 100 + rank, 7, 100 - rank, -rank, rank);
      Expect.equal(
          array(elements[i], last, 100 + last, 7, 100 - last, 0, 0),
          reducePairs(pairs, types[i], MPI.MAXLOC));
      Expect.equal(
          array(elements[i], 0, 100, 7, 100 - last, -last, last),
          reducePairs(pairs, types[i], MPI.MINLOC));
    }
  }

  @Check
  public void packAndUnpackOnABufferSentAsPacked() {
    int capacity = world.Pack_size(3, MPI.INT) + world.Pack_size(2, MPI.DOUBLE) + 1000;
    RawBuffer rawOut = BufferFactory.create(capacity + MPI.SEND_OVERHEAD);
    Buffer out = new Buffer(rawOut, MPI.SEND_OVERHEAD, capacity + MPI.SEND_OVERHEAD);
    int position = world.Pack(sequence(rank, 4), 1, 3, MPI.INT, out, 0);
    position = world.Pack(new double[] {0.5, rank}, 0, 2, MPI.DOUBLE, out, position);
    position = world.Pack(new String[] {"from " + rank}, 0, 1, MPI.OBJECT, out, position);
    world.Isend(out, 0, position, MPI.PACKED, next, 0);

    Buffer in =
        new Buffer(
            BufferFactory.create(capacity + MPI.RECV_OVERHEAD),
            MPI.RECV_OVERHEAD,
            capacity + MPI.RECV_OVERHEAD);
    world.Recv(in, 0, capacity, MPI.PACKED, previous, 0);
    int[] numbers = new int[4];
    double[] reals = new double[2];
    String[] words = new String[1];
    position = world.Unpack(in, 0, numbers, 1, 3, MPI.INT);
    position = world.Unpack(in, position, reals, 0, 2, MPI.DOUBLE);
    world.Unpack(in, position, words, 0, 1, MPI.OBJECT);
    Expect.equal(ints(0, previous + 1, previous + 2, previous + 3), numbers);
    Expect.equal(new double[] {0.5, previous}, reals);
    Expect.equal("from " + previous, words[0]);
    Expect.that(out.getStaticBuffer() == rawOut, "the buffer keeps its storage");
    world.Barrier();
    BufferFactory.destroy(out.getStaticBuffer());
    BufferFactory.destroy(in.getStaticBuffer());
  }

  @Check
  public void packOfOneSectionMatchesAPlainMessage() {
    Buffer out = new Buffer(BufferFactory.create(200), MPI.SEND_OVERHEAD, 200);
    int position = world.Pack(sequence(rank, 3), 0, 3, MPI.INT, out, 0);
    world.Isend(out, 0, position, MPI.PACKED, next, 0);
    int[] plain = new int[3];
    world.Recv(plain, 0, 3, MPI.INT, previous, 0);
    Expect.equal(sequence(previous, 3), plain);

    world.Isend(sequence(rank, 3), 0, 3, MPI.INT, next, 1);
    Buffer in = new Buffer(BufferFactory.create(200), MPI.RECV_OVERHEAD, 200);
    world.Recv(in, 0, position, MPI.PACKED, previous, 1);
    int[] larger = new int[5];
    world.Unpack(in, 0, larger, 0, 5, MPI.INT);
    Expect.equal(ints(previous, previous + 1, previous + 2, 0, 0), larger);
  }

  private Object reducePairs(Object pairs, Datatype type, Op op) {
    Object result = Array.newInstance(pairs.getClass().getComponentType(), 6);
    world.Allreduce(pairs, 0, result, 0, 3, type, op);
    return result;
  }

  private static Object array(Class<?> element, int... values) {
    Object array = Array.newInstance(element, values.length);
    for (int i = 0; i < values.length; i++) {
      Array.setShort(array, i, (short) values[i]);
    }
    return array;
  }

  static void expectBounds(Datatype type, int size, int lower, int upper) {
    Expect.equal(
        ints(size, lower, upper, upper - lower),
        ints(type.Size(), type.Lb(), type.Ub(), type.Extent()));
  }
}
