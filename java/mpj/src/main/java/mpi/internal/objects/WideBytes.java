package mpi.internal.objects;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.ByteOrder;

/**
 * {@link Primitives#putBits} and {@link Primitives#getBits} in one instruction, where the JVM has
 * views of byte arrays. They take long to start, so only hot classes use them.
 */
final class WideBytes {
  // All null on Java 8.
  private static final MethodHandle SET_LONG = view(long[].class, "SET");
  private static final MethodHandle GET_LONG = view(long[].class, "GET");
  private static final MethodHandle SET_INT = view(int[].class, "SET");
  private static final MethodHandle GET_INT = view(int[].class, "GET");

  private WideBytes() {}

  private static MethodHandle view(Class<?> arrayClass, String mode) {
    try {
      Class<?> modes = Class.forName("java.lang.invoke.VarHandle$AccessMode");
      Object view =
          MethodHandles.class
              .getMethod("byteArrayViewVarHandle", Class.class, ByteOrder.class)
              .invoke(null, arrayClass, ByteOrder.BIG_ENDIAN);
      return (MethodHandle)
          modes
              .getEnclosingClass()
              .getMethod("toMethodHandle", modes)
              .invoke(view, modes.getField(mode).get(null));
    } catch (ReflectiveOperationException onJava8) {
      return null;
    }
  }

  static void put(int width, int offset, long bits, byte[] bytes, int start) throws Throwable {
    if (width == Long.BYTES && SET_LONG != null) {
      SET_LONG.invokeExact(bytes, start + offset, bits);
    } else if (width == Integer.BYTES && SET_INT != null) {
      SET_INT.invokeExact(bytes, start + offset, (int) bits);
    } else {
      Primitives.putBits(width, bits, bytes, start + offset);
    }
  }

  static long get(int width, int offset, byte[] bytes, int start) throws Throwable {
    if (width == Long.BYTES && GET_LONG != null) {
      return (long) GET_LONG.invokeExact(bytes, start + offset);
    }
    if (width == Integer.BYTES && GET_INT != null) {
      return (int) GET_INT.invokeExact(bytes, start + offset);
    }
    return Primitives.getBits(width, bytes, start + offset);
  }
}
