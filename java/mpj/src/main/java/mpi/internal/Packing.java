package mpi.internal;

import java.nio.ByteBuffer;
import java.util.Arrays;
import mpi.internal.objects.ObjectCodec;
import mpjbuf.Buffer;

/**
 * {@code Pack} and {@code Unpack}.
 *
 * <p>In a {@code byte[]}, primitives follow each other with nothing between them, so they can be
 * unpacked in other portions than they were packed in. In a {@link Buffer}, and for objects, each
 * call writes a section: a mark with the type, the number of elements, and the data. Objects' data
 * starts with its length.
 */
public final class Packing {
  private static final int HEADER = 8;
  private static final int MARK = 0x4D504A00;

  private Packing() {}

  /** The most bytes that packing takes, leaving out the data of objects. */
  public static int size(int count, Shape shape) {
    long elements =
        (long) Check.notNegative(count, "incount") * Check.notNull(shape, "datatype").size;
    return fit(HEADER + (long) fit(elements) * BaseType.width(shape.type));
  }

  /** Packs into a {@code byte[]} or a {@link Buffer}, and returns the next position. */
  public static int pack(
      Object inbuf, int offset, int count, Shape shape, Object outbuf, int position) {
    int plain = Shape.plainLength(shape, inbuf, offset, count, 1);
    int plainEnd = plainEnd(plain, shape, outbuf, position);
    if (plainEnd >= 0) {
      Native.pack(inbuf, shape.type, offset, plain, null, (byte[]) outbuf, position);
      return plainEnd;
    }
    Slice slice = Slice.of(Role.PACK, inbuf, offset, count, shape, 1);
    checkPosition(Check.notNull(outbuf, "outbuf"), position);
    int length = slice.length(0);
    if (slice.isObjects()) {
      ObjectCodec codec = ObjectCodec.acquire();
      try {
        int size = slice.encode(0, codec);
        byte[] bytes = makeRoom(outbuf, position, HEADER + 4L + size);
        ByteBuffer.wrap(bytes, position, HEADER + 4 + size)
            .putInt(MARK | Native.OBJECT)
            .putInt(length)
            .putInt(size)
            .put(codec.bytes(), 0, size);
        return position + HEADER + 4 + size;
      } finally {
        codec.release();
      }
    }
    int header = outbuf instanceof byte[] ? 0 : HEADER;
    long size = header + (long) length * BaseType.width(shape.type);
    byte[] bytes = makeRoom(outbuf, position, size);
    if (header > 0) {
      ByteBuffer.wrap(bytes).putInt(position, MARK | shape.type).putInt(position + 4, length);
    }
    Slice from = slice.reachable();
    Native.pack(
        from.data, from.type, from.offset(0), length, from.shape.layout, bytes, position + header);
    return position + (int) size;
  }

  /** Unpacks from a {@code byte[]} or a {@link Buffer}, and returns the next position. */
  public static int unpack(
      Object inbuf, int position, Object outbuf, int offset, int count, Shape shape) {
    int plain = Shape.plainLength(shape, outbuf, offset, count, 1);
    int plainEnd = plainEnd(plain, shape, inbuf, position);
    if (plainEnd >= 0) {
      Native.unpack(outbuf, shape.type, offset, plain, null, (byte[]) inbuf, position);
      return plainEnd;
    }
    Slice slice = Slice.of(Role.UNPACK, outbuf, offset, count, shape, 1);
    int end = checkPosition(Check.notNull(inbuf, "inbuf"), position);
    byte[] bytes = inbuf instanceof byte[] ? (byte[]) inbuf : ((Buffer) inbuf).getDynamicBuffer();
    boolean raw = bytes == inbuf || firstSectionType(bytes, end) == BaseType.NONE;
    int length = slice.length(0);
    int at = position;
    if (!raw || slice.isObjects()) {
      at = skip(at, HEADER, end);
      length = sectionLength(ByteBuffer.wrap(bytes), position, slice);
    }
    if (slice.isObjects()) {
      int start = skip(at, 4, end);
      int size = ByteBuffer.wrap(bytes).getInt(at);
      int next = skip(start, size & 0xFFFFFFFFL, end);
      ObjectCodec codec = ObjectCodec.acquire();
      try {
        slice.decode(0, codec.source(bytes, start, size), length, Slice.UNKNOWN_SENDER);
      } finally {
        codec.release();
      }
      return next;
    }
    int next = skip(at, (long) length * BaseType.width(shape.type), end);
    Slice into = slice.reachable();
    Native.unpack(into.data, into.type, into.offset(0), length, into.shape.layout, bytes, at);
    slice.writeBack(into);
    return next;
  }

  /** Where a plain array's elements end in a {@code byte[]} that has room for them, or else -1. */
  private static int plainEnd(int length, Shape shape, Object packed, int position) {
    if ((length | position) < 0 || !(packed instanceof byte[])) {
      return -1;
    }
    long end = position + (long) length * BaseType.width(shape.type);
    return end <= ((byte[]) packed).length ? (int) end : -1;
  }

