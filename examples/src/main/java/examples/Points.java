package examples;

import java.util.Arrays;
import java.util.Locale;
import java.util.SplittableRandom;

/** One rank's share of the points that the k-means examples cluster. There is no MPI in here. */
final class Points {
  static final int CLUSTERS = 6;
  static final int STEPS = 100;

  private static final int TOTAL = 600_000;

  /** The x and y of each point in turn. */
  private final double[] coordinates;

  /** Makes up points in blobs whose middles are (0, 0), (10, 10), (20, 0), (30, 10) and so on. */
  Points(int rank, int ranks) {
    int first = (int) ((long) TOTAL * rank / ranks);
    int end = (int) ((long) TOTAL * (rank + 1) / ranks);
    coordinates = new double[2 * (end - first)];
    for (int i = first; i < end; i++) {
      SplittableRandom random = new SplittableRandom(i);
      int blob = i % CLUSTERS;
      coordinates[2 * (i - first)] = 10 * blob + scatter(random);
      coordinates[2 * (i - first) + 1] = 10 * (blob % 2) + scatter(random);
    }
  }

  private static double scatter(SplittableRandom random) {
    return random.nextDouble(-2, 2) + random.nextDouble(-2, 2);
  }

  /** The x and y of a first guess at each centre. */
  double[] firstCentres() {
    return Arrays.copyOf(coordinates, 2 * CLUSTERS);
  }

  /** For each centre: the sum of x, the sum of y and the number of the points nearest to it. */
  double[] tally(double[] centres) {
    double[] tally = new double[3 * CLUSTERS];
    for (int i = 0; i < coordinates.length; i += 2) {
      int nearest = nearest(centres, coordinates[i], coordinates[i + 1]);
      tally[3 * nearest] += coordinates[i];
      tally[3 * nearest + 1] += coordinates[i + 1];
      tally[3 * nearest + 2]++;
    }
    return tally;
  }

  private static int nearest(double[] centres, double x, double y) {
    int nearest = 0;
    double least = Double.POSITIVE_INFINITY;
    for (int k = 0; k < CLUSTERS; k++) {
      double dx = centres[2 * k] - x;
      double dy = centres[2 * k + 1] - y;
      if (dx * dx + dy * dy < least) {
        least = dx * dx + dy * dy;
        nearest = k;
      }
    }
    return nearest;
  }

  /** The mean of each cluster in a tally. */
  static double[] centres(double[] tally) {
    double[] centres = new double[2 * CLUSTERS];
    for (int k = 0; k < CLUSTERS; k++) {
      centres[2 * k] = tally[3 * k] / tally[3 * k + 2];
      centres[2 * k + 1] = tally[3 * k + 1] / tally[3 * k + 2];
    }
    return centres;
  }

  static void print(double[] centres) {
    for (int k = 0; k < CLUSTERS; k++) {
      System.out.printf(Locale.ROOT, "Centre %6.2f %6.2f%n", centres[2 * k], centres[2 * k + 1]);
    }
  }
}
