package mpi.internal.objects;

import static java.io.ObjectStreamConstants.TC_CLASSDESC;
import static java.io.ObjectStreamConstants.TC_LONGSTRING;
import static java.io.ObjectStreamConstants.TC_NULL;
import static java.io.ObjectStreamConstants.TC_REFERENCE;
import static java.io.ObjectStreamConstants.TC_STRING;
import static java.io.ObjectStreamConstants.baseWireHandle;

import java.io.InvalidObjectException;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.util.Arrays;

/**
 * Reads one block that was {@linkplain Source#enter entered}, without java.io and without
 * recursion. It gives up if there is a serial filter, or if a class here is not the sender's.
 */
final class GraphReader {
  /** In place of a value: the top frame will give it, or the reader has given up. */
  private static final Object PENDING = new Object();

  private final Source in;
  private Object[] handles;
  private int handleCount;
  private Frame top;
  private boolean gaveUp;
  private boolean filterChecked;

  /** Each item takes a byte or more, so damaged lengths cannot ask for more memory than this. */
  private int itemsAllowed;

  /** Whether objects get places among the handles, and not only classes. */
  private final boolean repeats;

  // The class that was used last, and its handle.
  private ClassLayout latest;
  private int latestHandle;

  GraphReader(Source in) {
    this.in = in;
    repeats = (in.flags & Block.REPEATS) != 0;
    itemsAllowed = in.available();
    handles = new Object[repeats ? 8 + Math.min(in.available() >> 3, 2048) : 4];
  }

  /**
   * Starts the parts of the JDK that reading needs. A receiver does this before it waits for its
   * first message, so that the time overlaps the sender's own start.
   */
  static void prepare() {
    try {
      SerialFilter.isSet();
      ClassLayout.of(Rehearsal.class).fields.findConstructor();
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      // As with a malformed jdk.serialFilter. The first block that needs this part reports it.
    }
  }

  private static final class Rehearsal implements Serializable {
    private static final long serialVersionUID = 1L;
  }

  /** Fills the array. Returns false if the block needs java.io. */
  boolean readBlock(Object[] values) throws Throwable {
    int filled = 0;
    // One call of each step, and no recursion: the JIT then compiles this quickly.
    while (filled < values.length) {
      Object value = read();
      if (gaveUp) {
        return false;
      }
      while (top != null && value != PENDING) {
        value = deliver(top, value);
      }
      if (value != PENDING) {
        values[filled++] = value;
        if (filled < values.length) {
          filled = readRun(values, filled);
        }
      }
    }
    Source.require(in.available() == 0);
    return true;
  }

  private Object read() throws Throwable {
    byte tag = in.readByte();
    if (isSimple(tag)) {
      return readSimple(tag);
    }
    if (!filterChecked) {
      // java.io does not show nulls and strings to a filter, so those need not wait for this.
      filterChecked = true;
      if (SerialFilter.isSet()) {
        return giveUp();
      }
    }
    return tag == TC_REFERENCE ? readRepeated() : readNew(tag);
  }

  private Object readRepeated() {
    Object value = handle(in.readInt());
    Source.require(value != null && !(value instanceof ClassLayout));
    return value;
  }

  private static boolean isSimple(byte tag) {
    return tag == TC_NULL || tag == TC_STRING || tag == TC_LONGSTRING;
  }

  private Object readSimple(byte tag) {
    return tag == TC_NULL ? null : note(Strings.read(tag, in));
  }

  /** An object gets a frame only at its first reference that is not simple. */
  private Object readFields(ClassLayout layout, Object owner) throws Throwable {
    int entry = handleCount - 1;
    Segment[] segments = layout.fields.segments;
    Object value = null;
    for (int next = 1; ; next++) {
      segments[next - 1].read(owner, value, in);
      if (next == segments.length) {
        return owner;
      }
      byte tag = in.readByte();
      if (!isSimple(tag)) {
        in.position--;
        top = new Frame(top, layout, owner, null, entry);
        top.next = next;
        return PENDING;
      }
      value = readSimple(tag);
    }
  }

  private Object readNew(byte tag) throws Throwable {
    ClassLayout layout = readClass();
    if (layout == null) {
      return giveUp();
    }
    Source.require(tag == layout.tag);
    switch (layout.kind) {
      case ClassLayout.BOX:
        return note(Primitives.get(layout.code, in.view, in.take(layout.width)));
      case ClassLayout.PLAIN:
        return readFields(layout, note(layout.fields.newInstance()));
      default:
        return readOther(layout);
    }
  }

  private Object readOther(ClassLayout layout)
      throws InvalidObjectException, ReflectiveOperationException {
    switch (layout.kind) {
      case ClassLayout.ENUM:
        return readEnum(layout.type);
      case ClassLayout.PRIMITIVE_ARRAY:
        Source.require(!layout.isBulk() || in.bulk != null);
        return note(layout.isBulk() ? in.bulk.take(layout.code) : readBooleans());
      case ClassLayout.OBJECT_ARRAY:
        Object array = Array.newInstance(layout.type.getComponentType(), readSize(1));
        return push(layout, note(array), (Object[]) array, 0);
      case ClassLayout.CONTAINER:
        float loadFactor = layout.container.readHead(in);
        int width = layout.container.isMap ? 2 : 1;
        int size = readSize(width);
        Object container = note(layout.container.create(size, loadFactor));
        return push(layout, container, new Object[size * width], 0);
      default:
        Object[] values = new Object[layout.fields.size()];
        return push(layout, note(null), values, layout.fields.segments[0].readBoxed(values, in));
    }
  }

  private boolean[] readBooleans() {
    int length = in.readInt();
    int at = in.take(length);
    boolean[] values = new boolean[length];
    for (int i = 0; i < length; i++) {
      values[i] = Primitives.getBoolean(in.view, at + i);
    }
    return values;
  }

