package mpi.tests.suite.extended;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import mpi.tests.suite.Expect;
import mpi.tests.suite.model.Element;
import mpi.tests.suite.model.Form;
import mpi.tests.suite.model.Side;

/** Kinds of {@code java.nio} buffer that stand in for arrays. For objects, a list does. */
enum Storage {
  /** A slice of a wrapped array, so that the buffer has an array offset. */
  HEAP,
  /** A view of a heap byte buffer, which has no array of its own type. */
  HEAP_VIEW,
  /** In native order, at an address that is not aligned. */
  DIRECT,
  DIRECT_SWAPPED;

  /** The same calls on this storage. */
  Form of(Form form) {
    return operation -> {
      Runnable restoreSend = substitute(operation.send);
      Runnable restoreRecv = substitute(operation.recv);
      Runnable completion = form.start(operation);
      return () -> {
        completion.run();
        restoreSend.run();
        restoreRecv.run();
      };
    };
  }

  /** Returns what copies the contents back to the array. */
  private Runnable substitute(Side side) {
    if (side.buffer == null || side.element == Element.BOOLEAN) {
      return () -> {};
    }
    if (side.element == Element.OBJECT) {
      List<Object> list = new ArrayList<>(Arrays.asList((Object[]) side.array));
      side.buffer = list;
      return () ->
          Expect.that(list.toArray((Object[]) side.array) == side.array, "the list kept its size");
    }
    int length = Array.getLength(side.array);
    Buffer buffer = allocate(side.element, length);
    Class<?> type = bufferType(side.element);
    invoke(type, buffer, "put", side.array);
    // Offsets are absolute, so the position must neither matter nor move.
    buffer.position(length / 2);
    side.buffer = buffer;
    return () -> {
      Expect.equal(length / 2, buffer.position(), "position");
      invoke(type, buffer.rewind(), "get", side.array);
    };
  }

  private Buffer allocate(Element element, int length) {
    Class<?> type = bufferType(element);
    if (this == HEAP) {
      Buffer whole = (Buffer) invoke(type, null, "wrap", element.newArray(length + 3));
      return (Buffer) invoke(type, whole.position(3), "slice");
    }
    int capacity = length * element.bytes + 1;
    ByteBuffer whole =
        this == HEAP_VIEW ? ByteBuffer.allocate(capacity) : ByteBuffer.allocateDirect(capacity);
    whole.get();
    boolean little = (ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN) == (this == DIRECT);
    ByteBuffer bytes = whole.slice().order(little ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
    return element == Element.BYTE
        ? bytes
        : (Buffer) invoke(ByteBuffer.class, bytes, "as" + type.getSimpleName());
  }

  private static Class<?> bufferType(Element element) {
    String name = element.name().charAt(0) + element.javaType.getName().substring(1);
    try {
      return Class.forName("java.nio." + name + "Buffer");
    } catch (ClassNotFoundException e) {
      throw new IllegalArgumentException(e);
    }
  }

  /** The seven buffer classes have the same methods but no common type that declares them. */
  private static Object invoke(Class<?> type, Buffer buffer, String name, Object... arguments) {
    Class<?>[] parameters = Arrays.stream(arguments).map(Object::getClass).toArray(Class<?>[]::new);
    try {
      return type.getMethod(name, parameters).invoke(buffer, arguments);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
