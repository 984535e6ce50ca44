package bench.rank;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import mpi.Datatype;
import mpi.MPI;

/** One rank's buffers for a cell, with the count and datatype of one message. */
final class Payload {
  static final int WINDOW = 64;

  private static final int CACHE_LINE = 64;
  private static final int DIGESTED_ELEMENTS = 4096;

  /** What a collective sends. */
  final Object send;

  /** What a collective receives, and what a ping-pong or a broadcast passes around. */
  final Object data;

  final int count;
  final Datatype type;

  /** How many array elements one message spans. */
  final int span;

  // Both lengths are 0 for objects, which are neither written to nor digested.
  private final int sendLength;
  private final int dataLength;
  private final int elementsPerLine;

  Payload(Spec spec, int rank, int ranks) {
    int sendSlots =
        spec.operation.matches("I?([Ss]catterv?|[Aa]lltoallv?|[Rr]educe_scatter)") ? ranks : 1;
    int dataSlots = spec.operation.matches("I?([Aa]ll)?([Gg]ather|toall)v?") ? ranks : 1;
    if (spec.operation.equals("Window")) {
      dataSlots = WINDOW;
    }
    if (Character.isLowerCase(spec.type.charAt(0))) {
      count = spec.size;
      span = spec.size;
      type = MPI.OBJECT;
      send = objects(spec, span * sendSlots);
      data = objects(spec, span * dataSlots);
      sendLength = 0;
      dataLength = 0;
      elementsPerLine = 1;
      return;
    }
    Primitive primitive = Primitive.valueOf(spec.type);
    int elements = spec.size / primitive.bytes;
    Datatype derived = derived(spec.variant, elements, primitive.datatype);
    type = derived == null ? primitive.datatype : derived;
    count = derived == null ? elements / type.Extent() : 1;
    span = count * type.Extent();
    sendLength = span * sendSlots;
    dataLength = span * dataSlots;
    elementsPerLine = CACHE_LINE / primitive.bytes;
    send = primitives(spec, primitive, sendLength, rank + 1);
    data = primitives(spec, primitive, dataLength, rank + 2);
  }

  private static Object objects(Spec spec, int length) {
    Object[] array = Shapes.array(spec.type, length);
    return spec.is("list") ? new ArrayList<>(Arrays.asList(array)) : array;
  }

  private static Object primitives(Spec spec, Primitive primitive, int length, int value) {
    Object buffer;
    if (spec.is("direct")) {
      buffer =
          ByteBuffer.allocateDirect(length * Double.BYTES)
              .order(ByteOrder.nativeOrder())
              .asDoubleBuffer();
    } else if (spec.is("heap")) {
      buffer = DoubleBuffer.allocate(length);
    } else {
      buffer = Array.newInstance(primitive.element, length);
    }
    Primitive.write(buffer, length, 3, value);
    return buffer;
  }

  private static Datatype derived(String variant, int elements, Datatype base) {
    Datatype type;
    switch (variant) {
      case "contiguous":
        type = Datatype.Contiguous(elements, base);
        break;
      case "column":
        type = Datatype.Vector(elements, 1, elements, base);
        break;
      case "block":
        int side = (int) Math.sqrt(elements);
        type = Datatype.Vector(side, side, 2 * side, base);
        break;
      case "indexed":
        int[] lengths = new int[elements / 2];
        int[] starts = new int[elements / 2];
        Arrays.setAll(lengths, i -> i % 2 == 0 ? 1 : 3);
        Arrays.setAll(starts, i -> 5 * i);
        type = Datatype.Indexed(lengths, starts, base);
        break;
      default:
        return null;
    }
    type.Commit();
    return type;
  }

  /** Dirties every cache line of {@link #send}, as a program that computed it would have. */
  void touch(int iteration) {
    if (sendLength > 0) {
      Primitive.write(send, sendLength, elementsPerLine, iteration & 1);
    }
  }

  /** A checksum of elements from all over {@link #data}. */
  long digest() {
    long sum = 0;
    for (int i = 0; i < dataLength; i += dataLength / DIGESTED_ELEMENTS + 1) {
      sum += (i + 1L) * Primitive.read(data, i);
    }
    return sum;
  }
}
