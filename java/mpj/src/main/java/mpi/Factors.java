package mpi;

import java.util.Arrays;
import java.util.SortedSet;
import java.util.TreeSet;

/** Writes a number as a product of factors that are as close to each other as they can be. */
final class Factors {
  private final SortedSet<Integer> divisors = new TreeSet<>();
  private final int[] trial;
  private int[] best;

  private Factors(int product, int count) {
    trial = new int[count];
    for (int divisor = 1; divisor <= product / divisor; divisor++) {
      if (product % divisor == 0) {
        divisors.add(divisor);
        divisors.add(product / divisor);
      }
    }
  }

  /** The {@code count} factors with the least gap from the first, the largest, to the last. */
  static int[] balanced(int product, int count) {
    Factors factors = new Factors(product, count);
    factors.search(0, product, product);
    return factors.best;
  }

  private void search(int place, int rest, int limit) {
    if (rest == 1) {
      Arrays.fill(trial, place, trial.length, 1);
      if (best == null || gap(trial) < gap(best)) {
        best = trial.clone();
      }
      return;
    }
    for (int factor : divisors) {
      if (factor > limit) {
        return;
      } else if (rest % factor == 0 && Math.pow(factor, trial.length - place) >= rest) {
        trial[place] = factor;
        search(place + 1, rest / factor, factor);
      }
    }
  }

  private static int gap(int[] factors) {
    return factors[0] - factors[factors.length - 1];
  }
}
