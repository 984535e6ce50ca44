package bench.rank;

import mpi.MPI;

/** Starts and ends. */
public final class Empty {
  private Empty() {}

  /** Takes no arguments. */
  public static void main(String[] args) {
    MPI.Init(args);
    MPI.Finalize();
  }
}
