package mpi.internal;

/** Argument checks that many calls share. Each throws {@link Failure}. */
public final class Check {
  private Check() {}

  /** Returns the argument, which must not be null. */
  public static <T> T notNull(T value, String name) {
    if (value == null) {
      throw new Failure(name + " is null");
    }
    return value;
  }

  /** Returns the argument, which must be 0 or more. */
  public static int notNegative(int value, String name) {
    if (value < 0) {
      throw new Failure(name + " is " + value + ", but cannot be negative");
    }
    return value;
  }

  /** Returns an entry of an array argument, which must be 0 or more. */
  public static int notNegative(int[] values, int index, String name) {
    return values[index] >= 0
        ? values[index]
        : notNegative(values[index], name + "[" + index + "]");
  }

  /** Returns the argument, which must be one of {@code size} ranks. */
  public static int rank(int rank, int size, String name) {
    if (rank < 0 || rank >= size) {
      String valid = size == 0 ? "there are no ranks" : "the ranks are 0 to " + (size - 1);
      throw new Failure(name + " is " + rank + ", but " + valid);
    }
    return rank;
  }

  /** Requires an array argument to have an entry for each of {@code needed} things. */
  public static void entries(Object array, String name, int needed, String things) {
    int length = java.lang.reflect.Array.getLength(notNull(array, name));
    if (length < needed) {
      throw new Failure(
          name
              + " has length "
              + length
              + ", but needs an entry for each of the "
              + needed
              + " "
              + things);
    }
  }
}
