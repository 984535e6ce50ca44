package examples;

import java.util.Arrays;
import mpi.Intracomm;
import mpi.MPI;

/** Splits the ranks into the even and the odd, the odd in reverse order, and prints the result. */
public class EvenAndOdd {
  public static void main(String[] args) {
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.Rank();

    // Ranks with the same colour end up together, in the order of their keys.
    int colour = rank % 2;
    int key = colour == 0 ? rank : -rank;
    Intracomm half = MPI.COMM_WORLD.Split(colour, key);

    int[] members = new int[half.Size()];
    half.Allgather(new int[] {rank}, 0, 1, MPI.INT, members, 0, 1, MPI.INT);
    System.out.println("Rank " + rank + " heard from " + Arrays.toString(members) + " in " + half);

    half.Free();
    MPI.Finalize();
  }
}
