package mpjbuf;

/**
 * Holds what {@code Comm.Pack} writes and {@code Comm.Unpack} reads. It travels whole as {@code
 * MPI.PACKED}, whatever offset and count the call gives, and grows as needed.
 */
public class Buffer {
  /** The bytes that each {@code Pack} call adds to its data. */
  public static final int SECTION_OVERHEAD = 8;

  /** A multiple that programs may round sizes up to. Nothing here needs it. */
  public static final int ALIGNMENT_UNIT = 8;

  private final int offset;
  private final int capacity;
  private RawBuffer raw;
  private byte[] bytes = new byte[0];
  private int size;

  /** Creates an empty buffer. The capacity is no limit. */
  public Buffer(int capacity) {
    this(BufferFactory.create(capacity), 0, capacity);
  }

  /** Creates an empty buffer. The arguments are only remembered: the capacity is no limit. */
  public Buffer(RawBuffer buffer, int offset, int capacity) {
    this.raw = buffer;
    this.offset = offset;
    this.capacity = capacity;
  }

  /** The offset given to the constructor. */
  public int offset() {
    return offset;
  }

  /** The capacity given to the constructor. */
  public int getCapacity() {
    return capacity;
  }

  /** The raw buffer given to the constructor, for {@link BufferFactory#destroy}. */
  public RawBuffer getStaticBuffer() {
    return raw;
  }

  /** Replaces what {@link #getStaticBuffer} returns. */
  public void setStaticBuffer(RawBuffer buffer) {
    raw = buffer;
  }

  /** The number of packed bytes. */
  public int getSize() {
    return size;
  }

  /** Sets the number of packed bytes, which must lie within {@link #getDynamicBuffer}. */
  public void setSize(int size) {
    if (size < 0 || size > bytes.length) {
      throw new IllegalArgumentException(
          "size is " + size + ", but the buffer has " + bytes.length + " bytes");
    }
    this.size = size;
  }

  /** The array whose first {@link #getSize} bytes are the packed data. */
  public byte[] getDynamicBuffer() {
    return bytes;
  }

  /** Makes the whole of this array the packed data. Null empties the buffer. */
  public void setDynamicBuffer(byte[] data) {
    bytes = data == null ? new byte[0] : data;
    size = bytes.length;
  }

  /** Does nothing: a buffer can be read at any time. */
  public void commit() throws BufferException {}

  /** Empties the buffer. */
  public void clear() throws BufferException {
    size = 0;
  }

  /** Empties the buffer and lets go of its memory. */
  public void free() {
    setDynamicBuffer(null);
  }
}
