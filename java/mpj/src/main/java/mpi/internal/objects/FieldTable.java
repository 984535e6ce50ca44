package mpi.internal.objects;

import static java.io.ObjectStreamConstants.SC_SERIALIZABLE;

import java.io.Externalizable;
import java.io.IOException;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/**
 * The fields of a class or record with default serialization, in stream order: from the topmost
 * superclass down, and in each class the primitives and then the references, by name.
 */
final class FieldTable {
  private static final Object[] NO_ARGUMENTS = {};

  final boolean isRecord;

  /** One more than there are reference fields. */
  final Segment[] segments;

  /** Whether all references are of {@linkplain ClassLayout#isLeaf leaf} types. */
  final boolean holdsOnlyLeaves;

  /** Whether it is no record, and has only primitives and strings. */
  final boolean isFlat;

  /** Whether instances have no other fields, such as transient ones. */
  final boolean areAll;

  /** Whether the class has its own {@code hashCode}. */
  final boolean hashesByValue;

  /** For each field of a record in stream order, its place among the constructor's arguments. */
  private int[] argumentOrder;

  private final Class<?> type;
  private final List<Field> all;
  private volatile Constructor<?> constructor;

  private FieldTable(Class<?> type, List<Field> all) throws ReflectiveOperationException {
    this.type = type;
    this.all = all;
    isRecord = Jvm.isRecord(type);
    hashesByValue = type.getMethod("hashCode").getDeclaringClass() != Object.class;
    List<Segment> found = new ArrayList<>();
    boolean onlyLeaves = true;
    boolean onlyStrings = true;
    Field previous = null;
    int start = 0;
    for (int i = 0; i < all.size(); i++) {
      Field field = all.get(i);
      if (!field.getType().isPrimitive()) {
        found.add(new Segment(previous, all.subList(start, i), field));
        previous = field;
        start = i + 1;
        onlyStrings &= field.getType() == String.class;
        onlyLeaves &= ClassLayout.isLeaf(field.getType());
      }
    }
    found.add(new Segment(previous, all.subList(start, all.size()), null));
    segments = found.toArray(new Segment[0]);
    holdsOnlyLeaves = onlyLeaves;
    isFlat = onlyStrings && !isRecord;
    areAll = instanceFields(type) == all.size();
  }

  private static int instanceFields(Class<?> type) {
    int count = 0;
    for (Class<?> level = type; level != Object.class; level = level.getSuperclass()) {
      for (Field field : level.getDeclaredFields()) {
        count += Modifier.isStatic(field.getModifiers()) ? 0 : 1;
      }
    }
    return count;
  }

  /** Describes the class and returns its fields, or returns null if it needs java.io. */
  static FieldTable describe(Class<?> type, Descriptor built)
      throws IOException, ReflectiveOperationException {
    if (!Serializable.class.isAssignableFrom(type)
        || Externalizable.class.isAssignableFrom(type)
        || customizesSerialization(type)) {
      return null;
    }
    List<Field> all = new ArrayList<>();
    Class<?> level = type;
    for (; Serializable.class.isAssignableFrom(level); level = level.getSuperclass()) {
      List<Field> declared = serialFields(level);
      if (Jvm.isJdkClass(level) && !declared.isEmpty()) {
        return null;
      }
      built.addClass(level.getName(), SerialVersion.of(level), SC_SERIALIZABLE, declared.size());
      for (Field field : declared) {
        field.setAccessible(true);
        built.addField(field.getName(), field.getType());
      }
      all.addAll(0, declared);
    }
    return new FieldTable(type, all);
  }

  /** Goes by names alone: a false alarm costs only speed. */
  private static boolean customizesSerialization(Class<?> type) {
    if (type.isInterface() || type.getName().contains("$Proxy")) {
      return true;
    }
    for (Class<?> level = type; level != Object.class; level = level.getSuperclass()) {
      for (Method method : level.getDeclaredMethods()) {
        switch (method.getName()) {
          case "writeObject":
          case "readObject":
          case "writeReplace":
          case "readResolve":
            return true;
          default:
        }
      }
      for (Field field : level.getDeclaredFields()) {
        if (field.getName().equals("serialPersistentFields")) {
          return true;
        }
      }
    }
    return false;
  }

  private static List<Field> serialFields(Class<?> level) {
    TreeMap<String, Field> sorted = new TreeMap<>();
    for (Field field : level.getDeclaredFields()) {
      if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
        sorted.put((field.getType().isPrimitive() ? "0" : "1").concat(field.getName()), field);
      }
    }
    return new ArrayList<>(sorted.values());
  }

  int size() {
    return all.size();
  }

  /** Whether instances can be made. Found late, as it is slow and a sender does not need it. */
  boolean findConstructor() throws ReflectiveOperationException {
    if (constructor == null) {
      // Only once: a second thread's order could be read before its elements are visible.
      synchronized (this) {
        if (constructor == null) {
          constructor = isRecord ? canonicalConstructor() : Jvm.serializationConstructor(type);
        }
      }
    }
    return constructor != null;
  }

  private Constructor<?> canonicalConstructor() throws ReflectiveOperationException {
    Method[] components = Jvm.recordAccessors(type);
    Class<?>[] types = new Class<?>[components.length];
    int[] order = new int[components.length];
    for (int i = 0; i < components.length; i++) {
      types[i] = components[i].getReturnType();
      order[all.indexOf(type.getDeclaredField(components[i].getName()))] = i;
    }
    argumentOrder = order;
    Constructor<?> canonical = type.getDeclaredConstructor(types);
    canonical.setAccessible(true);
    return canonical;
  }

  Object newInstance() throws ReflectiveOperationException {
    return constructor.newInstance(NO_ARGUMENTS);
  }

  /** Makes a record from the values of its fields in stream order. */
  Object newRecord(Object[] values) throws ReflectiveOperationException {
    Object[] arguments = new Object[values.length];
    for (int i = 0; i < values.length; i++) {
      arguments[argumentOrder[i]] = values[i];
    }
    return constructor.newInstance(arguments);
  }
}
