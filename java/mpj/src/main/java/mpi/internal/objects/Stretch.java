package mpi.internal.objects;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import mpi.internal.Native;

/** Copies primitive arrays to or from consecutive bytes of a buffer, in the buffer's order. */
final class Stretch {
  /** Before Java 17 a view of a byte array copies one element at a time, which JNI beats. */
  private static final int NATIVE_COPY_LENGTH = Jvm.VERSION < 17 ? 32 : Integer.MAX_VALUE;

  private final ByteBuffer bytes;
  private final int start;
  private int at;

  Stretch(ByteBuffer bytes, int start) {
    this.bytes = bytes;
    this.start = start;
    at = start;
  }

  static Object newArray(char code, int length) {
    switch (code) {
      case 'D':
        return new double[length];
      case 'I':
        return new int[length];
      case 'J':
        return new long[length];
      case 'F':
        return new float[length];
      case 'S':
        return new short[length];
      case 'C':
        return new char[length];
      default:
        Source.require(code == 'B');
        return new byte[length];
    }
  }

  /** Writes zeros up to a multiple of eight bytes. */
  void pad() {
    while ((at - start) % Long.BYTES != 0) {
      bytes.put(at++, (byte) 0);
    }
  }

  void putBytes(byte[] from, int offset, int length) {
    System.arraycopy(from, offset, bytes.array(), at, length);
    at += length;
  }

  void put(char code, Object array) {
    int length = Array.getLength(array);
    bytes.position(at);
    if (suitsNativeCopy(length)) {
      Native.pack(array, nativeType(code), 0, length, null, bytes.array(), at);
    } else if (code == 'D') {
      bytes.asDoubleBuffer().put((double[]) array);
    } else if (code == 'I') {
      bytes.asIntBuffer().put((int[]) array);
    } else if (code == 'J') {
      bytes.asLongBuffer().put((long[]) array);
    } else if (code == 'F') {
      bytes.asFloatBuffer().put((float[]) array);
    } else if (code == 'S') {
      bytes.asShortBuffer().put((short[]) array);
    } else if (code == 'C') {
      bytes.asCharBuffer().put((char[]) array);
    } else {
      bytes.put((byte[]) array);
    }
    at += length * Primitives.width(code);
  }

  /** Copies as many of the wanted elements as there are, passes any padding, and counts them. */
  int get(char code, Object array, int offset, int wanted) {
    int shift = Integer.numberOfTrailingZeros(Primitives.width(code));
    int length = Math.min(wanted, bytes.limit() - at >> shift);
    bytes.position(at);
    if (suitsNativeCopy(length)) {
      Native.unpack(array, nativeType(code), offset, length, null, bytes.array(), at);
    } else if (code == 'D') {
      bytes.asDoubleBuffer().get((double[]) array, offset, length);
    } else if (code == 'I') {
      bytes.asIntBuffer().get((int[]) array, offset, length);
    } else if (code == 'J') {
      bytes.asLongBuffer().get((long[]) array, offset, length);
    } else if (code == 'F') {
      bytes.asFloatBuffer().get((float[]) array, offset, length);
    } else if (code == 'S') {
      bytes.asShortBuffer().get((short[]) array, offset, length);
    } else if (code == 'C') {
      bytes.asCharBuffer().get((char[]) array, offset, length);
    } else {
      bytes.get((byte[]) array, offset, length);
    }
    at += (int) Bulk.padded(length << shift);
    return length;
  }

  private boolean suitsNativeCopy(int length) {
    return length > NATIVE_COPY_LENGTH
        && bytes.hasArray()
        && bytes.order() == ByteOrder.nativeOrder();
  }

  static int nativeType(char code) {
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
      case 'C':
        return Native.CHAR;
      default:
        return Native.BYTE;
    }
  }
}
