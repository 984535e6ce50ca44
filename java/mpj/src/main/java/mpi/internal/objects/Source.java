package mpi.internal.objects;

import java.io.InputStream;
import java.nio.ByteBuffer;

/** Reads a range of an array of bytes. Numbers are big-endian. */
final class Source extends InputStream {
  /** The bytes are not what the encoder writes. */
  static final class Damaged extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  final byte[] bytes;
  final ByteBuffer view;
  int position;
  int limit;

  Source(byte[] bytes, int position, int length) {
    this.bytes = bytes;
    this.view = ByteBuffer.wrap(bytes);
    this.position = position;
    this.limit = position + length;
  }

  static void require(boolean condition) {
    if (!condition) {
      throw new Damaged();
    }
  }

  /** Moves past this many bytes and returns their position. */
  int take(int length) {
    int start = position;
    if (length < 0 || length > limit - start) {
      throw new Damaged();
    }
    position = start + length;
    return start;
  }

  byte readByte() {
    return bytes[take(1)];
  }

  int readLength() {
    int at = take(2);
    return (bytes[at] & 0xff) << 8 | (bytes[at + 1] & 0xff);
  }

  int readInt() {
    return (int) Primitives.getBits(Integer.BYTES, bytes, take(Integer.BYTES));
  }

  void expect(int value) {
    require(readByte() == value);
  }

  @Override
  public int available() {
    return limit - position;
  }

  @Override
  public int read() {
    return position < limit ? bytes[position++] & 0xff : -1;
  }

  @Override
  public int read(byte[] into, int offset, int wanted) {
    int length = Math.min(wanted, available());
    System.arraycopy(bytes, take(length), into, offset, length);
    return length == 0 && wanted > 0 ? -1 : length;
  }
}
