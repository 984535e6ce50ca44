package pi;

import mpi.Intracomm;
import mpi.MPI;

/** Integrates 4 / (1 + x * x) from 0 to 1, which gives pi. */
public final class Pi {
  private Pi() {}

  /** Each rank sums some of the slices, and all get the total. */
  static double integrate(Intracomm world, int slices) {
    double[] sum = {0};
    for (long slice = world.Rank(); slice < slices; slice += world.Size()) {
      double x = (slice + 0.5) / slices;
      sum[0] += 4 / (1 + x * x) / slices;
    }
    double[] total = {0};
    world.Allreduce(sum, 0, total, 0, 1, MPI.DOUBLE, MPI.SUM);
    return total[0];
  }

  /** Takes the number of slices. */
  public static void main(String[] args) {
    String[] arguments = MPI.Init(args);
    int slices = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 1_000_000;
    double pi = integrate(MPI.COMM_WORLD, slices);
    if (MPI.COMM_WORLD.Rank() == 0) {
      System.out.println("pi is about " + (float) pi + " on " + MPI.COMM_WORLD.Size() + " ranks");
    }
    MPI.Finalize();
  }
}
