package mpi;

import java.util.Arrays;

/** What {@link Cartcomm#Get} returns. */
public class CartParms {
  /** The number of ranks along each dimension. */
  public int[] dims;

  /** Whether each dimension wraps around. */
  public boolean[] periods;

  /** The calling rank's coordinates. */
  public int[] coords;

  CartParms(int[] dims, boolean[] periods, int[] coords) {
    this.dims = dims;
    this.periods = periods;
    this.coords = coords;
  }

  @Override
  public String toString() {
    return "CartParms(dims "
        + Arrays.toString(dims)
        + ", periods "
        + Arrays.toString(periods)
        + ", coords "
        + Arrays.toString(coords)
        + ")";
  }
}
