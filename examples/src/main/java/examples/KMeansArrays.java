package examples;

import mpi.Intracomm;
import mpi.MPI;

/** {@link KMeans} with the classic calls, which MPJ Express has too. */
public class KMeansArrays {
  public static void main(String[] args) {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    Points mine = new Points(world.Rank(), world.Size());

    double[] centres = mine.firstCentres();
    world.Bcast(centres, 0, centres.length, MPI.DOUBLE, 0);
    for (int step = 0; step < Points.STEPS; step++) {
      double[] tally = mine.tally(centres);
      double[] total = new double[tally.length];
      world.Allreduce(tally, 0, total, 0, tally.length, MPI.DOUBLE, MPI.SUM);
      centres = Points.centres(total);
    }

    if (world.Rank() == 0) {
      Points.print(centres);
    }
    MPI.Finalize();
  }
}
