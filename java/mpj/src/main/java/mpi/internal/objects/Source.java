package mpi.internal.objects;

import java.io.InputStream;
import java.nio.ByteBuffer;

/** Reads a block in an array of bytes. Numbers are big-endian. */
public final class Source extends InputStream {
  /** The bytes are not what the encoder writes. */
  static final class Damaged extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  final byte[] bytes;
  final ByteBuffer view;
  int position;
  int limit;

  int flags;

  /** Null if the block has none, or was not entered. */
  Bulk bulk;

  private final int start;
  private final int end;

  /** The bytes may go on after the block. */
  Source(ByteBuffer view, int position, int length) {
    this.bytes = view.array();
    this.view = view;
    this.position = position;
    this.limit = position + length;
    start = position;
    end = limit;
  }

  /** Moves to the objects of a block whose elements will be given to its {@link #bulk}. */
  void enterHead(int room) {
    flags = Block.enter(this);
    bulk = new Bulk(this, room);
  }

  /** Moves to the objects, with all arrays made. */
  void enter() {
    if (bulk == null) {
      flags = Block.enter(this);
      if ((flags & Block.HAS_BULK) != 0) {
        makeArrays();
      }
    }
    require(bulk == null || bulk.isFull());
  }

  private void makeArrays() {
    long head = Bulk.padded(view.getInt(start + 1));
    require(head <= end - start);
    int elements = start + (int) head;
    bulk = new Bulk(this, end - elements);
    bulk.fill(view.duplicate(), elements);
  }

  /** The objects of a block that was entered, for java.io. */
  Source plainStream() {
    if (bulk == null) {
      position = start + Block.HEADER_BYTES;
      return this;
    }
    if ((flags & (Block.HAS_RECORDS | Block.FOR_JAVA_IO)) == Block.HAS_RECORDS) {
      position = start;
      limit = end;
      bulk = null;
      enter();
    }
    return bulk.plainStream();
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
    return view.getInt(take(Integer.BYTES));
  }

  /** Reads the last int, and ends the source before it. */
  int cutInt() {
    require(available() >= Integer.BYTES);
    limit -= Integer.BYTES;
    return view.getInt(limit);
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
