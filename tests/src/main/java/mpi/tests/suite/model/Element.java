package mpi.tests.suite.model;

import java.lang.reflect.Array;
import java.util.Random;
import mpi.Datatype;
import mpi.MPI;

/** The nine kinds of array element, with test data for each. */
public enum Element {
  BYTE(byte.class, 1, MPI.BYTE),
  CHAR(char.class, 2, MPI.CHAR),
  SHORT(short.class, 2, MPI.SHORT),
  BOOLEAN(boolean.class, 1, MPI.BOOLEAN),
  INT(int.class, 4, MPI.INT),
  LONG(long.class, 8, MPI.LONG),
  FLOAT(float.class, 4, MPI.FLOAT),
  DOUBLE(double.class, 8, MPI.DOUBLE),
  OBJECT(String.class, 64, MPI.OBJECT);

  /** Data repeats after a prime, so a chunk that lands in another chunk's place shows. */
  private static final int PERIOD = 2039;

  public final Class<?> javaType;

  /** For objects, roughly the size when serialized. */
  public final int bytes;

  public final Datatype datatype;
  private Object pool;

  Element(Class<?> javaType, int bytes, Datatype datatype) {
    this.javaType = javaType;
    this.bytes = bytes;
    this.datatype = datatype;
  }

  public Object newArray(int length) {
    return Array.newInstance(javaType, length);
  }

  /** An array that depends only on the arguments. */
  public Object data(long seed, int length) {
    Object source = pool();
    Object array = newArray(length);
    int start = (int) Math.floorMod(seed, (long) PERIOD);
    for (int done = 0; done < length; start = 0) {
      int step = Math.min(length - done, PERIOD - start);
      System.arraycopy(source, start, array, done, step);
      done += step;
    }
    return array;
  }

  public Object copy(Object array) {
    Object copy = newArray(Array.getLength(array));
    System.arraycopy(array, 0, copy, 0, Array.getLength(array));
    return copy;
  }

  boolean isFloating() {
    return this == FLOAT || this == DOUBLE;
  }

  long get(Object array, int index) {
    switch (this) {
      case BYTE:
        return ((byte[]) array)[index];
      case CHAR:
        return ((char[]) array)[index];
      case SHORT:
        return ((short[]) array)[index];
      case BOOLEAN:
        return ((boolean[]) array)[index] ? 1 : 0;
      case INT:
        return ((int[]) array)[index];
      case LONG:
        return ((long[]) array)[index];
      case FLOAT:
        return (long) ((float[]) array)[index];
      default:
        return (long) ((double[]) array)[index];
    }
  }

  void set(Object array, int index, long value) {
    switch (this) {
      case BYTE:
        ((byte[]) array)[index] = (byte) value;
        break;
      case CHAR:
        ((char[]) array)[index] = (char) value;
        break;
      case SHORT:
        ((short[]) array)[index] = (short) value;
        break;
      case BOOLEAN:
        ((boolean[]) array)[index] = (value & 1) != 0;
        break;
      case INT:
        ((int[]) array)[index] = (int) value;
        break;
      case LONG:
        ((long[]) array)[index] = value;
        break;
      case FLOAT:
        ((float[]) array)[index] = (float) value;
        break;
      case DOUBLE:
        ((double[]) array)[index] = (double) value;
        break;
      default:
        ((Object[]) array)[index] = "an object of about 64 bytes, numbered " + value;
    }
  }

  private synchronized Object pool() {
    if (pool == null) {
      pool = newArray(PERIOD);
      Random random = new Random(ordinal());
      for (int i = 0; i < PERIOD; i++) {
        set(pool, i, random.nextLong());
      }
    }
    return pool;
  }
}
