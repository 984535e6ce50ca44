package mpi.tests.suite.classic;

import static mpi.tests.suite.classic.KeepData.expectBounds;

import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.MPI;
import mpi.Status;
import mpi.tests.suite.Check;
import mpi.tests.suite.Checks;
import mpi.tests.suite.Expect;

/** The corners of derived datatypes that random ones do not reach. */
public final class Datatypes extends Checks {
  @Check
  public void boundsFollowNegativeStridesAndMarkers() {
    expectBounds(Datatype.Vector(3, 1, -2, MPI.INT), 3, -4, 1);
    expectBounds(Datatype.Indexed(ints(0, 2), ints(9, 1), MPI.INT), 2, 1, 3);
    Datatype padded =
        Datatype.Struct(ints(1, 1, 1), ints(-3, 0, 6), new Datatype[] {MPI.LB, MPI.INT, MPI.UB});
    expectBounds(padded, 1, -3, 6);
    expectBounds(Datatype.Contiguous(2, padded), 2, -3, 15);
  }

  @Check
  public void anUpperBoundLetsColumnsBeScatteredAndGathered() {
    Datatype[] parts = {Datatype.Vector(3, 1, size, MPI.INT), MPI.UB};
    Datatype column = Datatype.Struct(ints(1, 1), ints(0, 1), parts);
    int[] mine = new int[3];
    world.Scatter(sequence(0, 3 * size), 0, 1, column, mine, 0, 3, MPI.INT, 0);
    Expect.equal(ints(rank, rank + size, rank + 2 * size), mine);
    int[] matrix = new int[3 * size];
    world.Allgather(mine, 0, 3, MPI.INT, matrix, 0, 1, column);
    Expect.equal(sequence(0, 3 * size), matrix);
  }

  @Check
  public void aShortMessageFillsPartOfAnItem() {
    Datatype vector = Datatype.Vector(2, 2, 3, MPI.INT);
    int[] array = new int[10];
    Status status =
        world.Sendrecv(sequence(1, 5), 0, 5, MPI.INT, next, 0, array, 0, 2, vector, previous, 0);
    Expect.equal(ints(1, 2, 0, 3, 4, 5, 0, 0, 0, 0), array);
    Expect.equal(
        ints(MPI.UNDEFINED, 5), ints(status.Get_count(vector), status.Get_elements(vector)));
  }

  @Check
  public void aSendMayReadAnElementTwice() {
    int[] array = new int[4];
    Datatype twice = Datatype.Vector(2, 2, 0, MPI.INT);
    world.Sendrecv(ints(1, 2), 0, 1, twice, next, 0, array, 0, 4, MPI.INT, previous, 0);
    Expect.equal(ints(1, 2, 1, 2), array);
  }

  @Check
  public void emptyTypesCarryNothing() {
    Datatype empty = Datatype.Contiguous(0, MPI.INT);
    expectBounds(empty, 0, 0, 0);
    int[] array = {4};
    Status status = world.Sendrecv_replace(array, 0, 3, empty, next, 0, previous, 0);
    world.Bcast(array, 0, 3, empty, 0);
    Expect.equal(ints(4, 0), ints(array[0], status.Get_count(empty)));
  }

  @Check
  public void typesDependOnNeitherTheirArgumentsNorTheirParts() {
    int[] starts = {2, 0};
    Datatype inner = Datatype.Indexed(ints(1, 1), starts, MPI.INT);
    starts[0] = 1;
    Datatype outer = Datatype.Contiguous(2, inner);
    inner.free();
    int[] array = new int[4];
    world.Sendrecv(sequence(0, 6), 0, 1, outer, next, 0, array, 0, 4, MPI.INT, previous, 0);
    Expect.equal(ints(2, 0, 5, 3), array);
  }

  @Check
  public void largeBlocksOfAMatrixCrossChunkBoundaries() {
    int side = 401;
    int width = 333;
    Datatype block = Datatype.Vector(side, width, side, MPI.INT);
    int[] matrix = sequence(rank, side * side);
    world.Sendrecv_replace(matrix, 0, 1, block, next, 0, previous, 0);
    Expect.equal(
        IntStream.range(0, side * side)
            .map(i -> i + (i % side < width ? previous : rank))
            .toArray(),
        matrix);
  }
}
