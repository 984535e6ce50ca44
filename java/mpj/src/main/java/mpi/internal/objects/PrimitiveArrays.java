package mpi.internal.objects;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import mpi.internal.Native;

/**
 * The primitive arrays of one block.
 *
 * <p>The stream protocol is big-endian, and swapping bytes costs several times as much as copying
 * them. So elements are written in native order, and the block's trailer lists where they are: a
 * position and a width for each array, and then the number of arrays.
 */
final class PrimitiveArrays {
  private static final int ENTRY_BYTES = 8;
  private static final ByteOrder ORDER = ByteOrder.nativeOrder();

  /** Before Java 17 a view of a byte array copies one element at a time, which JNI beats. */
  private static final int NATIVE_COPY_LENGTH = Jvm.VERSION < 17 ? 32 : Integer.MAX_VALUE;

  private int[] entries = new int[16];
  private int used;

  /** A hash for {@link Handles}, from both ends of the commonest arrays. */
  static int hash(Object value) {
    if (value instanceof double[] && ((double[]) value).length > 0) {
      double[] row = (double[]) value;
      return 31 * Double.hashCode(row[0]) + Double.hashCode(row[row.length - 1]);
    }
    if (value instanceof int[] && ((int[]) value).length > 0) {
      int[] row = (int[]) value;
      return 31 * row[0] + row[row.length - 1];
    }
    return Handles.NO_HASH;
  }

  /** Writes an array's length and elements. */
  void write(char code, Object array, Sink out, int blockStart) {
    int length = Array.getLength(array);
    int width = Primitives.width(code);
    out.writeInt(length);
    int at = out.claim((long) length * width);
    if (width > 1) {
      if (used == entries.length) {
        entries = Arrays.copyOf(entries, 2 * used);
      }
      entries[used++] = at - blockStart;
      entries[used++] = width;
    }
    if (code == 'B') {
      System.arraycopy(array, 0, out.bytes, at, length);
    } else if (code == 'Z') {
      for (boolean value : (boolean[]) array) {
        Primitives.putBoolean(out.view, at++, value);
      }
    } else if (length > NATIVE_COPY_LENGTH) {
      Native.pack(array, nativeType(code), 0, length, null, out.bytes, at);
    } else {
      put(code, array, ByteBuffer.wrap(out.bytes, at, length * width).order(ORDER));
    }
  }

  private static void put(char code, Object array, ByteBuffer bytes) {
    switch (code) {
      case 'D':
        bytes.asDoubleBuffer().put((double[]) array);
        break;
      case 'I':
        bytes.asIntBuffer().put((int[]) array);
        break;
      case 'J':
        bytes.asLongBuffer().put((long[]) array);
        break;
      case 'F':
        bytes.asFloatBuffer().put((float[]) array);
        break;
      case 'S':
        bytes.asShortBuffer().put((short[]) array);
        break;
      default:
        bytes.asCharBuffer().put((char[]) array);
    }
  }

  static Object read(ClassLayout layout, Source in) {
    char code = layout.code;
    int length = in.readInt();
    int width = Primitives.width(code);
    Source.require(length >= 0 && length <= in.available() / width);
    int at = in.take(length * width);
    if (code == 'B') {
      return Arrays.copyOfRange(in.bytes, at, at + length);
    }
    if (code == 'Z') {
      boolean[] values = new boolean[length];
      for (int i = 0; i < length; i++) {
        values[i] = Primitives.getBoolean(in.view, at + i);
      }
      return values;
    }
    // Reflection is slower, which shows on the rows of a matrix.
    Object array =
        code == 'D'
            ? new double[length]
            : Array.newInstance(layout.type.getComponentType(), length);
    if (length > NATIVE_COPY_LENGTH) {
      Native.unpack(array, nativeType(code), 0, length, null, in.bytes, at);
    } else {
      get(code, array, ByteBuffer.wrap(in.bytes, at, length * width).order(ORDER));
    }
    return array;
  }

  private static void get(char code, Object array, ByteBuffer bytes) {
    switch (code) {
      case 'D':
        bytes.asDoubleBuffer().get((double[]) array);
        break;
      case 'I':
        bytes.asIntBuffer().get((int[]) array);
        break;
      case 'J':
        bytes.asLongBuffer().get((long[]) array);
        break;
      case 'F':
        bytes.asFloatBuffer().get((float[]) array);
        break;
      case 'S':
        bytes.asShortBuffer().get((short[]) array);
        break;
      default:
        bytes.asCharBuffer().get((char[]) array);
    }
  }

  private static int nativeType(char code) {
    switch (code) {
      case 'D':
        return Native.DOUBLE;
      case 'I':
        return Native.INT;
      case 'J':
        return Native.LONG;
      case 'F':
        return Native.FLOAT;
      case 'S':
        return Native.SHORT;
      default:
        return Native.CHAR;
    }
  }

  void writeTrailer(Sink out) {
    for (int i = 0; i < used; i++) {
      out.writeInt(entries[i]);
    }
    out.writeInt(used / 2);
  }

  /** Ends the source where the trailer starts, and returns the number of arrays listed there. */
  static int cutTrailer(Source in) {
    Source.require(in.available() >= 4);
    in.limit -= 4;
    int arrays = in.view.getInt(in.limit);
    Source.require(arrays >= 0 && arrays <= in.available() / ENTRY_BYTES);
    in.limit -= arrays * ENTRY_BYTES;
    return arrays;
  }

  /** Cuts the trailer off a block that starts at position 0, and makes its arrays big-endian. */
  static void restoreByteOrder(Source block) {
    int arrays = cutTrailer(block);
    ByteBuffer big = block.view;
    ByteBuffer written = big.duplicate().order(ORDER);
    int at = 0;
    for (int entry = block.limit; arrays > 0; arrays--, entry += ENTRY_BYTES) {
      int start = big.getInt(entry);
      int width = big.getInt(entry + 4);
      Source.require(start >= at + 4 && start <= block.limit);
      long end = start + (long) big.getInt(start - 4) * width;
      Source.require(end >= start && end <= block.limit);
      for (at = start; at < end; at += width) {
        if (width == 8) {
          big.putLong(at, written.getLong(at));
        } else if (width == 4) {
          big.putInt(at, written.getInt(at));
        } else {
          Source.require(width == 2);
          big.putShort(at, written.getShort(at));
        }
      }
    }
  }
}
