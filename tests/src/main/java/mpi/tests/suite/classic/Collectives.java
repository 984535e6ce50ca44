package mpi.tests.suite.classic;

import java.util.Collections;
import mpi.MPI;
import mpi.tests.suite.Check;
import mpi.tests.suite.Checks;
import mpi.tests.suite.Expect;
import mpi.tests.suite.model.Blocking;
import mpi.tests.suite.model.Element;
import mpi.tests.suite.model.Generator;
import mpi.tests.suite.model.Kind;
import mpi.tests.suite.model.Sweep;

/** The blocking collectives against the model. None of this relies on buffering. */
public final class Collectives extends Checks {
  private final Sweep moves = new Sweep(Blocking.FORM, Kind.BCAST, Kind.ALLTOALLV);
  private final Sweep reductions = new Sweep(Blocking.FORM, Kind.REDUCE, Kind.SCAN);

  @Check
  public void moveEveryElementType() {
    moves.elements();
  }

  @Check
  public void moveEverySize() {
    moves.sizes();
  }

  @Check
  public void moveDerivedTypes() {
    moves.derivedTypes();
  }

  @Check
  public void reduceEveryElementType() {
    reductions.elements();
  }

  @Check
  public void reduceWithEveryOperation() {
    reductions.operations();
  }

  @Check
  public void reduceEverySize() {
    reductions.sizes();
  }

  @Check
  public void reduceDerivedTypes() {
    reductions.derivedTypes();
  }

  @Check
  public void everyRankCanBeTheRoot() {
    for (Kind kind : new Kind[] {Kind.BCAST, Kind.GATHERV, Kind.SCATTERV, Kind.REDUCE}) {
      for (int root = 0; root < size; root++) {
        moves.run(kind, root % 3 == 0 ? Element.OBJECT : Element.INT, 3);
      }
    }
  }

  @Check
  public void rootsThatRunAheadLoseNothing() {
    int[] value = new int[1];
    int[] total = new int[1];
    for (int round = 0; round < 300; round++) {
      value[0] = rank == 0 ? round : -1;
      world.Bcast(value, 0, 1, MPI.INT, 0);
      Expect.equal(round, value[0]);
    }
    for (int round = 0; round < 300; round++) {
      world.Reduce(ints(round), 0, total, 0, 1, MPI.INT, MPI.SUM, 0);
      Expect.equal(rank == 0 ? round * size : 0, total[0]);
    }
  }

  @Check
  public void randomProgramsMatchTheModel() {
    new Generator(Kind.SCAN, Collections.singletonList(Blocking.FORM)).runAll(world);
  }
}
