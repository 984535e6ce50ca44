package mpi.internal;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.util.List;
import mpi.internal.objects.ObjectCodec;
import mpi.internal.objects.Source;

/**
 * A call's buffer, offset, count and datatype, checked and resolved into what {@link Native} takes.
 * It is one block of elements, or one block for each rank.
 */
final class Slice {
  /** For objects that were packed, or that are a partial result of several ranks. */
  static final int UNKNOWN_SENDER = -1;

  final Role role;
  final Shape shape;

  /** An array or a direct buffer; null if the slice {@link #isStaged}. */
  Object data;

  /** The shape's type, with {@link Native#DIRECT} if it applies. */
  int type;

  int blocks = 1;

  /** Whether the count reached past the buffer's end, and was cut down to what fits. */
  boolean clamped;

  private final Object buf;
  private Elements elements;
  private int capacity;

  /** Where the user's element 0 lies in {@link #data}. */
  private int origin;

  private int offset;
  private int length;

  /** From the start of one block to that of the next, if they are alike. */
  private int span;

  /** The {@link #blockTable}, if the blocks differ. */
  private int[] table;

  private Slice(Role role, Object buf, Shape shape) {
    this.role = role;
    this.buf = buf;
    this.shape = Check.notNull(shape, role.datatype);
    this.type = shape.type;
    if (isObjects() && buf instanceof Object[]
        || buf != null && buf.getClass() == BaseType.arrayClass(type)) {
      useArray(buf);
    } else {
      resolve();
    }
  }

  /** {@code blocks} blocks of {@code count} items each, one after the other. */
  static Slice of(Role role, Object buf, int offset, int count, Shape shape, int blocks) {
    Slice slice = new Slice(role, buf, shape);
    Check.notNegative(offset, role.offset);
    Check.notNegative(count, role.count);
    int items = role.upToCount && buf != null ? slice.clamp(offset, count) : count;
    long total = (long) items * blocks;
    if (!slice.holds(offset, total)) {
      String each = blocks == 1 ? "" : " for each of " + blocks + " ranks";
      throw slice.outOfBounds(
          offset, total, role.offset + " " + offset + " and " + role.count + " " + count + each);
    }
    slice.blocks = blocks;
    slice.length = items * shape.size;
    slice.offset = slice.length == 0 ? 0 : offset;
    slice.span = slice.length == 0 ? 0 : items * shape.extent();
    return slice;
  }

  /**
   * One block of {@code counts[i]} items at {@code offset + displs[i]}; with no displs, in a row.
   */
  static Slice of(
      Role role, Object buf, int offset, int[] counts, int[] displs, Shape shape, int blocks) {
    Slice slice = new Slice(role, buf, shape);
    String countsName = displs == null ? "recvcounts" : role.counts;
    Check.notNegative(offset, role.offset);
    Check.entries(counts, countsName, blocks, "ranks");
    slice.blocks = blocks;
    int[] table = new int[3 * blocks];
    slice.table = table;
    long next = offset;
    for (int i = 0; i < blocks; i++) {
      int count = counts[i];
      if (count < 0) {
        Check.notNegative(count, countsName + "[" + i + "]");
      }
      long start = displs == null ? next : (long) offset + displs[i];
      if (count > 0 && !slice.holds(start, count)) {
        String place = displs == null ? "the counts before it" : "displs[" + i + "] = " + displs[i];
        throw slice.outOfBounds(
            start,
            count,
            role.offset
                + " "
                + offset
                + ", "
                + countsName
                + "["
                + i
                + "] = "
                + count
                + " and "
                + place);
      }
      int length = count * shape.size;
      table[3 * i] = slice.origin + (length == 0 ? 0 : (int) start);
      table[3 * i + 1] = length;
      table[3 * i + 2] = length;
      next = start + (long) count * shape.extent();
    }
    return slice;
  }

  /** A new array of this class that holds {@code items} in the shape's own layout. */
  static Slice scratch(Class<?> arrayClass, Shape shape, int items) {
    int offset = Math.max(0, -shape.first);
    long span = offset + (items - 1L) * shape.extent() + Math.max(shape.end, shape.extent());
    Object array =
        Array.newInstance(
            arrayClass.getComponentType(), (int) Math.min(Math.max(span, 0), Integer.MAX_VALUE));
    return of(Role.RESULT, array, offset, items, shape, 1);
  }

  /** Tells whether this is a buffer of {@link Native#OBJECT} that is neither array nor list. */
  static boolean isBareObject(Object buf, Shape shape) {
    return shape != null
        && shape.type == Native.OBJECT
        && buf != null
        && !buf.getClass().isArray()
        && !(buf instanceof List);
  }

