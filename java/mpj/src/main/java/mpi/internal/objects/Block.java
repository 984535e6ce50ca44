package mpi.internal.objects;

import java.util.Arrays;
import java.util.zip.CRC32;

/**
 * The framing of a block: one byte that says who wrote it, the objects, and a trailer.
 *
 * <p>The objects are always in the Java Object Serialization Stream Protocol, without its header.
 * So {@link JavaIo} can read whatever {@link GraphWriter} wrote, and does so whenever {@link
 * GraphReader} might give another result. The one departure is the byte order of arrays: see {@link
 * PrimitiveArrays}.
 */
final class Block {
  /** Written by {@link GraphWriter}. The trailer lists the arrays that are in native byte order. */
  static final byte DIRECT = (byte) 0xd1;

  /** As {@link #DIRECT}, but the result depends on the order in which java.io does its steps. */
  static final byte DIRECT_FOR_JAVA_IO = (byte) 0xd2;

  /** Written by {@link JavaIo}. It has no such trailer. */
  static final byte JAVA_IO = (byte) 0xd3;

  /** As {@link #DIRECT}, and no object occurs twice, so the reader need not remember any. */
  static final byte DIRECT_TREE = (byte) 0xd4;

  private Block() {}

  /** Whether {@link GraphReader} can read a block that starts with this byte. */
  static boolean isDirect(byte kind) {
    return kind == DIRECT || kind == DIRECT_TREE;
  }

  /** Adds the checksum that ends a block meant for java.io, which trusts the lengths it reads. */
  static void seal(Sink out, int start) {
    out.writeInt(checksum(out.bytes, start, out.size));
  }

  /** The objects of a block, in the plain stream protocol. The block is not changed. */
  static Source plainStream(byte[] bytes, int position, int length) {
    Source in = new Source(bytes, position, length);
    byte kind = in.readByte();
    if (!isDirect(kind)) {
      Source.require((kind == JAVA_IO || kind == DIRECT_FOR_JAVA_IO) && in.available() >= 4);
      in.limit -= 4;
      Source.require(in.view.getInt(in.limit) == checksum(bytes, position, in.limit));
    }
    if (kind == JAVA_IO) {
      return in;
    }
    Source copy = new Source(Arrays.copyOfRange(bytes, position, in.limit), 1, in.available());
    PrimitiveArrays.restoreByteOrder(copy);
    return copy;
  }

  private static int checksum(byte[] bytes, int from, int to) {
    CRC32 crc = new CRC32();
    crc.update(bytes, from, to - from);
    return (int) crc.getValue();
  }
}
