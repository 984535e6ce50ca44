package mpi;

import java.util.Arrays;
import mpi.internal.Check;
import mpi.internal.Communicator;
import mpi.internal.Failure;

/** A communicator whose ranks form a grid, in row-major order. */
public class Cartcomm extends Intracomm {
  private final int[] dims;
  private final boolean[] periods;

  private Cartcomm(Communicator communicator, Errhandler handler, int[] dims, boolean[] periods) {
    super(communicator, handler);
    this.dims = dims;
    this.periods = periods;
  }

  static Cartcomm create(Intracomm parent, int[] dims, boolean[] periods) {
    Communicator grid = parent.firstRanks(gridSize(parent, dims, periods));
    return grid == null
        ? null
        : new Cartcomm(grid, parent.handler, dims.clone(), Arrays.copyOf(periods, dims.length));
  }

  private static int gridSize(Comm comm, int[] dims, boolean[] periods) {
    try {
      Check.entries(periods, "periods", Check.notNull(dims, "dims").length, "dimensions");
      long size = 1;
      for (int length : dims) {
        size *= length;
        if (length <= 0) {
          throw new Failure(
              "dims is "
                  + Arrays.toString(dims)
                  + ", but each must be 1 or more. Cartcomm.Dims_create fills in zeros");
        } else if (size > comm.Size()) {
          throw new Failure(
              "dims is "
                  + Arrays.toString(dims)
                  + ", which needs more than the communicator's "
                  + comm.Size()
                  + " ranks");
        }
      }
      return (int) size;
    } catch (Failure e) {
      throw comm.fail(e);
    }
  }

  /** A new {@code Cartcomm} like this one, with its own space of messages. Collective. */
  @Override
  public Object clone() throws MPIException {
    return super.clone();
  }

  @Override
  Comm like(Communicator duplicate) {
    return new Cartcomm(duplicate, handler, dims, periods);
  }

  /** Gives {@link MPI#CART}. */
  @Override
  public int Topo_test() throws MPIException {
    unfreed();
    return MPI.CART;
  }

  /** The grid's dimensions and periods, and this rank's coordinates. */
  public CartParms Get() throws MPIException {
    return new CartParms(dims.clone(), periods.clone(), Coords(Rank()));
  }

  /** The rank at these coordinates, which wrap around in periodic dimensions. */
  public int Rank(int[] coords) throws MPIException {
    unfreed();
    try {
      Check.entries(coords, "coords", dims.length, "dimensions");
      int rank = 0;
      for (int i = 0; i < dims.length; i++) {
        int place = place(i, coords[i]);
        if (place < 0) {
          throw new Failure(
              "coords["
                  + i
                  + "] is "
                  + coords[i]
                  + ", but that dimension runs from 0 to "
                  + (dims[i] - 1)
                  + " and is not periodic");
        }
        rank = rank * dims[i] + place;
      }
      return rank;
    } catch (Failure e) {
      throw fail(e);
    }
  }

  /** A coordinate brought into its dimension, or -1 if it is off the edge. */
  private int place(int dimension, long coordinate) {
    long length = dims[dimension];
    long wrapped = Math.floorMod(coordinate, length);
    return periods[dimension] || wrapped == coordinate ? (int) wrapped : -1;
  }

  /** The coordinates of a rank. */
  public int[] Coords(int rank) throws MPIException {
    try {
      int rest = Check.rank(rank, Size(), "rank");
      int[] coords = new int[dims.length];
      for (int i = dims.length - 1; i >= 0; i--) {
        coords[i] = rest % dims[i];
        rest /= dims[i];
      }
      return coords;
    } catch (Failure e) {
      throw fail(e);
    }
  }

  /**
   * The ranks {@code disp} steps before and after this one along dimension {@code direction}. Off
   * the edge of the grid they are {@link MPI#PROC_NULL}.
   */
  public ShiftParms Shift(int direction, int disp) throws MPIException {
    if (direction < 0 || direction >= dims.length) {
      throw fail(
          new Failure(
              "direction is "
                  + direction
                  + ", but the grid has "
                  + dims.length
                  + " dimensions, numbered from 0"));
    }
    return new ShiftParms(neighbour(direction, -(long) disp), neighbour(direction, disp));
  }

  private int neighbour(int dimension, long steps) {
    int[] coords = Coords(Rank());
    coords[dimension] = place(dimension, coords[dimension] + steps);
    return coords[dimension] < 0 ? MPI.PROC_NULL : Rank(coords);
  }

  /** The grid through this rank that keeps only the chosen dimensions. Collective. */
  public Cartcomm Sub(boolean[] remainDims) throws MPIException {
    try {
      Check.entries(remainDims, "remainDims", dims.length, "dimensions");
    } catch (Failure e) {
      throw fail(e);
    }
    int[] corner = Coords(Rank());
    int[] keptDims = new int[dims.length];
    boolean[] keptPeriods = new boolean[dims.length];
    int kept = 0;
    for (int i = 0; i < dims.length; i++) {
      if (remainDims[i]) {
        corner[i] = 0;
        keptDims[kept] = dims[i];
        keptPeriods[kept++] = periods[i];
      }
    }
    return new Cartcomm(
        split(Rank(corner), 0),
        handler,
        Arrays.copyOf(keptDims, kept),
        Arrays.copyOf(keptPeriods, kept));
  }

  /** The rank that this process would have in such a grid, or {@link MPI#UNDEFINED}. */
  public int Map(int[] dims, boolean[] periods) throws MPIException {
    return Rank() < gridSize(this, dims, periods) ? Rank() : MPI.UNDEFINED;
  }

  /**
   * Replaces the zeros in {@code dims} so that the grid has {@code nnodes} ranks. The new lengths
   * are as close to each other as they can be, the largest first.
   */
  public static void Dims_create(int nnodes, int[] dims) throws MPIException {
    if (dims == null) {
      throw Errors.raise("dims is null");
    }
    int rest = nnodes;
    int open = 0;
    for (int length : dims) {
      if (length == 0) {
        open++;
      } else {
        rest = length > 0 && rest % length == 0 ? rest / length : 0;
      }
    }
    if (rest <= 0 || open == 0 && rest != 1) {
      throw Errors.raise(
          "no grid with dims "
              + Arrays.toString(dims)
              + " has "
              + nnodes
              + " ranks. Each entry must be 0, or together they must divide nnodes");
    }
    int[] lengths = Factors.balanced(rest, open);
    int next = 0;
    for (int i = 0; i < dims.length; i++) {
      if (dims[i] == 0) {
        dims[i] = lengths[next++];
      }
    }
  }

  @Override
  String details() {
    return ", dims " + Arrays.toString(dims) + ", periods " + Arrays.toString(periods);
  }
}
