package mpi.internal;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** A {@code java.nio} buffer as elements of one type, indexed from 0 up to its capacity. */
final class NioElements implements Elements {
  private final int type;

  /** A private view, so that the user's position and limit never move. */
  private final Buffer view;

  /** The buffer must be of {@code type}, or else a {@link ByteBuffer}. */
  NioElements(Buffer buffer, int type) {
    this.type = type;
    this.view =
        buffer instanceof ByteBuffer ? view((ByteBuffer) buffer, type) : duplicate(buffer, type);
    view.clear();
  }

  /** The type of a buffer's own elements. */
  static int typeOf(Buffer buffer) {
    if (buffer instanceof ByteBuffer) {
      return Native.BYTE;
    } else if (buffer instanceof DoubleBuffer) {
      return Native.DOUBLE;
    } else if (buffer instanceof IntBuffer) {
      return Native.INT;
    } else if (buffer instanceof LongBuffer) {
      return Native.LONG;
    } else if (buffer instanceof FloatBuffer) {
      return Native.FLOAT;
    }
    return buffer instanceof ShortBuffer ? Native.SHORT : Native.CHAR;
  }

  static boolean hasNativeOrder(Buffer buffer) {
    return order(buffer) == ByteOrder.nativeOrder();
  }

  @Override
  public void read(int index, Object array, int at, int length) {
    view.position(index);
    switch (type) {
      case Native.CHAR:
        ((CharBuffer) view).get((char[]) array, at, length);
        break;
      case Native.SHORT:
        ((ShortBuffer) view).get((short[]) array, at, length);
        break;
      case Native.INT:
        ((IntBuffer) view).get((int[]) array, at, length);
        break;
      case Native.LONG:
        ((LongBuffer) view).get((long[]) array, at, length);
        break;
      case Native.FLOAT:
        ((FloatBuffer) view).get((float[]) array, at, length);
        break;
      case Native.DOUBLE:
        ((DoubleBuffer) view).get((double[]) array, at, length);
        break;
      case Native.BOOLEAN:
        for (int i = 0; i < length; i++) {
          ((boolean[]) array)[at + i] = ((ByteBuffer) view).get() != 0;
        }
        break;
      default:
        ((ByteBuffer) view).get((byte[]) array, at, length);
    }
  }

  @Override
  public void write(int index, Object array, int at, int length) {
    view.position(index);
    switch (type) {
      case Native.CHAR:
        ((CharBuffer) view).put((char[]) array, at, length);
        break;
      case Native.SHORT:
        ((ShortBuffer) view).put((short[]) array, at, length);
        break;
      case Native.INT:
        ((IntBuffer) view).put((int[]) array, at, length);
        break;
      case Native.LONG:
        ((LongBuffer) view).put((long[]) array, at, length);
        break;
      case Native.FLOAT:
        ((FloatBuffer) view).put((float[]) array, at, length);
        break;
      case Native.DOUBLE:
        ((DoubleBuffer) view).put((double[]) array, at, length);
        break;
      case Native.BOOLEAN:
        for (int i = 0; i < length; i++) {
          ((ByteBuffer) view).put((byte) (((boolean[]) array)[at + i] ? 1 : 0));
        }
        break;
      default:
        ((ByteBuffer) view).put((byte[]) array, at, length);
    }
  }

  private static ByteOrder order(Buffer buffer) {
    switch (typeOf(buffer)) {
      case Native.CHAR:
        return ((CharBuffer) buffer).order();
      case Native.SHORT:
        return ((ShortBuffer) buffer).order();
      case Native.INT:
        return ((IntBuffer) buffer).order();
      case Native.LONG:
        return ((LongBuffer) buffer).order();
      case Native.FLOAT:
        return ((FloatBuffer) buffer).order();
      case Native.DOUBLE:
        return ((DoubleBuffer) buffer).order();
      default:
        return ((ByteBuffer) buffer).order();
    }
  }

  private static Buffer view(ByteBuffer buffer, int type) {
    ByteBuffer bytes = buffer.duplicate().order(buffer.order());
    bytes.clear();
    switch (type) {
      case Native.CHAR:
        return bytes.asCharBuffer();
      case Native.SHORT:
        return bytes.asShortBuffer();
      case Native.INT:
        return bytes.asIntBuffer();
      case Native.LONG:
        return bytes.asLongBuffer();
      case Native.FLOAT:
        return bytes.asFloatBuffer();
      case Native.DOUBLE:
        return bytes.asDoubleBuffer();
      default:
        return bytes;
    }
  }

  private static Buffer duplicate(Buffer buffer, int type) {
    switch (type) {
      case Native.CHAR:
        return ((CharBuffer) buffer).duplicate();
      case Native.SHORT:
        return ((ShortBuffer) buffer).duplicate();
      case Native.INT:
        return ((IntBuffer) buffer).duplicate();
      case Native.LONG:
        return ((LongBuffer) buffer).duplicate();
      case Native.FLOAT:
        return ((FloatBuffer) buffer).duplicate();
      default:
        return ((DoubleBuffer) buffer).duplicate();
    }
  }
}
