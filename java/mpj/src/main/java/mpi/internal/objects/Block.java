package mpi.internal.objects;

import java.util.zip.CRC32;

/**
 * The framing of a block. Its head is a byte of flags, the head's length, the objects, and what the
 * flags add. The elements of {@linkplain Bulk primitive arrays} follow the head.
 *
 * <p>But for those elements and the header, the objects are always in the Java Object Serialization
 * Stream Protocol. So {@link JavaIo} can read whatever {@link GraphWriter} wrote, and does so
 * whenever {@link GraphReader} might give another result.
 */
final class Block {
  static final int HEADER_BYTES = 5;

  /** Only java.io may read it. That trusts the lengths it reads, so the head ends in a checksum. */
  static final int FOR_JAVA_IO = 1;

  /** Some object occurs twice, so the reader must remember them all. */
  static final int REPEATS = 2;

  /** The objects are followed by a list of arrays. */
  static final int HAS_BULK = 4;

  /** A constructor may change an array before the reader finds that java.io must start anew. */
  static final int HAS_RECORDS = 8;

  /** See {@link Lone}. Such a block has no other flag. */
  static final int LONE = 16;

  private static final int FLAGS = 31;
  private static final int MARK = 0xe0;

  private Block() {}

  /** Begins a block, and returns its position. */
  static int open(Sink out) {
    return out.claim(HEADER_BYTES);
  }

  static void endHead(Sink out, int start, int flags) {
    boolean isSealed = (flags & FOR_JAVA_IO) != 0;
    out.bytes[start] = (byte) (MARK | flags);
    out.view.putInt(start + 1, out.size - start + (isSealed ? Integer.BYTES : 0));
    if (isSealed) {
      out.writeInt(checksum(out.bytes, start, out.size));
    }
  }

  static int flags(byte first) {
    Source.require((first & ~FLAGS) == (byte) MARK);
    return first & FLAGS;
  }

  /** Leaves only the objects and any list of arrays in the source, and returns the flags. */
  static int enter(Source in) {
    int start = in.take(HEADER_BYTES);
    int flags = flags(in.bytes[start]);
    int head = in.view.getInt(start + 1);
    Source.require(head >= HEADER_BYTES && head <= in.limit - start);
    in.limit = start + head;
    if ((flags & FOR_JAVA_IO) != 0) {
      Source.require(in.cutInt() == checksum(in.bytes, start, in.limit));
    }
    return flags;
  }

  private static int checksum(byte[] bytes, int from, int to) {
    CRC32 crc = new CRC32();
    crc.update(bytes, from, to - from);
    return (int) crc.getValue();
  }
}
