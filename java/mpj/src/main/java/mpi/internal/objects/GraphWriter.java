package mpi.internal.objects;

import static java.io.ObjectStreamConstants.TC_NULL;
import static java.io.ObjectStreamConstants.TC_REFERENCE;
import static java.io.ObjectStreamConstants.baseWireHandle;

import java.lang.reflect.Array;

/**
 * Writes one block without java.io and without recursion. It runs no code of the user's, so giving
 * up half way has no effect.
 *
 * <p>A writer is made for each block: storing references into an old object is slow under G1.
 */
final class GraphWriter {
  /** In place of a value to write next. */
  private static final Object NOTHING = new Object();

  private static final int SHORT_STRING = 32;

  private final Sink out;
  private final int start;
  private final Handles handles;
  private int nextHandle = baseWireHandle;
  private Frame top;
  private BulkWriter bulk;
  private int flags;
  private boolean gaveUp;

  // Where a block has a cycle, java.io's order of steps decides what unfinished state a hashCode
  // or a record's constructor sees, and that order differs between JDKs.
  private boolean hasCycle;
  private boolean looksInsideObjects;

  /** java.io restores a sorted collection without calling compareTo. Other code cannot. */
  private boolean sortsUserObjects;

  // The two classes that were used last, with the handles of their descriptions.
  private ClassLayout latest;
  private int latestHandle;
  private ClassLayout earlier;
  private int earlierHandle;

  /** The layout of the block's first object, if the caller has already looked it up. */
  private final ClassLayout root;

  GraphWriter(Sink out, Handles.Tables tables, ClassLayout root) {
    this.root = root;
    this.out = out;
    this.start = out.size;
    this.handles = new Handles(tables);
  }

  /** Appends the block. Returns false, leaving a part of it, if the objects need java.io. */
  boolean writeBlock(Object[] values, int offset, int count) throws Throwable {
    Block.open(out);
    int next = offset;
    // One call of each step, and no recursion: the JIT then compiles this quickly.
    while (top != null || next < offset + count) {
      Object value = top == null ? values[next++] : advance(top);
      while (value != NOTHING) {
        value = write(value);
      }
      if (gaveUp) {
        return false;
      }
      if (top == null && next < offset + count) {
        next = writeRun(values, next, offset + count);
      }
    }
    handles.noteSize();
    if (sortsUserObjects || (hasCycle && looksInsideObjects)) {
      flags |= Block.FOR_JAVA_IO;
    }
    if (bulk == null) {
      Block.endHead(out, start, flags);
    } else {
      bulk.writeList(out);
      Block.endHead(out, start, flags | Block.HAS_BULK);
      bulk.writeElements(out, start);
    }
    return true;
  }

  /** Writes a value, or its beginning and a frame for the rest. Returns what to write next. */
  private Object write(Object value) throws Throwable {
    if (writeIfSimple(value)) {
      return NOTHING;
    }
    // The class and the first fields are written before the look-up, as their bytes are its hash.
    int mark = out.size;
    ClassLayout layout = writeClass(value.getClass());
    int data = out.size;
    Object reference = null;
    int hash;
    if (layout.fields != null) {
      Segment first = layout.fields.segments[0];
      reference = first.write(value, out);
      hash = first.hash(out.bytes, data);
    } else if (layout.kind == ClassLayout.BOX) {
      out.claim(layout.width);
      Primitives.put(layout.code, value, out.view, data);
      hash = Primitives.hash(value);
    } else {
      hash = Primitives.hashOfEnd(value, false);
    }
    int entry = handles.findOrAdd(value, hash, nextHandle);
    if (entry >= 0) {
      out.size = mark; // The class had been described before, so nothing is lost with it.
      int handle = handles.numbers[entry];
      hasCycle |= handle < 0;
      writeRepeated(Math.abs(handle));
      return NOTHING;
    }
    nextHandle++;
    if (layout.fields != null) {
      return writeFields(value, layout, reference);
    }
    if (layout.kind != ClassLayout.BOX) {
      writeOther(value, layout, handles.size - 1);
    }
    return NOTHING;
  }

