package examples;

import java.io.IOException;
import java.util.Locale;
import mpi.Cartcomm;
import mpi.Datatype;
import mpi.MPI;
import mpi.Request;
import mpi.ShiftParms;

/**
 * Lets hot spots spread over a square plate whose edges wrap around. Each rank of a 2-D grid owns a
 * block of the plate, with a halo of its neighbours' cells around it. Arguments: [FILE [STEPS]].
 */
public class Heat {
  private static final int SIDE = 480;
  private static final int TAG = 0;

  /** The row, column and radius of each hot spot. */
  private static final int[][] SPOTS = {
    {170, 160, 75}, {320, 310, 60}, {130, 350, 42}, {370, 120, 36}
  };

  private final Cartcomm grid;
  private final Block block;
  private final int stride;
  private final Datatype row;
  private final Datatype column;
  private double[] cells;
  private double[] next;

  public static void main(String[] args) throws IOException {
    args = MPI.Init(args);
    String file = args.length > 0 ? args[0] : "heat.png";
    int steps = args.length > 1 ? Integer.parseInt(args[1]) : 2500;

    int size = MPI.COMM_WORLD.Size();
    int across = (int) Math.sqrt(size);
    while (size % across != 0) {
      across--;
    }
    int[] shape = {size / across, across};
    Cartcomm grid = MPI.COMM_WORLD.Create_cart(shape, new boolean[] {true, true}, false);

    Heat heat = new Heat(grid);
    for (int step = 0; step < steps; step++) {
      heat.exchangeHalo();
      heat.diffuse();
    }
    double[] plate = heat.gather();
    if (grid.Rank() == 0) {
      draw(plate, file);
    }
    MPI.Finalize();
  }

  private Heat(Cartcomm grid) {
    this.grid = grid;
    block = new Block(grid, grid.Rank());
    stride = block.columns + 2;
    row = committed(Datatype.Contiguous(block.columns, MPI.DOUBLE));
    column = committed(Datatype.Vector(block.rows, 1, stride, MPI.DOUBLE));
    cells = new double[(block.rows + 2) * stride];
    next = new double[cells.length];
    for (int y = 0; y < block.rows; y++) {
      for (int x = 0; x < block.columns; x++) {
        cells[at(y, x)] = isHot(block.top + y, block.left + x) ? 1 : 0;
      }
    }
  }

  private static boolean isHot(int y, int x) {
    for (int[] spot : SPOTS) {
      if ((y - spot[0]) * (y - spot[0]) + (x - spot[1]) * (x - spot[1]) < spot[2] * spot[2]) {
        return true;
      }
    }
    return false;
  }

  /** The index of a cell of the block. The halo lies at -1, and one past the last. */
  private int at(int y, int x) {
    return (y + 1) * stride + x + 1;
  }

  private void exchangeHalo() {
    shift(0, 1, row, at(block.rows - 1, 0), at(-1, 0));
    shift(0, -1, row, at(0, 0), at(block.rows, 0));
    shift(1, 1, column, at(0, block.columns - 1), at(0, -1));
    shift(1, -1, column, at(0, 0), at(0, block.columns));
  }

  /** Sends an edge to the neighbour on one side, and fills the halo on the other side. */
  private void shift(int dimension, int direction, Datatype edge, int from, int to) {
    ShiftParms ranks = grid.Shift(dimension, direction);
    grid.Sendrecv(
        cells, from, 1, edge, ranks.rank_dest, TAG, cells, to, 1, edge, ranks.rank_source, TAG);
  }

  private void diffuse() {
    double[] old = cells;
    for (int y = 0; y < block.rows; y++) {
      for (int i = at(y, 0), end = at(y, block.columns); i < end; i++) {
        next[i] = 0.2 * (old[i] + old[i - 1] + old[i + 1] + old[i - stride] + old[i + stride]);
      }
    }
    cells = next;
    next = old;
  }

  /**
   * The whole plate on rank 0. Derived types lift each block out of its halo and put it in place.
   */
  private double[] gather() {
    Request sending = grid.Isend(cells, at(0, 0), 1, block.within(stride), 0, TAG);
    double[] plate = null;
    if (grid.Rank() == 0) {
      plate = new double[SIDE * SIDE];
      for (int rank = 0; rank < grid.Size(); rank++) {
        Block theirs = new Block(grid, rank);
        grid.Recv(plate, theirs.top * SIDE + theirs.left, 1, theirs.within(SIDE), rank, TAG);
      }
    }
    sending.Wait();
    return plate;
  }

  /** Glowing colours, in bands of equal temperature. */
  private static void draw(double[] plate, String file) throws IOException {
    byte[] rgb = new byte[3 * plate.length];
    double total = 0;
    double peak = 0;
    for (int i = 0; i < plate.length; i++) {
      double band = Math.round(plate[i] * 16) / 16.0;
      rgb[3 * i] = (byte) (255 * Math.min(1, 0.04 + 2 * band));
      rgb[3 * i + 1] = (byte) (255 * band * band);
      rgb[3 * i + 2] =
          (byte) (255 * (0.15 + band * (1 - band) * (1.8 - 3.6 * band) + 0.6 * band * band));
      total += plate[i];
      peak = Math.max(peak, plate[i]);
    }
    System.out.printf(Locale.ROOT, "Total heat %.3f, peak %.4f%n", total, peak);
    Png.write(file, SIDE, SIDE, rgb);
  }

  private static Datatype committed(Datatype type) {
    type.Commit();
    return type;
  }

  /** The part of the plate that a rank owns. */
  private static final class Block {
    final int top;
    final int left;
    final int rows;
    final int columns;

    Block(Cartcomm grid, int rank) {
      int[] shape = grid.Get().dims;
      int[] place = grid.Coords(rank);
      top = SIDE * place[0] / shape[0];
      left = SIDE * place[1] / shape[1];
      rows = SIDE * (place[0] + 1) / shape[0] - top;
      columns = SIDE * (place[1] + 1) / shape[1] - left;
    }

    /** Its cells in an array whose rows are {@code stride} long. */
    Datatype within(int stride) {
      return committed(Datatype.Vector(rows, columns, stride, MPI.DOUBLE));
    }
  }
}
