package mpi.tests.objects;

import java.io.Serializable;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** Makes the records of random graphs, on the JDKs that have records. */
@SuppressWarnings("serial")
public final class RandomRecords implements BiFunction<Random, Supplier<Object>, Object> {
  private record Empty() implements Serializable {}

  private record Point(long y, String label, int x, boolean shown) implements Serializable {}

  private record Pair(Object second, double weight, Object first) implements Serializable {}

  /** Shows whether the canonical constructor ran, and how often. */
  private record Counting(int copies, char letter) implements Serializable {
    private static final long serialVersionUID = 9;

    Counting {
      copies++;
    }
  }

  /** Shows how much of an array had been read when the constructor ran. */
  private record Snapshot(Object content) implements Serializable {
    Snapshot {
      if (content instanceof Object[] array) {
        content = array.clone();
      }
    }
  }

  /** Shows whether the constructor got an array that it had changed before. */
  private record Raised(int[] values) implements Serializable {
    Raised {
      values[0]++;
    }
  }

  @Override
  public Object apply(Random random, Supplier<Object> any) {
    Point point = new Point(random.nextLong(), "p", random.nextInt(), random.nextBoolean());
    return switch (random.nextInt(7)) {
      case 0 -> new Empty();
      case 1 -> point;
      case 2 -> new Pair(any.get(), random.nextDouble(), any.get());
      case 3 -> new Counting(random.nextInt(), 'c');
      case 4 -> new Snapshot(any.get());
      case 5 -> new Raised(random.ints(1 + random.nextInt(40)).toArray());
      default -> new HashSet<>(Set.of(point));
    };
  }
}
