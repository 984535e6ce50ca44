package mpi.internal.objects;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import mpi.internal.Native;

/**
 * The primitive fields between two reference fields of a class: what can be written or read without
 * turning to another object.
 *
 * <p>It starts with native calls, which are ready at once. When it has been used enough to pay for
 * them, it changes to method handles, which the JIT compiles to plain loads and stores.
 */
final class Segment {
  static final int USES_BEFORE_HANDLES = 10_000;

  /** The reference field before the primitives. Null in the first segment. */
  final Field previous;

  /** The reference field after the primitives. Null in the last segment. */
  final Field following;

  final Field[] fields;
  final char[] codes;
  final int[] offsets;
  final int width;

  /** Not so if a field is volatile: another thread may rightly change that at any time. */
  private final boolean identifies;

  private final int lastOffset;

  // Unsynchronized: a lost count does no harm, and a method handle is immutable.
  private int writes;
  private int reads;
  private MethodHandle writer;
  private MethodHandle reader;

  Segment(Field previous, List<Field> primitives, Field following) {
    this.previous = previous;
    this.following = following;
    fields = primitives.toArray(new Field[0]);
    codes = new char[fields.length];
    offsets = new int[fields.length];
    int end = 0;
    int modifiers = 0;
    for (int i = 0; i < fields.length; i++) {
      codes[i] = Primitives.code(fields[i].getType());
      offsets[i] = end;
      end += Primitives.width(codes[i]);
      modifiers |= fields[i].getModifiers();
    }
    width = end;
    lastOffset = fields.length == 0 ? 0 : offsets[fields.length - 1];
    identifies = width > 0 && !Modifier.isVolatile(modifiers);
  }

  /** Writes the primitives, and returns the value of the following reference. */
  Object write(Object owner, Sink out) throws Throwable {
    if (width == 0 && following == null) {
      return null;
    }
    int start = out.claim(width);
    byte[] bytes = out.bytes;
    MethodHandle handle = writer;
    return handle != null
        ? (Object) handle.invokeExact(owner, bytes, start)
        : fieldByField(true, owner, bytes, start, null);
  }

  /**
   * A hash for {@link Handles}, of the first and the last field as they were just written. A load
   * that spans several fresh stores would have to wait for them.
   */
  int hash(byte[] bytes, int start) throws Throwable {
    if (!identifies) {
      return Handles.NO_HASH;
    }
    long first = bitsAt(fields.length == 1 ? width : offsets[1], bytes, start);
    long last = bitsAt(width - lastOffset, bytes, start + lastOffset);
    long hash = (last ^ last >>> 32) * 0x9e3779b97f4a7c15L + (first ^ first >>> 32);
    return (int) (hash * 0x9e3779b97f4a7c15L >>> 32) | 1;
  }

  private long bitsAt(int size, byte[] bytes, int at) throws Throwable {
    return writer == null ? Primitives.getBits(size, bytes, at) : WideBytes.get(size, 0, bytes, at);
  }

  /** Stores the value of the previous reference, and reads the primitives. */
  void read(Object owner, Object previousValue, Source in) throws Throwable {
    int start = in.take(width);
    MethodHandle handle = reader;
    if (handle != null) {
      handle.invokeExact(owner, in.bytes, start, previousValue);
    } else {
      fieldByField(false, owner, in.bytes, start, previousValue);
    }
  }

  /** Both directions make one method, too long for the JIT to copy into the hot ones above. */
  private Object fieldByField(
      boolean write, Object owner, byte[] bytes, int start, Object previousValue)
      throws ReflectiveOperationException {
    if (write && ++writes == USES_BEFORE_HANDLES) {
      writer = SegmentHandles.writer(this);
    } else if (!write && ++reads == USES_BEFORE_HANDLES) {
      reader = SegmentHandles.reader(this);
    }
    for (int i = 0; i < fields.length; i++) {
      int size = Primitives.width(codes[i]);
      if (write) {
        long bits = Native.primitiveField(fields[i], codes[i], owner);
        Primitives.putBits(size, bits, bytes, start + offsets[i]);
      } else {
        long bits = Primitives.getBits(size, bytes, start + offsets[i]);
        Native.setPrimitiveField(fields[i], codes[i], owner, bits);
      }
    }
    if (!write && previous != null) {
      Native.setReferenceField(previous, owner, previous.getType().cast(previousValue));
    }
    return write && following != null ? Native.referenceField(following, owner) : null;
  }

  /** Reads the primitives into the start of an array, and returns their number. */
  int readBoxed(Object[] values, Source in) {
    int start = in.take(width);
    for (int i = 0; i < fields.length; i++) {
      values[i] = Primitives.get(codes[i], in.view, start + offsets[i]);
    }
    return fields.length;
  }
}
