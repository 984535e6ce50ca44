package examples;

import java.util.Arrays;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** Gathers a row of pixels from each rank: first with the wrong kind of array, then the right. */
public class GatherPixels {
  private static final int WIDTH = 3;

  public static void main(String[] args) {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.Rank();
    byte[] picture = new byte[WIDTH * world.Size()];

    try {
      int[] wrongRow = new int[WIDTH];
      world.Gather(wrongRow, 0, WIDTH, MPI.BYTE, picture, 0, WIDTH, MPI.BYTE, 0);
    } catch (MPIException mistake) {
      if (rank == 0) {
        System.out.println(mistake.getMessage());
      }
    }

    byte[] row = new byte[WIDTH];
    Arrays.fill(row, (byte) rank);
    world.Gather(row, 0, WIDTH, MPI.BYTE, picture, 0, WIDTH, MPI.BYTE, 0);
    if (rank == 0) {
      System.out.println("Gathered " + Arrays.toString(picture));
    }
    MPI.Finalize();
  }
}
