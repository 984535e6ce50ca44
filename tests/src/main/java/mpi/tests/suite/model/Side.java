package mpi.tests.suite.model;

import java.lang.reflect.Array;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import mpi.Datatype;

/** The send or the receive arguments of a call, and what the array must hold afterwards. */
public final class Side {
  public final Element element;
  public final Datatype type;
  public final int offset;
  public final int count;
  public final int[] counts;
  public final int[] displs;

  /** The messages with other data all around them, which must survive. */
  public final Object array;

  /** What the call is given: the array, something that stands in for it, or null. */
  public Object buffer;

  final Object expected;

  /** Lays the messages out one after another, or if {@code scattered} anywhere. */
  Side(Shape shape, List<Object> messages, boolean scattered, Random random) {
    element = shape.element;
    type = shape.datatype;
    counts = messages.stream().mapToInt(m -> Array.getLength(m) / shape.size()).toArray();
    count = counts.length == 0 ? 0 : counts[0];
    int[] spans = IntStream.of(counts).map(items -> items * shape.extent()).toArray();
    displs = scattered && spans.length > 0 ? Shape.scatter(spans, random) : consecutive(spans);
    offset = random.nextInt(4) + Math.max(0, -shape.lower);
    int end = IntStream.range(0, spans.length).map(i -> displs[i] + spans[i]).max().orElse(0);
    int length = Math.max(offset, offset + end + shape.lower) + random.nextInt(3);
    if (shape.lower < 0) {
      // An empty block may start at the very end, and its start must be inside the array.
      length = Math.max(length, offset + end);
    }
    array = element.data(random.nextLong(), length);
    expected = element.copy(array);
    for (int i = 0; i < counts.length; i++) {
      shape.place(messages.get(i), expected, offset + displs[i]);
    }
    buffer = array;
  }

  /** Puts the messages into the array now, as a sender does. */
  Side filled() {
    System.arraycopy(expected, 0, array, 0, Array.getLength(array));
    return this;
  }

  private static int[] consecutive(int[] spans) {
    int[] starts = new int[spans.length];
    for (int i = 1; i < spans.length; i++) {
      starts[i] = starts[i - 1] + spans[i - 1];
    }
    return starts;
  }
}