  /**
   * What sending a buffer sends. One section of primitives goes as a plain message of its type, as
   * in MPJ Express, so that it can be received into an array too.
   */
  static Slice message(Buffer buffer, Role role) {
    byte[] bytes = buffer.getDynamicBuffer();
    int type = firstSectionType(bytes, buffer.getSize());
    int length = isPrimitive(type) ? ByteBuffer.wrap(bytes).getInt(4) : 0;
    if (length == 0 || HEADER + (long) length * BaseType.width(type) != buffer.getSize()) {
      return Slice.of(role, bytes, 0, buffer.getSize(), Shape.consecutive(Native.PACKED, 1), 1);
    }
    Slice plain = Slice.scratch(BaseType.arrayClass(type), Shape.consecutive(type, 1), length);
    Native.unpack(plain.data, type, 0, length, null, bytes, HEADER);
    return plain;
  }

  /** The reverse of {@link #message}: a plain message of this type becomes one section. */
  static void fill(Buffer buffer, byte[] message, int size, int type) {
    boolean plain = isPrimitive(type) && size > 0;
    ByteBuffer bytes = ByteBuffer.allocate(plain ? fit((long) HEADER + size) : size);
    if (plain) {
      bytes.putInt(MARK | type).putInt(size / BaseType.width(type));
    }
    buffer.setDynamicBuffer(bytes.put(message, 0, size).array());
  }

  private static boolean isPrimitive(int type) {
    return type >= Native.BYTE && type <= Native.DOUBLE;
  }

  /** {@link BaseType#NONE} if there is no section, as when the sender packed into a byte[]. */
  private static int firstSectionType(byte[] bytes, int size) {
    return size < HEADER ? BaseType.NONE : sectionType(ByteBuffer.wrap(bytes), 0);
  }

  private static int sectionType(ByteBuffer bytes, int position) {
    int type = bytes.getInt(position) ^ MARK;
    boolean valid = type >= Native.BYTE && type <= Native.OBJECT && bytes.getInt(position + 4) >= 0;
    return valid ? type : BaseType.NONE;
  }

  /** Broadcasts all that a buffer holds, whose size only the root knows. */
  static void broadcast(Communicator comm, Buffer buffer, int root) {
    int[] size = {buffer.getSize()};
    Collectives.broadcast(comm, 0, size, 0, 1, Shape.consecutive(Native.INT, 1), root);
    if (comm.rank != root) {
      buffer.setDynamicBuffer(new byte[size[0]]);
    }
    Collectives.broadcast(
        comm, 0, buffer.getDynamicBuffer(), 0, size[0], Shape.consecutive(Native.PACKED, 1), root);
  }

  private static int sectionLength(ByteBuffer bytes, int position, Slice slice) {
    int type = sectionType(bytes, position);
    int length = bytes.getInt(position + 4);
    if (type == BaseType.NONE) {
      throw new Failure(
          "no packed "
              + BaseType.name(slice.shape.type)
              + " data starts at position "
              + position
              + ". Unpack in the order of the Pack calls, from the same kind of buffer, and pass"
              + " the position that the last Unpack returned");
    }
    if (type != slice.shape.type || length > slice.length(0)) {
      throw new Failure(
          "position "
              + position
              + " has "
              + length
              + " elements of "
              + BaseType.name(type)
              + ", but the call asks for "
              + slice.length(0)
              + " of "
              + BaseType.name(slice.shape.type)
              + ". Unpack with the datatypes and counts of the Pack calls, in their order");
    }
    return length;
  }

  /** Returns how many bytes the buffer holds. */
  private static int checkPosition(Object packed, int position) {
    int end = packed instanceof byte[] ? ((byte[]) packed).length : ((Buffer) packed).getSize();
    if (Check.notNegative(position, "position") > end) {
      throw new Failure(
          "position is " + position + ", but the packed buffer holds " + end + " bytes");
    }
    return end;
  }

  private static int skip(int position, long size, int end) {
    if (size > end - position) {
      throw new Failure(
          "the call needs "
              + size
              + " bytes from position "
              + position
              + ", but inbuf holds only "
              + end
              + ". Unpack no more than was packed");
    }
    return position + (int) size;
  }

  private static byte[] makeRoom(Object outbuf, int position, long size) {
    int end = fit(position + size);
    if (outbuf instanceof byte[]) {
      byte[] bytes = (byte[]) outbuf;
      if (end > bytes.length) {
        throw new Failure(
            "the data needs "
                + size
                + " bytes from position "
                + position
                + ", but outbuf has only "
                + bytes.length
                + ". Make it at least "
                + end
                + " bytes long");
      }
      return bytes;
    }
    Buffer buffer = (Buffer) outbuf;
    byte[] bytes = buffer.getDynamicBuffer();
    if (end > bytes.length) {
      buffer.setDynamicBuffer(Arrays.copyOf(bytes, Math.max(end, 2 * bytes.length)));
    }
    buffer.setSize(end);
    return buffer.getDynamicBuffer();
  }

  private static int fit(long size) {
    if (size > Integer.MAX_VALUE) {
      throw new Failure(
          "packed data is limited to " + Integer.MAX_VALUE + " bytes. Send the array itself");
    }
    return (int) size;
  }
}
