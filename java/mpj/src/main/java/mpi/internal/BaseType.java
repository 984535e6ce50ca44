package mpi.internal;

/** Facts about the element types that {@link Native} numbers. */
public final class BaseType {
  /** The type of a datatype that has no elements to give it one. */
  public static final int NONE = 0;

  private static final String[] NAMES = {
    "NULL", "BYTE", "CHAR", "SHORT", "BOOLEAN", "INT", "LONG", "FLOAT", "DOUBLE", "PACKED", "OBJECT"
  };
  private static final int[] WIDTHS = {0, 1, 2, 2, 1, 4, 8, 4, 8, 1, 0};
  private static final Class<?>[] ARRAYS = {
    null,
    byte[].class,
    char[].class,
    short[].class,
    boolean[].class,
    int[].class,
    long[].class,
    float[].class,
    double[].class,
    byte[].class,
    Object[].class
  };

  private BaseType() {}

  /** The type's name as programs write it. */
  public static String name(int type) {
    return "MPI.".concat(NAMES[type]);
  }

  /** The bytes in one element, or 0 if that is not fixed. */
  public static int width(int type) {
    return WIDTHS[type];
  }

  static Class<?> arrayClass(int type) {
    return ARRAYS[type];
  }

  /** The type whose elements an array of this class holds, or {@link #NONE}. */
  static int ofArray(Class<?> arrayClass) {
    for (int type = Native.BYTE; type <= Native.OBJECT; type++) {
      if (ARRAYS[type].isAssignableFrom(arrayClass)) {
        return type;
      }
    }
    return NONE;
  }
}