  private boolean writeIfSimple(Object value) {
    if (value == null) {
      out.write(TC_NULL);
      return true;
    }
    if (!(value instanceof String)) {
      return false;
    }
    String text = (String) value;
    int hash = text.length() <= SHORT_STRING ? text.hashCode() : Handles.NO_HASH;
    if (isNew(text, hash)) {
      Strings.write(text, out);
    }
    return true;
  }

  /** Gives an object that has no references the next handle, or else writes the one that it has. */
  private boolean isNew(Object leaf, int hash) {
    int entry = handles.findOrAdd(leaf, hash, nextHandle);
    if (entry >= 0) {
      writeRepeated(handles.numbers[entry]);
      return false;
    }
    nextHandle++;
    return true;
  }

  /** Writes items in a tight loop for as long as they are like the last, and returns where. */
  private int writeRun(Object[] items, int from, int to) throws Throwable {
    if (latest != null && latest.isFlat()) {
      return writeFlatObjects(items, from, to);
    }
    return latest != null && latest.isBulk()
        ? writeArrays(items, from, to)
        : writeLeaves(items, from, to);
  }

  /** A run of nulls, strings and boxes of the latest class. */
  private int writeLeaves(Object[] items, int from, int to) {
    ClassLayout box = latest != null && latest.kind == ClassLayout.BOX ? latest : null;
    int next = from;
    for (; next < to; next++) {
      Object item = items[next];
      if (writeIfSimple(item)) {
        continue;
      }
      if (box == null || item.getClass() != box.type) {
        break;
      }
      if (isNew(item, Primitives.hash(item))) {
        int at = writeLatestClass(box.width);
        Primitives.put(box.code, item, out.view, at);
      }
    }
    return next;
  }

  /** A run of primitive arrays of the latest class. */
  private int writeArrays(Object[] items, int from, int to) {
    int next = from;
    for (; next < to; next++) {
      Object item = items[next];
      if (item == null || item.getClass() != latest.type) {
        break;
      }
      if (isNew(item, Primitives.hashOfEnd(item, false))) {
        writeBulk(latest, item, writeLatestClass(Integer.BYTES));
      }
    }
    return next;
  }

  /** A run of objects of the latest class, which is flat. */
  private int writeFlatObjects(Object[] items, int from, int to) throws Throwable {
    Class<?> type = latest.type;
    Segment[] segments = latest.fields.segments;
    Segment first = segments[0];
    int next = from;
    for (; next < to; next++) {
      Object item = items[next];
      if (item == null || item.getClass() != type) {
        break;
      }
      int mark = out.size;
      int data = writeLatestClass(0);
      Object text = first.write(item, out);
      int entry = handles.findOrAdd(item, first.hash(out.bytes, data), nextHandle);
      if (entry >= 0) {
        out.size = mark;
        writeRepeated(handles.numbers[entry]);
        continue;
      }
      nextHandle++;
      for (int i = 1; i < segments.length; i++) {
        writeIfSimple(text);
        text = segments[i].write(item, out);
      }
    }
    return next;
  }

  /** An object gets a frame only at its first reference that is not simple, which is returned. */
  private Object writeFields(Object owner, ClassLayout layout, Object first) throws Throwable {
    int entry = handles.size - 1;
    Segment[] segments = layout.fields.segments;
    Object reference = first;
    for (int i = 1; i < segments.length; i++) {
      if (!writeIfSimple(reference)) {
        looksInsideObjects |= layout.kind == ClassLayout.RECORD && !layout.fields.holdsOnlyLeaves;
        push(layout, owner, null, entry);
        top.next = i;
        return reference;
      }
      reference = segments[i].write(owner, out);
    }
    return NOTHING;
  }

  private void writeRepeated(int handle) {
    flags |= Block.REPEATS;
    int at = out.claim(5);
    out.bytes[at] = TC_REFERENCE;
    out.view.putInt(at + 1, handle);
  }