  /** Tells whether this is an mpjbuf.Buffer, which has its own length and so is no slice. */
  static boolean isPackedBuffer(Object buf, Shape shape) {
    return shape != null && shape.type == Native.PACKED && buf instanceof mpjbuf.Buffer;
  }

  boolean isObjects() {
    return type == Native.OBJECT;
  }

  /** Whether the user passed an array, rather than a list or a single object. */
  boolean isArray() {
    return data == buf;
  }

  /** Whether the elements have to be copied through an array. */
  boolean isStaged() {
    return elements != null;
  }

  /** Whether each block has a count of its own. */
  boolean isVarying() {
    return table != null;
  }

  /** Where a block starts in {@link #data}. */
  int offset(int block) {
    if (table != null) {
      return table[3 * block];
    }
    return origin + offset + block * span;
  }

  /** The elements in a block. */
  int length(int block) {
    return table == null ? length : table[3 * block + 1];
  }

  /** The blocks as {@link Native#collective} takes them. */
  int[] blockTable() {
    if (!isObjects()) {
      return table;
    }
    int[] counted = new int[3 * blocks];
    for (int i = 0; i < blocks; i++) {
      counted[3 * i + 2] = length(i);
    }
    return counted;
  }

  /** This slice if the native library can reach it, and otherwise a gapless copy in an array. */
  Slice reachable() {
    if (!isStaged()) {
      return this;
    }
    long total = 0;
    int[] lengths = new int[blocks];
    for (int i = 0; i < blocks; i++) {
      lengths[i] = length(i);
      total += lengths[i];
    }
    if (total > Integer.MAX_VALUE) {
      throw Mistakes.tooMany("the counts", total);
    }
    Object array = newArray((int) total);
    Shape gapless = Shape.consecutive(shape.type, 1);
    Slice copy =
        table == null
            ? of(role, array, 0, length, gapless, blocks)
            : of(role, array, 0, lengths, null, gapless, blocks);
    for (int i = 0; i < blocks; i++) {
      copy(i, array, copy.offset(i), length(i), false);
    }
    return copy;
  }

  /** Stores what was received into the result of {@link #reachable}. */
  void writeBack(Slice reachable) {
    for (int i = 0; reachable != this && i < blocks; i++) {
      copy(i, reachable.data, reachable.offset(i), length(i), true);
    }
  }

  /** The class of a gapless array for these elements. */
  Class<?> arrayClass() {
    return buf instanceof Object[] ? buf.getClass() : BaseType.arrayClass(shape.type);
  }

  Object newArray(int size) {
    return Array.newInstance(arrayClass().getComponentType(), size);
  }

  /** A block's objects, in a new array. */
  Object[] objects(int block) {
    Object[] values = new Object[length(block)];
    copy(block, values, 0, values.length, false);
    return values;
  }

  /** Stores the first {@code count} elements of a gapless array in a block. */
  void store(int block, Object array, int count) {
    try {
      copy(block, array, 0, count, true);
    } catch (ArrayStoreException e) {
      throw Mistakes.doesNotFit(role, data, (Object[]) array, e);
    }
  }

  /** Appends a block's objects to the codec, and returns their length in bytes. */
  int encode(int block, ObjectCodec codec) {
    int count = length(block);
    if (shape.layout != null) {
      return codec.encode(
          objects(block), 0, count, "(the datatype's elements of " + role.buffer + ")", 0);
    }
    int start = offset(block);
    if (isStaged()) {
      return codec.encode(objects(block), 0, count, role.buffer, start);
    }
    return codec.encode((Object[]) data, start, count, role.buffer, isArray() ? start : -1);
  }

  /** Stores {@code count} encoded objects in a block. */
  void decode(int block, Source in, int count, int sender) {
    if (count == 0) {
      return;
    }
    if (shape.layout == null && !isStaged()) {
      ObjectCodec.decode(in, (Object[]) data, offset(block), count, sender);
    } else {
      Object[] values = (Object[]) newArray(count);
      ObjectCodec.decode(in, values, 0, count, sender);
      store(block, values, count);
    }
  }

  /** Adds to a failed receive why its count is not the one that the user passed. */
  Failure explain(Failure failure) {
    if (!clamped) {
      return failure;
    }
    return new Failure(
        failure.getMessage()
            + " ("
            + role.count
            + " reaches past the end of "
            + role.buffer
            + ", which has room for "
            + length
            + " elements from "
            + role.offset
            + ")",
        failure.getCause());
  }

  private void useArray(Object array) {
    data = array;
    capacity = Array.getLength(array);
  }