  private ClassLayout readClass() throws ReflectiveOperationException {
    byte tag = in.readByte();
    if (tag == TC_REFERENCE) {
      int number = in.readInt();
      if (number != latestHandle || latest == null) {
        Object layout = handle(number);
        Source.require(layout instanceof ClassLayout);
        latest = (ClassLayout) layout;
        latestHandle = number;
      }
      return latest;
    }
    Source.require(tag == TC_CLASSDESC);
    in.position--;
    ClassLayout layout = KnownClasses.read(in);
    if (layout != null) {
      latest = layout;
      latestHandle = baseWireHandle + handleCount;
      remember(handleCount, layout);
      handleCount += layout.descriptorHandles;
    }
    return layout;
  }

  @SuppressWarnings({"unchecked", "rawtypes"}) // The layout has checked that it is an enum.
  private Object readEnum(Class type) throws InvalidObjectException {
    String name = Strings.read(in.readByte(), in);
    Object constant;
    try {
      constant = note(Enum.valueOf(type, name));
    } catch (IllegalArgumentException e) {
      throw new InvalidObjectException(
          "enum constant " + name + " does not exist in " + type.getName());
    }
    note(name);
    return constant;
  }

  private int readSize(int itemsEach) {
    int size = in.readInt();
    Source.require(size >= 0 && (long) size * itemsEach <= itemsAllowed);
    itemsAllowed -= size * itemsEach;
    return size;
  }

  private Object handle(int number) {
    int index = number - baseWireHandle;
    Source.require(index >= 0 && index < handles.length);
    return handles[index];
  }

  /** Gives the value the next handle. */
  private Object note(Object value) {
    if (repeats) {
      remember(handleCount, value);
    }
    handleCount++;
    return value;
  }

  private void remember(int index, Object value) {
    if (index >= handles.length) {
      handles = Arrays.copyOf(handles, 2 * index);
    }
    handles[index] = value;
  }

  private Object giveUp() {
    gaveUp = true;
    return PENDING;
  }

  /** Starts to read items, of which some may be there already. */
  private Object push(ClassLayout layout, Object instance, Object[] items, int filled)
      throws ReflectiveOperationException {
    top = new Frame(top, layout, instance, items, handleCount - 1);
    top.next = filled;
    return filled < items.length ? PENDING : finishItems(top);
  }

  /**
   * Gives a frame the value that it waited for.
   *
   * @return the frame's finished object, or PENDING if it needs another value
   */
  private Object deliver(Frame frame, Object value) throws Throwable {
    Object[] items = frame.items;
    if (items == null) {
      Segment segment = frame.layout.fields.segments[frame.next++];
      segment.read(frame.instance, value, in);
      if (segment.following != null) {
        return PENDING;
      }
      top = frame.parent;
      return frame.instance;
    }
    items[frame.next] = value;
    frame.next = readRun(items, frame.next + 1);
    return frame.next < items.length ? PENDING : finishItems(frame);
  }

  /** Reads items in a tight loop for as long as they are like the last, and returns where. */
  private int readRun(Object[] items, int from) throws Throwable {
    if (latest != null && latest.isFlat()) {
      return readFlatObjects(items, from);
    }
    return latest != null && latest.isBulk() ? readArrays(items, from) : readLeaves(items, from);
  }

  /** A run of primitive arrays of the latest class. */
  private int readArrays(Object[] items, int from) {
    int next = from;
    for (; next < items.length && skipLatestClass(); next++) {
      items[next] = note(in.bulk.take(latest.code));
    }
    return next;
  }

  /** A run of nulls, strings and boxes of the latest class. */
  private int readLeaves(Object[] items, int from) {
    ClassLayout box = latest != null && latest.kind == ClassLayout.BOX ? latest : null;
    int next = from;
    for (; next < items.length; next++) {
      if (box != null && skipLatestClass()) {
        items[next] = note(Primitives.get(box.code, in.view, in.take(box.width)));
        continue;
      }
      byte tag = in.readByte();
      if (!isSimple(tag)) {
        in.position--;
        break;
      }
      items[next] = readSimple(tag);
    }
    return next;
  }

  /** A run of objects of the latest class, which is flat. */
  private int readFlatObjects(Object[] items, int from) throws Throwable {
    FieldTable fields = latest.fields;
    Segment[] segments = fields.segments;
    int next = from;
    for (; next < items.length && skipLatestClass(); next++) {
      Object owner = note(fields.newInstance());
      segments[0].read(owner, null, in);
      for (int i = 1; i < segments.length; i++) {
        byte tag = in.readByte();
        segments[i].read(owner, tag == TC_REFERENCE ? readRepeated() : readSimple(tag), in);
      }
      items[next] = owner;
    }
    return next;
  }

  /** Moves past the start of a new object if it is of the latest class, and tells whether it is. */
  private boolean skipLatestClass() {
    int at = in.position;
    boolean isNext =
        in.limit - at >= 6
            && in.view.getShort(at) == (latest.tag << Byte.SIZE | TC_REFERENCE)
            && in.view.getInt(at + 2) == latestHandle;
    if (isNext) {
      in.position = at + 6;
    }
    return isNext;
  }

  private Object finishItems(Frame frame) throws ReflectiveOperationException {
    top = frame.parent;
    ClassLayout layout = frame.layout;
    if (layout.kind == ClassLayout.RECORD) {
      Object record = layout.fields.newRecord(frame.items);
      if (repeats) {
        remember(frame.entry, record);
      }
      return record;
    }
    if (layout.kind == ClassLayout.CONTAINER) {
      layout.container.fill(frame.instance, frame.items, in);
    }
    return frame.instance;
  }
}
