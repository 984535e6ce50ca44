package mpi.tests.suite.classic;

import java.util.stream.IntStream;
import mpi.CartParms;
import mpi.Cartcomm;
import mpi.Graphcomm;
import mpi.MPI;
import mpi.ShiftParms;
import mpi.tests.suite.Check;
import mpi.tests.suite.Checks;
import mpi.tests.suite.Expect;

/** Cartesian grids and graphs. */
public final class Topologies extends Checks {
  private static final boolean[] ROWS_WRAP = {true, false};

  private final int rows = size / 2;
  private final int row = rank / 2;
  private final int column = rank % 2;

  @Check(minRanks = 2)
  public void gridsNumberRanksByRowAndLeaveOutTheRest() {
    Cartcomm grid = grid();
    Expect.equal(row >= rows, grid == null);
    if (grid == null) {
      return;
    }
    Expect.equal(ints(MPI.CART, MPI.UNDEFINED), ints(grid.Topo_test(), world.Topo_test()));
    for (int r = 0; r < 2 * rows; r++) {
      Expect.equal(ints(r / 2, r % 2), grid.Coords(r));
      Expect.equal(r, grid.Rank(ints(r / 2, r % 2)));
      Expect.equal(r, grid.Rank(ints(r / 2 - 3 * rows, r % 2)));
    }
    Expect.refused(() -> grid.Rank(ints(0, 2)), "Rank", "2");
    Expect.refused(() -> grid.Coords(size), "Coords", "" + size);
    Expect.refused(() -> grid.Shift(2, 1), "Shift", "2");
    Expect.equal(rank == 0 ? 0 : MPI.UNDEFINED, grid.Map(ints(1, 1), ROWS_WRAP));
  }

  @Check(minRanks = 2)
  public void gridsDescribeThemselvesAndSoDoTheirClones() {
    Cartcomm grid = grid();
    if (grid != null) {
      grid.Get().dims[0] = -1;
      for (Cartcomm comm : new Cartcomm[] {grid, (Cartcomm) grid.clone()}) {
        CartParms parms = comm.Get();
        Expect.equal(ints(rows, 2), parms.dims);
        Expect.equal(ROWS_WRAP, parms.periods);
        Expect.equal(ints(row, column), parms.coords);
      }
    }
  }

  @Check(minRanks = 2)
  public void shiftWrapsOnlyPeriodicDimensions() {
    Cartcomm grid = grid();
    for (int step = -5; grid != null && step <= 5; step++) {
      ShiftParms down = grid.Shift(0, step);
      Expect.equal(2 * Math.floorMod(row + step, rows) + column, down.rank_dest);
      Expect.equal(2 * Math.floorMod(row - step, rows) + column, down.rank_source);
      boolean inside = column + step == 0 || column + step == 1;
      Expect.equal(inside ? rank + step : MPI.PROC_NULL, grid.Shift(1, step).rank_dest);
    }
  }

  @Check(minRanks = 2)
  public void subKeepsTheChosenDimensions() {
    Cartcomm grid = grid();
    if (grid != null) {
      Cartcomm down = grid.Sub(new boolean[] {true, false});
      Expect.equal(IntStream.range(0, rows).map(r -> 2 * r + column).toArray(), members(down));
      Expect.equal(ints(rows), down.Get().dims);
      Expect.equal(new boolean[] {true}, down.Get().periods);
      Expect.equal(sequence(2 * row, 2), members(grid.Sub(new boolean[] {false, true})));
      Expect.equal(ints(rank), members(grid.Sub(new boolean[] {false, false})));
    }
  }

  @Check(minRanks = 4)
  public void graphsKnowTheirNeighbours() {
    int[] index = {2, 3, 4, 6};
    int[] edges = {1, 3, 0, 3, 0, 2};
    Graphcomm graph = world.Create_graph(index, edges, false);
    Expect.equal(rank >= 4, graph == null);
    if (graph == null) {
      return;
    }
    int[][] neighbours = {{1, 3}, {0}, {3}, {0, 2}};
    for (Graphcomm comm : new Graphcomm[] {graph, (Graphcomm) graph.clone()}) {
      Expect.equal(MPI.GRAPH, comm.Topo_test());
      Expect.equal(index, comm.Get().index);
      Expect.equal(edges, comm.Get().edges);
      Expect.equal(neighbours, IntStream.range(0, 4).mapToObj(comm::Neighbours).toArray());
      Expect.equal(sequence(0, 4), members(comm));
    }
    Expect.equal(rank < 2 ? rank : MPI.UNDEFINED, graph.Map(ints(1, 2), ints(1, 0)));
    Expect.refused(() -> graph.Neighbours(4), "Neighbours", "4");
  }

  private Cartcomm grid() {
    return world.Create_cart(ints(rows, 2), ROWS_WRAP, false);
  }
}
