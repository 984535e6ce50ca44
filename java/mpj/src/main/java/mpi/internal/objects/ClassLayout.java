package mpi.internal.objects;

import static java.io.ObjectStreamConstants.SC_ENUM;
import static java.io.ObjectStreamConstants.SC_SERIALIZABLE;
import static java.io.ObjectStreamConstants.TC_ARRAY;
import static java.io.ObjectStreamConstants.TC_ENUM;
import static java.io.ObjectStreamConstants.TC_OBJECT;

import java.io.IOException;
import java.nio.ByteBuffer;

/** How the instances of one class are written, worked out once. */
final class ClassLayout {
  /** Only java.io can write it. */
  static final int UNSUPPORTED = 0;

  static final int BOX = 1;
  static final int ENUM = 2;
  static final int PRIMITIVE_ARRAY = 3;
  static final int OBJECT_ARRAY = 4;
  static final int CONTAINER = 5;

  /** A class with default serialization. */
  static final int PLAIN = 6;

  static final int RECORD = 7;

  private static final Class<?>[] BOXES = {
    Integer.class,
    Double.class,
    Long.class,
    Float.class,
    Short.class,
    Byte.class,
    Character.class,
    Boolean.class
  };

  // These two follow the order of BOXES. The versions are from Java SE's "Serialized Form".
  private static final Class<?>[] BOXED = {
    int.class,
    double.class,
    long.class,
    float.class,
    short.class,
    byte.class,
    char.class,
    boolean.class
  };
  private static final long[] BOX_VERSIONS = {
    1360826667806852920L,
    -9172774392245257468L,
    4290774380558885855L,
    -2671257302660747028L,
    7515723908773894738L,
    -7183698231559129828L,
    3786198910865385080L,
    -3665804199014368530L
  };
  private static final long NUMBER_VERSION = -8742448824652078965L;

  private static final ClassValue<ClassLayout> LAYOUTS =
      new ClassValue<ClassLayout>() {
        @Override
        protected ClassLayout computeValue(Class<?> type) {
          try {
            return analyze(type);
          } catch (IOException | ReflectiveOperationException | RuntimeException e) {
            // As for a class in a module that is not open. java.io may look where we may not.
            return new ClassLayout(type);
          }
        }
      };

  final Class<?> type;
  final int kind;

  /** The stream protocol's tag for an instance. */
  final byte tag;

  final byte[] descriptor;
  final int descriptorHandles;

  /** For comparing, which a buffer does many bytes at a time. */
  final ByteBuffer descriptorView;

  /** The primitive type of a box or a primitive array. */
  final char code;

  /** The bytes of that type. */
  final int width;

  /** The fields of a plain class or a record. */
  final FieldTable fields;

  final Container container;

  /** How many more messages that start with this class go to java.io without a try. Racy. */
  int directTriesToSkip;

  /** What {@link #directTriesToSkip} was last set to. Racy. */
  int backoff;

  private ClassLayout(Class<?> type) {
    this.type = type;
    kind = UNSUPPORTED;
    tag = 0;
    descriptor = new byte[0];
    descriptorHandles = 0;
    descriptorView = null;
    code = 0;
    width = 0;
    fields = null;
    container = null;
  }

  private ClassLayout(
      Class<?> type, int kind, Descriptor built, char code, FieldTable fields, Container container)
      throws IOException {
    this.type = type;
    this.kind = kind;
    this.code = code;
    width = Primitives.width(code);
    this.fields = fields;
    this.container = container;
    descriptor = built.finish();
    descriptorHandles = built.handles;
    descriptorView = ByteBuffer.wrap(descriptor);
    if (kind == ENUM) {
      tag = TC_ENUM;
    } else {
      tag = type.isArray() ? TC_ARRAY : TC_OBJECT;
    }
  }

  boolean isFlat() {
    return fields != null && fields.isFlat;
  }

  /** Whether instances are part of a block's {@link Bulk}. */
  boolean isBulk() {
    return kind == PRIMITIVE_ARRAY && code != 'Z';
  }

  /** Writes the tag of an instance, and the descriptor. */
  void describe(Sink out) {
    int at = out.claim(1 + descriptor.length);
    out.bytes[at] = tag;
    System.arraycopy(descriptor, 0, out.bytes, at + 1, descriptor.length);
  }

  static ClassLayout of(Class<?> type) {
    return LAYOUTS.get(type);
  }

  /** Whether every value of this declared type is written without any reference inside it. */
  static boolean isLeaf(Class<?> type) {
    return type == String.class
        || type.isEnum()
        || (type.isArray() && type.getComponentType().isPrimitive())
        || boxIndex(type) >= 0;
  }

  private static int boxIndex(Class<?> type) {
    for (int i = 0; i < BOXES.length; i++) {
      if (BOXES[i] == type) {
        return i;
      }
    }
    return -1;
  }

  private static ClassLayout analyze(Class<?> type)
      throws IOException, ReflectiveOperationException {
    Descriptor built = new Descriptor();
    if (type.isArray()) {
      // java.io does not compare the versions of array classes.
      built.addClass(type.getName(), 0, SC_SERIALIZABLE, 0);
      Class<?> element = type.getComponentType();
      int kind = element.isPrimitive() ? PRIMITIVE_ARRAY : OBJECT_ARRAY;
      return new ClassLayout(type, kind, built, Primitives.code(element), null, null);
    }
    if (Enum.class.isAssignableFrom(type) && type != Enum.class) {
      if (!type.isEnum()) {
        return of(type.getSuperclass()); // A constant with a body of its own.
      }
      built.addClass(type.getName(), 0, SC_SERIALIZABLE | SC_ENUM, 0);
      built.addClass(Enum.class.getName(), 0, SC_SERIALIZABLE | SC_ENUM, 0);
      return new ClassLayout(type, ENUM, built, 'L', null, null);
    }
    int box = boxIndex(type);
    if (box >= 0) {
      built.addClass(type.getName(), BOX_VERSIONS[box], SC_SERIALIZABLE, 1);
      built.addField("value", BOXED[box]);
      if (type.getSuperclass() == Number.class) {
        built.addClass(Number.class.getName(), NUMBER_VERSION, SC_SERIALIZABLE, 0);
      }
      return new ClassLayout(type, BOX, built, Primitives.code(BOXED[box]), null, null);
    }
    if (Jvm.isJdkClass(type)) {
      Container container = Container.of(type);
      if (container == null) {
        return new ClassLayout(type);
      }
      container.describe(built);
      return new ClassLayout(type, CONTAINER, built, 'L', null, container);
    }
    FieldTable fields = FieldTable.describe(type, built);
    if (fields == null) {
      return new ClassLayout(type);
    }
    return new ClassLayout(type, fields.isRecord ? RECORD : PLAIN, built, 'L', fields, null);
  }
}
