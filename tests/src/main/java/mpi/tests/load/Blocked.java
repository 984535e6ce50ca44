package mpi.tests.load;

import java.io.IOException;
import mpi.Intracomm;
import mpi.MPI;

/** Ranks 1 to 4 block in different calls until rank 0 reads the end of its input. */
public final class Blocked {
  private Blocked() {}

  public static void main(String[] args) throws IOException {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int[] one = new int[1];
    world.Barrier();
    if (world.Rank() == 0) {
      System.out.println("blocked");
      System.in.read();
      world.Send(one, 0, 1, MPI.INT, 1, 0);
      world.Recv(one, 0, 1, MPI.INT, 2, 0);
      world.Recv(one, 0, 1, MPI.INT, 3, 0);
    } else if (world.Rank() == 1) {
      world.Recv(one, 0, 1, MPI.INT, MPI.ANY_SOURCE, 0);
    } else if (world.Rank() == 2) {
      world.Ssend(one, 0, 1, MPI.INT, 0, 0);
    } else if (world.Rank() == 3) {
      world.Issend(one, 0, 1, MPI.INT, 0, 0).Wait();
    }
    world.Barrier();
    MPI.Finalize();
  }
}
