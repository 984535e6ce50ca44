package mpi.internal.objects;

import java.nio.ByteBuffer;
import mpi.internal.Failure;
import mpi.internal.Native;

/**
 * Turns the objects of a message into self-contained blocks of bytes, and back, with the result
 * that java.io would give. Every method throws {@link Failure}. A codec belongs to one thread from
 * {@link #acquire} until {@link #release}.
 */
public final class ObjectCodec {
  private static final ThreadLocal<ObjectCodec> FIRST = new ThreadLocal<>();

  /** A failed direct try that wrote less than this costs little beside java.io. */
  private static final int CHEAP_TRY_BYTES = 512;

  private static final int MAX_BACKOFF = 32;

  /** Racy, as preparing twice does no harm. */
  private static boolean readerPrepared;

  private final Sink out = new Sink();
  private final Handles.Tables tables = new Handles.Tables();
  private boolean inUse;
  private ObjectCodec next;

  private ObjectCodec() {}

  /** An empty codec. A thread may hold several, as a serialization hook may call MPI. */
  public static ObjectCodec acquire() {
    ObjectCodec codec = FIRST.get();
    if (codec == null) {
      codec = new ObjectCodec();
      FIRST.set(codec);
    }
    while (codec.inUse) {
      if (codec.next == null) {
        codec.next = new ObjectCodec();
      }
      codec = codec.next;
    }
    codec.inUse = true;
    codec.out.open();
    return codec;
  }

  /** Gives the codec back. Neither it nor its array may be used afterwards. */
  public void release() {
    out.clear();
    inUse = false;
  }

  /** Drops the encoded blocks. */
  public void forget() {
    out.size = 0;
  }

  /** Lets the blocks refer to long arrays instead of copying them. See {@link #parts}. */
  public void allowLending() {
    out.mayLend = true;
  }

  /** The encoded blocks if any array was lent, as {@link Native#IN_PARTS} has them, or null. */
  public Object[] parts() {
    return out.parts == null ? null : out.parts.finish();
  }

  /** The encoded blocks, but for what was lent. Each {@link #encode} may replace the array. */
  public byte[] bytes() {
    return out.bytes;
  }

  /** How much of {@link #bytes} is in use. */
  public int used() {
    return out.size;
  }

  /** The total length of the encoded blocks. */
  public int size() {
    return out.parts == null ? out.size : out.parts.length();
  }

  /** The array of {@link #bytes}, grown to at least this length. Encoded blocks are kept. */
  public byte[] reserve(int length) {
    if (!readerPrepared) {
      readerPrepared = true;
      GraphReader.prepare();
    }
    if (length > out.bytes.length) {
      out.grow(length);
    }
    return out.bytes;
  }

  /**
   * Appends one block, and returns its length. Error messages call {@code values[offset]} {@code
   * bufferName[firstIndex]}, or just {@code bufferName} if the index is -1.
   */
  public int encode(Object[] values, int offset, int count, String bufferName, int firstIndex) {
    int start = out.size;
    int before = size();
    try {
      if (count > 0 && !writeDirectly(values, offset, count)) {
        out.size = start;
        JavaIo.write(out, values, offset, count, bufferName, firstIndex);
      }
      return size() - before;
    } catch (Throwable e) {
      throw Failures.ofSending(e, null, bufferName);
    }
  }

  /**
   * A class that needs java.io is remembered by its layout. When one is found late in a message,
   * the message's first class remembers that too, for longer each time that it happens in a row.
   */
  private boolean writeDirectly(Object[] values, int offset, int count) throws Throwable {
    Object first = values[offset];
    if (count == 1 && first instanceof String) {
      Lone.write((String) first, out);
      return true;
    }
    ClassLayout root =
        first == null || first instanceof String ? null : ClassLayout.of(first.getClass());
    if (root != null && root.kind == ClassLayout.UNSUPPORTED) {
      return false;
    }
    if (root != null && root.directTriesToSkip > 0) {
      root.directTriesToSkip--;
      return false;
    }
    if (count == 1 && root != null && root.isFlat() && Lone.write(root, first, out)) {
      return true;
    }
    int start = out.size;
    boolean written = new GraphWriter(out, tables, root).writeBlock(values, offset, count);
    if (root != null) {
      if (!written && out.size - start > CHEAP_TRY_BYTES) {
        root.directTriesToSkip = root.backoff;
        root.backoff = Math.min(2 * root.backoff + 1, MAX_BACKOFF);
      } else if (root.backoff != 0) {
        root.backoff = 0;
      }
    }
    return written;
  }

  /** A block that starts at this position, and has at most this length. */
  public Source source(byte[] bytes, int position, int length) {
    return new Source(bytes == out.bytes ? out.view : ByteBuffer.wrap(bytes), position, length);
  }

  /** Takes a block in pieces. That uses the array after the encoded blocks, and may replace it. */
  public Arrival arrival() {
    return new Arrival(out);
  }

  /** Stores all {@code count} objects of a block, or none. The sender is -1 if unknown. */
  public static void decode(Source in, Object[] into, int offset, int count, int senderRank) {
    if (count == 0) {
      return;
    }
    Object lone = null;
    Object[] values = null;
    try {
      in.enter();
      Source.require(count <= in.available());
      if (in.flags == Block.LONE && count == 1) {
        lone = Lone.read(in);
      }
      if (lone == null) {
        values = new Object[count];
        if ((in.flags & (Block.FOR_JAVA_IO | Block.LONE)) != 0 || !readDirectly(in, values)) {
          JavaIo.read(in.plainStream(), values);
        }
      }
    } catch (Throwable e) {
      throw Failures.ofReceiving(e, senderRank);
    }
    if (count == 1) {
      into[offset] = fitting(lone == null ? values[0] : lone, 0, into, senderRank);
      return;
    }
    for (int i = 0; i < count; i++) {
      fitting(values[i], i, into, senderRank);
    }
    System.arraycopy(values, 0, into, offset, count);
  }

  /** Whether all that an object refers to is immutable, and all of its state is serialized. */
  public static boolean holdsOnlyValues(Object value) {
    ClassLayout layout = ClassLayout.of(value.getClass());
    return value instanceof String
        || layout.kind == ClassLayout.BOX
        || layout.kind == ClassLayout.PRIMITIVE_ARRAY
        || layout.isFlat() && layout.fields.areAll;
  }

  private static Object fitting(Object value, int index, Object[] into, int senderRank) {
    Class<?> elementType = into.getClass().getComponentType();
    if (value != null && value.getClass() != elementType && !elementType.isInstance(value)) {
      throw Failures.ofMisfit(value, index, into, senderRank);
    }
    return value;
  }

  private static boolean readDirectly(Source in, Object[] values) throws Throwable {
    try {
      return new GraphReader(in).readBlock(values);
    } catch (StackOverflowError e) {
      return false; // A key's hashCode went deep, and JavaIo can offer it a deeper stack.
    }
  }
}