  private void writeOther(Object value, ClassLayout layout, int entry) {
    switch (layout.kind) {
      case ClassLayout.ENUM:
        nextHandle++;
        Strings.write(((Enum<?>) value).name(), out);
        break;
      case ClassLayout.PRIMITIVE_ARRAY:
        if (layout.isBulk()) {
          writeBulk(layout, value, out.claim(Integer.BYTES));
        } else {
          writeBooleans((boolean[]) value);
        }
        break;
      case ClassLayout.OBJECT_ARRAY:
        out.writeInt(((Object[]) value).length);
        push(layout, value, (Object[]) value, entry);
        break;
      case ClassLayout.CONTAINER:
        Object[] items = layout.container.writeHead(value, out);
        if (items == null) {
          gaveUp = true;
        } else {
          noteKeys(layout.container, items);
          push(layout, value, items, entry);
        }
        break;
      default:
        gaveUp = true;
    }
  }

  /** Writes only the array's length, at a position that was claimed. */
  private void writeBulk(ClassLayout layout, Object array, int at) {
    if (bulk == null) {
      bulk = new BulkWriter();
    }
    int length = Array.getLength(array);
    out.view.putInt(at, length);
    bulk.add(layout, array, length, out.size - start);
  }

  private void writeBooleans(boolean[] values) {
    out.writeInt(values.length);
    int at = out.claim(values.length);
    for (boolean value : values) {
      Primitives.putBoolean(out.view, at++, value);
    }
  }

  /** Writes the tag of an instance and its class. */
  private ClassLayout writeClass(Class<?> type) {
    if (latest == null || latest.type != type) {
      ClassLayout layout = earlier;
      int handle = earlierHandle;
      earlier = latest;
      earlierHandle = latestHandle;
      if (layout == null || layout.type != type) {
        layout = root != null && root.type == type ? root : ClassLayout.of(type);
        int entry = handles.findOrAdd(layout, Handles.NO_HASH, nextHandle);
        if (entry < 0) {
          return writeDescriptor(layout);
        }
        handle = handles.numbers[entry];
      }
      latest = layout;
      latestHandle = handle;
    }
    writeLatestClass(0);
    return latest;
  }

  /** Also claims this many bytes after it, and returns their position. */
  private int writeLatestClass(int more) {
    int at = out.claim(6 + more);
    out.view.putShort(at, (short) (latest.tag << Byte.SIZE | TC_REFERENCE));
    out.view.putInt(at + 2, latestHandle);
    return at + 6;
  }

  private ClassLayout writeDescriptor(ClassLayout layout) {
    latest = layout;
    latestHandle = nextHandle;
    nextHandle += layout.descriptorHandles;
    flags |= layout.kind == ClassLayout.RECORD ? Block.HAS_RECORDS : 0;
    layout.describe(out);
    return layout;
  }

  private void noteKeys(Container container, Object[] items) {
    if (!container.isHashed && !container.isSorted) {
      return;
    }
    Class<?> noted = String.class;
    for (int i = 0; i < items.length; i += container.isMap ? 2 : 1) {
      if (items[i] != null && items[i].getClass() != noted) {
        noted = items[i].getClass();
        if (noted != String.class) {
          ClassLayout key = ClassLayout.of(noted);
          FieldTable fields = key.fields;
          sortsUserObjects |=
              container.isSorted && key.kind != ClassLayout.BOX && key.kind != ClassLayout.ENUM;
          looksInsideObjects |=
              key.kind == ClassLayout.CONTAINER
                  || (fields != null && fields.hashesByValue && !fields.holdsOnlyLeaves);
        }
      }
    }
  }

  /** An object's handle is negated while it has a frame, which is how a cycle shows. */
  private void push(ClassLayout layout, Object instance, Object[] items, int entry) {
    handles.numbers[entry] *= -1;
    top = new Frame(top, layout, instance, items, entry);
  }

  /** Writes what comes before a frame's next reference and returns that, or ends the frame. */
  private Object advance(Frame frame) throws Throwable {
    Object[] items = frame.items;
    if (items == null) {
      Segment segment = frame.layout.fields.segments[frame.next++];
      Object reference = segment.write(frame.instance, out);
      if (segment.following != null) {
        return reference;
      }
    } else {
      int next = writeRun(items, frame.next, items.length);
      if (next < items.length) {
        frame.next = next + 1;
        return items[next];
      }
      if (frame.layout.container != null) {
        frame.layout.container.writeTail(out);
      }
    }
    handles.numbers[frame.entry] *= -1;
    top = frame.parent;
    return NOTHING;
  }
}
