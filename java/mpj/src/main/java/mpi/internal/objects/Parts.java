package mpi.internal.objects;

import java.util.Arrays;
import mpi.internal.Native;

/**
 * The bytes of a sink with arrays of the user's in between, which are lent instead of copied. See
 * {@link Native#IN_PARTS}.
 */
final class Parts {
  private final Sink out;

  /** After the table's place. Null stands for the sink's array, which may yet be replaced. */
  private Object[] arrays;

  private int[] table;
  private int count;

  /** How many of the sink's bytes the parts cover. */
  private int covered;

  private int length;

  Parts(Sink out, int expected) {
    this.out = out;
    arrays = new Object[expected + 3];
    table = new int[3 * arrays.length];
  }

  /** Appends an array's elements, which have this many bytes. */
  void lend(char code, Object array, int bytes) {
    cover();
    add(array, Stretch.nativeType(code), 0, bytes);
  }

  int length() {
    return Sink.limit((long) length + out.size - covered);
  }

  /** Ends the adding. */
  Object[] finish() {
    cover();
    arrays[0] = Arrays.copyOf(table, 3 * count);
    for (int i = 1; i <= count; i++) {
      if (arrays[i] == null) {
        arrays[i] = out.bytes;
      }
    }
    return arrays;
  }

  private void cover() {
    add(null, Native.BYTE, covered, out.size - covered);
    covered = out.size;
  }

  private void add(Object array, int type, int offset, int bytes) {
    if (bytes == 0) {
      return;
    }
    if (count + 1 == arrays.length) {
      arrays = Arrays.copyOf(arrays, 2 * arrays.length);
      table = Arrays.copyOf(table, 3 * arrays.length);
    }
    length = Sink.limit((long) length + bytes);
    table[3 * count] = type;
    table[3 * count + 1] = offset;
    table[3 * count + 2] = length;
    arrays[++count] = array;
  }
}
