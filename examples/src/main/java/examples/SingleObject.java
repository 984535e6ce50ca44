package examples;

import java.util.Arrays;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** A single object can be sent as it is. To be received, it needs an array to land in. */
public class SingleObject {
  public static void main(String[] args) {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.Rank();
    City mine = new City("Town " + rank, 40 + rank);

    // Gather only reads its send buffer, so the object itself will do.
    City[] all = new City[world.Size()];
    world.Gather(mine, 0, 1, MPI.OBJECT, all, 0, 1, MPI.OBJECT, 0);
    if (rank == 0) {
      System.out.println("Gathered " + Arrays.toString(all));
    }

    // Bcast receives into its buffer, and no method can replace its caller's variable.
    try {
      world.Bcast(mine, 0, 1, MPI.OBJECT, 0);
    } catch (MPIException mistake) {
      if (rank == 0) {
        System.out.println(mistake.getMessage());
      }
    }

    City[] shared = {mine};
    world.Bcast(shared, 0, 1, MPI.OBJECT, 0);
    City[] dealt = new City[1];
    world.Scatter(all, 0, 1, MPI.OBJECT, dealt, 0, 1, MPI.OBJECT, 0);
    System.out.println("Rank " + rank + " shares " + shared[0] + " and was dealt " + dealt[0]);
    MPI.Finalize();
  }
}
