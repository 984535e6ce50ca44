package mpi.internal.objects;

import java.io.OutputStream;
import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import mpi.internal.Failure;

/** A growing array of bytes that is reused from one message to the next. Numbers are big-endian. */
final class Sink extends OutputStream {
  private static final int MAX_LENGTH = Integer.MAX_VALUE - 8;
  private static final int FIRST_LENGTH = Arrival.LEAST_AT_ONCE;

  /** Between messages, the garbage collector may take a longer array than this. */
  private static final int KEPT_LENGTH = 1 << 20;

  byte[] bytes;
  ByteBuffer view;
  int size;

  /** Whether the bytes may be {@link #parts}, rather than all in the array. */
  boolean mayLend;

  /** Null while nothing is lent. */
  Parts parts;

  private byte[] small;
  private SoftReference<byte[]> large;

  Sink() {
    use(new byte[FIRST_LENGTH]);
  }

  /** Takes up the large array of an earlier message, if there still is one. */
  void open() {
    if (large != null) {
      byte[] kept = large.get();
      if (kept == null) {
        large = null;
      } else {
        use(kept);
      }
    }
  }

  /** Forgets the content, and loosens the hold on a large array. */
  void clear() {
    size = 0;
    mayLend = false;
    parts = null;
    if (bytes != small) {
      if (large == null || large.get() != bytes) {
        large = new SoftReference<>(bytes);
      }
      use(small);
    }
  }

  /** Appends room for this many bytes and returns its position. May replace the array. */
  int claim(int length) {
    int position = size;
    if (length > bytes.length - position) {
      grow((long) position + length);
    }
    size = position + length;
    return position;
  }

  int claim(long length) {
    return claim((int) Math.min(length, Integer.MAX_VALUE));
  }

  Parts parts(int expected) {
    if (parts == null) {
      parts = new Parts(this, expected);
    }
    return parts;
  }

  /** Returns a length that one call can take. */
  static int limit(long length) {
    if (length > MAX_LENGTH) {
      throw new Failure(
          "the objects take more than 2 GiB, which is the limit of one call. Send them in parts");
    }
    return (int) length;
  }

  void grow(long needed) {
    int length = (int) Math.min(MAX_LENGTH, Math.max(limit(needed) + 64L, 2L * bytes.length));
    byte[] longer;
    try {
      longer = new byte[length];
    } catch (OutOfMemoryError e) {
      throw new Failure(
          "the heap has no room for " + needed + " bytes of objects. Raise -Xmx, or send less", e);
    }
    System.arraycopy(bytes, 0, longer, 0, size);
    use(longer);
  }

  private void use(byte[] array) {
    bytes = array;
    view = ByteBuffer.wrap(array);
    if (array.length <= KEPT_LENGTH) {
      small = array;
    }
  }

  @Override
  public void write(int value) {
    int position = claim(1);
    bytes[position] = (byte) value;
  }

  @Override
  public void write(byte[] source, int offset, int length) {
    int position = claim(length);
    System.arraycopy(source, offset, bytes, position, length);
  }

  void writeInt(int value) {
    int position = claim(4);
    view.putInt(position, value);
  }
}