  private void resolve() {
    if (type == BaseType.NONE) {
      throw Mistakes.noElements(role);
    } else if (buf == null) {
      useArray(newArray(0));
    } else if (isObjects()) {
      resolveObjects();
    } else if (buf instanceof Buffer) {
      resolveNio((Buffer) buf);
    } else if (type == Native.PACKED && buf instanceof mpjbuf.Buffer) {
      throw Mistakes.packedOnly(role);
    } else {
      throw Mistakes.wrongType(role, buf, type);
    }
  }

  private void resolveObjects() {
    if (buf instanceof List) {
      elements = new ListElements((List<?>) buf, role.buffer);
      capacity = role.written ? Integer.MAX_VALUE : ((List<?>) buf).size();
    } else if (buf.getClass().isArray()) {
      throw Mistakes.wrongType(role, buf, type);
    } else if (role.written) {
      throw Mistakes.bareReceiver(role, buf);
    } else {
      useArray(new Object[] {buf});
    }
  }

  private void resolveNio(Buffer buffer) {
    int own = NioElements.typeOf(buffer);
    boolean sameType = BaseType.arrayClass(own) == BaseType.arrayClass(type);
    if (!sameType && own != Native.BYTE) {
      throw Mistakes.wrongType(role, buf, type);
    } else if (role.written && buffer.isReadOnly()) {
      throw Mistakes.readOnly(role, buf);
    }
    int width = BaseType.width(type);
    capacity = sameType ? buffer.capacity() : buffer.capacity() / width;
    if (sameType && buffer.hasArray()) {
      data = buffer.array();
      origin = buffer.arrayOffset();
    } else if (buffer.isDirect() && (width == 1 ? sameType : NioElements.hasNativeOrder(buffer))) {
      data = buffer;
      type |= Native.DIRECT;
    } else {
      elements = new NioElements(buffer, type);
    }
  }

  /** The most items, up to {@code count}, that fit from {@code start}. */
  private int clamp(int start, int count) {
    if (holds(start, count) || start > capacity || (long) start + shape.first < 0) {
      return count;
    }
    long spare = (long) capacity - start - shape.end;
    long fitting = spare < 0 ? 0 : shape.extent() == 0 ? count : spare / shape.extent() + 1;
    clamped = true;
    return (int) Math.min(fitting, Integer.MAX_VALUE / shape.size);
  }

  private boolean holds(long start, long items) {
    if (items == 0 || shape.size == 0) {
      return start <= capacity || buf == null;
    }
    return items <= Integer.MAX_VALUE
        && items * shape.size <= Integer.MAX_VALUE
        && start == (int) start
        && start + shape.first >= 0
        && end(start, items) <= capacity;
  }

  private long end(long start, long items) {
    return items == 0 ? start : start + (items - 1) * shape.extent() + shape.end;
  }

  private Failure outOfBounds(long start, long items, String asked) {
    if (items > Integer.MAX_VALUE) {
      return Mistakes.tooMany(asked, items);
    }
    long first = start + shape.first;
    long end = end(start, items);
    if (first >= 0 && end <= capacity) {
      return Mistakes.tooMany(asked, items * shape.size);
    }
    String each = shape.extent() == 1 ? "" : " (items of extent " + shape.extent() + ")";
    return Mistakes.outOfBounds(role, buf, capacity, asked + each, first, end);
  }

  /** Copies the first {@code count} elements of a block from or to a gapless array. */
  private void copy(int block, Object array, int position, int count, boolean store) {
    int[] layout = shape.layout;
    if (layout == null) {
      copyRun(offset(block), array, position, count, store);
      return;
    }
    int done = 0;
    for (int item = offset(block); done < count; item += layout[0]) {
      for (int run = 1; run < layout.length; run += 4) {
        for (int repeat = 0; repeat < layout[run + 3] && done < count; repeat++) {
          int size = Math.min(layout[run + 1], count - done);
          copyRun(
              item + layout[run] + repeat * layout[run + 2], array, position + done, size, store);
          done += size;
        }
      }
    }
  }

  private void copyRun(int index, Object array, int position, int count, boolean store) {
    if (count == 0) {
      return;
    }
    if (isStaged() && store) {
      elements.write(index, array, position, count);
    } else if (isStaged()) {
      elements.read(index, array, position, count);
    } else if (store) {
      copyArray(array, position, data, index, count);
    } else {
      copyArray(data, index, array, position, count);
    }
  }

  private void copyArray(Object from, int start, Object to, int position, int count) {
    if (isObjects()) {
      copyObjects((Object[]) from, start, (Object[]) to, position, count);
    } else {
      System.arraycopy(from, start, to, position, count);
    }
  }

  static void copyObjects(Object[] from, int start, Object[] to, int position, int count) {
    if (count == 1) {
      // Copying references calls into the collector, which takes longer than storing one.
      to[position] = from[start];
    } else {
      System.arraycopy(from, start, to, position, count);
    }
  }
}
