package examples;

import java.util.Arrays;
import mpi.Intracomm;
import mpi.MPI;

/** Finds the centres of clusters of points, with the calls that take and return objects. */
public class KMeans {
  public static void main(String[] args) {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    Points mine = new Points(world.Rank(), world.Size());

    double[] centres = world.bcastObject(mine.firstCentres(), 0);
    for (int step = 0; step < Points.STEPS; step++) {
      centres = Points.centres(world.allreduceObject(mine.tally(centres), KMeans::add));
    }

    if (world.Rank() == 0) {
      Points.print(centres);
    }
    MPI.Finalize();
  }

  private static double[] add(double[] a, double[] b) {
    double[] sum = new double[a.length];
    Arrays.setAll(sum, i -> a[i] + b[i]);
    return sum;
  }
}
