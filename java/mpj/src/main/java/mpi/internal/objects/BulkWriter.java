package mpi.internal.objects;

import java.nio.ByteOrder;
import java.util.Arrays;

/** Collects the arrays of one block, and writes them as {@link Bulk} reads them. */
final class BulkWriter {
  /** The library fetches arrays itself if they have this many bytes on average, and in all. */
  private static final int LEAST_LENT_EACH = 6 << 10;

  private static final int LEAST_LENT = 16 << 10;

  private Object[] arrays = new Object[4];

  /** Of each array: where its elements are missing, their type's code, and their bytes. */
  private int[] list = new int[3 * arrays.length];

  private int count;

  /** The bytes that all elements will take. */
  private long bytes;

  /** Notes an array whose elements are missing at this position in the block. */
  void add(ClassLayout layout, Object array, int length, int gap) {
    if (count == arrays.length) {
      arrays = Arrays.copyOf(arrays, count * (count < 1 << 12 ? 8 : 2));
      list = Arrays.copyOf(list, 3 * arrays.length);
    }
    int size = Sink.limit((long) length * layout.width);
    list[3 * count] = gap;
    list[3 * count + 1] = layout.code;
    list[3 * count + 2] = size;
    arrays[count++] = array;
    bytes += Bulk.padded(size);
  }

  void writeList(Sink out) {
    int at = out.claim((long) count * Bulk.ENTRY_BYTES);
    for (int i = 0; i < count; i++, at += Bulk.ENTRY_BYTES) {
      out.view.putInt(at, list[3 * i]);
      out.bytes[at + Integer.BYTES] = (byte) list[3 * i + 1];
    }
    out.writeInt(count);
  }

  void writeElements(Sink out, int blockStart) {
    pad(out, out.size - blockStart);
    if (out.mayLend && bytes >= Math.max(LEAST_LENT, (long) count * LEAST_LENT_EACH)) {
      Parts parts = out.parts(count);
      for (int i = 0; i < count; i++) {
        parts.lend((char) list[3 * i + 1], arrays[i], list[3 * i + 2]);
        pad(out, list[3 * i + 2]);
      }
      return;
    }
    int at = out.claim(bytes);
    Stretch target = new Stretch(out.view.duplicate().order(ByteOrder.nativeOrder()), at);
    for (int i = 0; i < count; i++) {
      target.put((char) list[3 * i + 1], arrays[i]);
      target.pad();
    }
  }

  private static void pad(Sink out, long length) {
    for (long end = length; end % Long.BYTES != 0; end++) {
      out.write(0);
    }
  }
}
