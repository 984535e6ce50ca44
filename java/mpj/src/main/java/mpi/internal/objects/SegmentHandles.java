package mpi.internal.objects;

import static java.lang.invoke.MethodHandles.dropArguments;
import static java.lang.invoke.MethodHandles.explicitCastArguments;
import static java.lang.invoke.MethodHandles.filterArguments;
import static java.lang.invoke.MethodHandles.filterReturnValue;
import static java.lang.invoke.MethodHandles.foldArguments;
import static java.lang.invoke.MethodHandles.insertArguments;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;

/** Builds the method handles that write and read a whole {@link Segment} in one call. */
final class SegmentHandles {
  private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

  private SegmentHandles() {}

  /** {@code Object write(Object owner, byte[] bytes, int start)}. */
  static MethodHandle writer(Segment segment) throws ReflectiveOperationException {
    MethodHandle put =
        find(
            WideBytes.class,
            "put",
            void.class,
            int.class,
            int.class,
            long.class,
            byte[].class,
            int.class);
    List<MethodHandle> steps = new ArrayList<>();
    for (int i = 0; i < segment.fields.length; i++) {
      char code = segment.codes[i];
      MethodHandle bits = LOOKUP.unreflectGetter(segment.fields[i]);
      if (code == 'D') {
        bits =
            filterReturnValue(
                bits, find(Double.class, "doubleToLongBits", long.class, double.class));
      } else if (code == 'F') {
        bits = filterReturnValue(bits, find(Float.class, "floatToIntBits", int.class, float.class));
      }
      bits = explicitCastArguments(bits, methodType(long.class, Object.class));
      MethodHandle store = insertArguments(put, 0, Primitives.width(code), segment.offsets[i]);
      steps.add(filterArguments(store, 0, bits));
    }
    MethodHandle result =
        segment.following == null
            ? dropArguments(MethodHandles.constant(Object.class, null), 0, Object.class)
            : LOOKUP.unreflectGetter(segment.following).asType(MethodType.genericMethodType(1));
    steps.add(dropArguments(result, 1, byte[].class, int.class));
    return inOrder(steps);
  }

  /** {@code void read(Object owner, byte[] bytes, int start, Object previousValue)}. */
  static MethodHandle reader(Segment segment) throws ReflectiveOperationException {
    MethodHandle get =
        find(WideBytes.class, "get", long.class, int.class, int.class, byte[].class, int.class);
    List<MethodHandle> steps = new ArrayList<>();
    for (int i = 0; i < segment.fields.length; i++) {
      char code = segment.codes[i];
      MethodHandle set = LOOKUP.unreflectSetter(segment.fields[i]);
      if (code == 'D') {
        set =
            filterArguments(
                set, 1, find(Double.class, "longBitsToDouble", double.class, long.class));
      } else if (code == 'F') {
        set = filterArguments(set, 1, find(Float.class, "intBitsToFloat", float.class, int.class));
      }
      set = explicitCastArguments(set, methodType(void.class, Object.class, long.class));
      MethodHandle load = insertArguments(get, 0, Primitives.width(code), segment.offsets[i]);
      steps.add(dropArguments(MethodHandles.collectArguments(set, 1, load), 3, Object.class));
    }
    MethodHandle setPrevious =
        segment.previous == null
            ? dropArguments(MethodHandles.identity(Object.class), 0, Object.class)
            : LOOKUP.unreflectSetter(segment.previous);
    setPrevious = setPrevious.asType(methodType(void.class, Object.class, Object.class));
    steps.add(dropArguments(setPrevious, 1, byte[].class, int.class));
    return inOrder(steps);
  }

  /**
   * Runs each step on the same arguments. A balanced tree, as the JIT limits how deep it inlines.
   */
  private static MethodHandle inOrder(List<MethodHandle> steps) {
    int half = steps.size() / 2;
    return half == 0
        ? steps.get(0)
        : foldArguments(
            inOrder(steps.subList(half, steps.size())), inOrder(steps.subList(0, half)));
  }

  private static MethodHandle find(
      Class<?> owner, String name, Class<?> result, Class<?>... parameters)
      throws ReflectiveOperationException {
    return LOOKUP.findStatic(owner, name, methodType(result, parameters));
  }
}
