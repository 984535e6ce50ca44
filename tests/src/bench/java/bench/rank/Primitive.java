package bench.rank;

import java.lang.reflect.Array;
import java.nio.DoubleBuffer;
import mpi.Datatype;
import mpi.MPI;

/** The primitive element types. */
enum Primitive {
  BYTE(byte.class, 1, MPI.BYTE),
  BOOLEAN(boolean.class, 1, MPI.BOOLEAN),
  CHAR(char.class, 2, MPI.CHAR),
  SHORT(short.class, 2, MPI.SHORT),
  INT(int.class, 4, MPI.INT),
  LONG(long.class, 8, MPI.LONG),
  FLOAT(float.class, 4, MPI.FLOAT),
  DOUBLE(double.class, 8, MPI.DOUBLE),
  INT2(int.class, 4, MPI.INT2);

  final Class<?> element;
  final int bytes;
  final Datatype datatype;

  Primitive(Class<?> element, int bytes, Datatype datatype) {
    this.element = element;
    this.bytes = bytes;
    this.datatype = datatype;
  }

  /** Writes a small value to every {@code step}th element of the first {@code length}. */
  static void write(Object buffer, int length, int step, int value) {
    if (buffer instanceof double[]) {
      double[] array = (double[]) buffer;
      for (int i = 0; i < length; i += step) {
        array[i] = value;
      }
    } else if (buffer instanceof byte[]) {
      byte[] array = (byte[]) buffer;
      for (int i = 0; i < length; i += step) {
        array[i] = (byte) value;
      }
    } else if (buffer instanceof int[]) {
      int[] array = (int[]) buffer;
      for (int i = 0; i < length; i += step) {
        array[i] = value;
      }
    } else {
      writeRarer(buffer, length, step, value);
    }
  }

  // Apart from write, which then stays small enough to be inlined.
  private static void writeRarer(Object buffer, int length, int step, int value) {
    if (buffer instanceof long[]) {
      long[] array = (long[]) buffer;
      for (int i = 0; i < length; i += step) {
        array[i] = value;
      }
    } else if (buffer instanceof float[]) {
      float[] array = (float[]) buffer;
      for (int i = 0; i < length; i += step) {
        array[i] = value;
      }
    } else if (buffer instanceof short[]) {
      short[] array = (short[]) buffer;
      for (int i = 0; i < length; i += step) {
        array[i] = (short) value;
      }
    } else if (buffer instanceof char[]) {
      char[] array = (char[]) buffer;
      for (int i = 0; i < length; i += step) {
        array[i] = (char) value;
      }
    } else if (buffer instanceof boolean[]) {
      boolean[] array = (boolean[]) buffer;
      for (int i = 0; i < length; i += step) {
        array[i] = value != 0;
      }
    } else {
      DoubleBuffer doubles = (DoubleBuffer) buffer;
      for (int i = 0; i < length; i += step) {
        doubles.put(i, value);
      }
    }
  }

  static long read(Object buffer, int index) {
    if (buffer instanceof DoubleBuffer) {
      return (long) ((DoubleBuffer) buffer).get(index);
    }
    if (buffer instanceof boolean[]) {
      return ((boolean[]) buffer)[index] ? 1 : 0;
    }
    return (long) Array.getDouble(buffer, index);
  }
}
