package mpi.internal.objects;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The primitive arrays of a block that is being read. Those of booleans are not among them.
 *
 * <p>Their elements follow the block's head, so they can be filled straight from the transport.
 * They are in native byte order, as swapping costs several times as much as copying, and each array
 * starts at a multiple of eight bytes. The head ends in a list: for each array the position in the
 * stream where its elements are missing and the code of their type, and then the number of arrays.
 */
final class Bulk {
  static final int ENTRY_BYTES = 5;

  private final Object[] arrays;
  private final int[] lengths;
  private final Source head;
  private final int blockStart;

  /** The array that is being filled, and how far. */
  private int current;

  private int filled;

  /** The arrays that the reader has taken. */
  private int taken;

  /**
   * Cuts the list off a head that was {@linkplain Block#enter entered}.
   *
   * @param room the most bytes that the elements can have, which limits what damage can allocate
   */
  Bulk(Source head, int room) {
    this.head = head;
    blockStart = head.position - Block.HEADER_BYTES;
    int count = head.cutInt();
    Source.require(count >= 0 && count <= head.available() / ENTRY_BYTES);
    head.limit -= count * ENTRY_BYTES;
    arrays = new Object[count];
    lengths = new int[count];
    long bytes = 0;
    int earlier = head.position;
    for (int i = 0; i < count; i++) {
      int gap = gap(i);
      Source.require(gap > earlier && gap - earlier >= Integer.BYTES && gap <= head.limit);
      lengths[i] = head.view.getInt(gap - Integer.BYTES);
      Source.require(lengths[i] >= 0);
      bytes += padded((long) lengths[i] * Primitives.width(code(i)));
      earlier = gap;
    }
    Source.require(bytes <= room);
  }

  static long padded(long bytes) {
    return bytes + Long.BYTES - 1 & -Long.BYTES;
  }

  private int gap(int array) {
    return blockStart + head.view.getInt(head.limit + array * ENTRY_BYTES);
  }

  private char code(int array) {
    return (char) head.bytes[head.limit + array * ENTRY_BYTES + Integer.BYTES];
  }

  /** Makes and fills arrays from the next bytes, which are a multiple of eight. */
  void fill(ByteBuffer bytes, int from) {
    Stretch source = new Stretch(bytes.order(ByteOrder.nativeOrder()), from);
    for (; current < arrays.length; current++, filled = 0) {
      char code = code(current);
      int length = lengths[current];
      Object array = arrays[current];
      if (array == null) {
        array = Stretch.newArray(code, length);
        arrays[current] = array;
      }
      filled += source.get(code, array, filled, length - filled);
      if (filled < length) {
        return;
      }
    }
  }

  boolean isFull() {
    return current == arrays.length;
  }

  /** The array whose length is next in the stream. */
  Object take(char code) {
    head.take(Integer.BYTES);
    Source.require(taken < arrays.length && gap(taken) == head.position && code(taken) == code);
    return arrays[taken++];
  }

  /** The objects in the plain stream protocol, which has the elements in place and big-endian. */
  Source plainStream() {
    int from = blockStart + Block.HEADER_BYTES;
    long length = head.limit - from;
    for (int i = 0; i < arrays.length; i++) {
      length += (long) lengths[i] * Primitives.width(code(i));
    }
    ByteBuffer plain = ByteBuffer.allocate((int) length);
    Stretch target = new Stretch(plain, 0);
    for (int i = 0; i < arrays.length; from = gap(i++)) {
      target.putBytes(head.bytes, from, gap(i) - from);
      target.put(code(i), arrays[i]);
    }
    target.putBytes(head.bytes, from, head.limit - from);
    return new Source(plain, 0, plain.capacity());
  }
}
