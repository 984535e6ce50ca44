package mpi.tests.suite.classic;

import java.util.Arrays;
import java.util.Random;
import mpi.MPI;
import mpi.tests.suite.Check;
import mpi.tests.suite.Checks;
import mpi.tests.suite.Expect;

/** Sums whose rounding depends on the order of the terms. */
public final class FloatingPoint extends Checks {
  /** Starts the line by which a driver compares runs. */
  public static final String DIGEST = "digest ";

  private static final int[] LENGTHS = {1, 7, 300, 5_000, 40_000};

  @Check
  public void reductionsGiveTheSameBitsOnEveryRankAndEveryTime() throws InterruptedException {
    int digest = 0;
    for (int length : LENGTHS) {
      double[] terms = terms(rank, length);
      Object[] first = reduce(terms);
      // Changes which rank's terms arrive first.
      Thread.sleep(new Random().nextInt(3));
      Expect.equal(first, reduce(terms), "a second time");
      int[] hashes = {Arrays.hashCode((double[]) first[0]), Arrays.hashCode((float[]) first[1])};
      int[] atRoot = hashes.clone();
      world.Bcast(atRoot, 0, 2, MPI.INT, 0);
      Expect.equal(atRoot, hashes, "the bits at rank 0");
      digest = 31 * digest + Arrays.deepHashCode(first);
    }
    System.out.println(DIGEST + rank + " " + digest);
  }

  @Check
  public void sumsAreAccurate() {
    double[] sums = new double[300];
    world.Allreduce(terms(rank, 300), 0, sums, 0, 300, MPI.DOUBLE, MPI.SUM);
    for (int r = 0; r < size; r++) {
      double[] terms = terms(r, 300);
      Arrays.setAll(sums, i -> sums[i] - terms[i]);
    }
    Expect.that(Arrays.stream(sums).allMatch(error -> Math.abs(error) < 1e-9), "small errors");
  }

  @Check
  public void maxAndMinAgreeOnAllRanksAboutNanAndSignedZero() {
    double[] values = {
      rank == 0 ? Double.NaN : rank, rank == last ? Double.NaN : rank, rank % 2 == 0 ? 0.0 : -0.0
    };
    double[] results = new double[6];
    world.Allreduce(values, 0, results, 0, 3, MPI.DOUBLE, MPI.MAX);
    world.Allreduce(values, 0, results, 3, 3, MPI.DOUBLE, MPI.MIN);
    double[] atRoot = results.clone();
    world.Bcast(atRoot, 0, 6, MPI.DOUBLE, 0);
    Expect.equal(atRoot, results);
  }

  private Object[] reduce(double[] terms) {
    int length = terms.length;
    float[] factors = new float[length];
    for (int i = 0; i < length; i++) {
      factors[i] = (float) (1 + terms[i] % 0.5);
    }
    Object[] results = {
      new double[length],
      new float[length],
      new double[length],
      new double[length],
      new double[length]
    };
    world.Allreduce(terms, 0, results[0], 0, length, MPI.DOUBLE, MPI.SUM);
    world.Allreduce(factors, 0, results[1], 0, length, MPI.FLOAT, MPI.PROD);
    world.Reduce(terms, 0, results[2], 0, length, MPI.DOUBLE, MPI.SUM, last);
    world.Scan(terms, 0, results[3], 0, length, MPI.DOUBLE, MPI.SUM);
    world.Reduce_scatter(
        terms, 0, results[4], 0, repeated(length / size, size), MPI.DOUBLE, MPI.SUM);
    return results;
  }

  private static double[] terms(int rank, int length) {
    Random random = new Random(rank);
    double[] terms = new double[length];
    Arrays.setAll(terms, i -> Math.scalb(random.nextDouble() - 0.5, random.nextInt(24) - 12));
    return terms;
  }
}
