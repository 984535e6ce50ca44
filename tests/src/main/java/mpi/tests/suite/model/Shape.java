package mpi.tests.suite.model;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import mpi.Datatype;

/** A datatype beside its model: the plain list of the array positions that one item selects. */
public final class Shape {
  final Element element;
  final Datatype datatype;
  final int lower;
  final int upper;
  private final int[] positions;
  private final String name;

  private Shape(Element element, Datatype datatype, int[] positions, String name) {
    this.element = element;
    this.datatype = datatype;
    this.positions = positions;
    this.name = name;
    lower = IntStream.of(positions).min().getAsInt();
    upper = IntStream.of(positions).max().getAsInt() + 1;
  }

  public static Shape plain(Element element) {
    return new Shape(element, element.datatype, new int[] {0}, element.name());
  }

  /** A type of {@code depth} nested constructors that selects no position twice. */
  public static Shape random(Element element, int depth, Random random) {
    if (depth == 0) {
      return plain(element);
    }
    Shape old = random(element, depth - 1, random);
    int count = 1 + random.nextInt(3);
    switch (random.nextInt(4)) {
      case 0:
        return old.repeat(
            Datatype.Contiguous(count, old.datatype),
            "Contiguous " + count,
            new int[] {count},
            new int[] {0});
      case 1:
        return old.strided(count, random);
      case 2:
        return old.indexed(count, random);
      default:
        return struct(old, random(element, depth - 1, random), random);
    }
  }

  private Shape strided(int count, Random random) {
    int length = 1 + random.nextInt(2);
    boolean inElements = random.nextBoolean();
    int unit = inElements ? 1 : extent();
    int stride = (length * extent() / unit + random.nextInt(3)) * (random.nextInt(5) == 0 ? -1 : 1);
    return repeat(
        inElements
            ? Datatype.Hvector(count, length, stride, datatype)
            : Datatype.Vector(count, length, stride, datatype),
        (inElements ? "Hvector " : "Vector ") + count + " " + length + " " + stride,
        IntStream.range(0, count).map(i -> length).toArray(),
        IntStream.range(0, count).map(i -> i * stride * unit).toArray());
  }

  private Shape indexed(int count, Random random) {
    boolean inElements = random.nextBoolean();
    int unit = inElements ? 1 : extent();
    int[] lengths = IntStream.range(0, count).map(i -> random.nextInt(3)).toArray();
    lengths[random.nextInt(count)]++;
    int[] starts = scatter(IntStream.of(lengths).map(n -> n * extent() / unit).toArray(), random);
    return repeat(
        inElements
            ? Datatype.Hindexed(lengths, starts, datatype)
            : Datatype.Indexed(lengths, starts, datatype),
        (inElements ? "Hindexed " : "Indexed ")
            + Arrays.toString(lengths)
            + Arrays.toString(starts),
        lengths,
        IntStream.of(starts).map(start -> start * unit).toArray());
  }

  private static Shape struct(Shape first, Shape second, Random random) {
    int[] lengths = {1 + random.nextInt(2), 1};
    int[] starts = scatter(new int[] {lengths[0] * first.extent(), second.extent()}, random);
    starts[0] -= first.lower;
    starts[1] -= second.lower;
    return new Shape(
        first.element,
        Datatype.Struct(lengths, starts, new Datatype[] {first.datatype, second.datatype}),
        IntStream.concat(first.block(starts[0], lengths[0]), second.block(starts[1], 1)).toArray(),
        "Struct " + Arrays.toString(lengths) + Arrays.toString(starts) + first + second);
  }

  private Shape repeat(Datatype made, String how, int[] lengths, int[] starts) {
    int[] selected =
        IntStream.range(0, lengths.length).flatMap(i -> block(starts[i], lengths[i])).toArray();
    return new Shape(element, made, selected, how + " of " + name);
  }

  private IntStream block(int start, int items) {
    return IntStream.range(0, items * size()).map(i -> start + index(i));
  }

  /** Starts for blocks of these lengths, out of order and with gaps between them. */
  static int[] scatter(int[] lengths, Random random) {
    int[] starts = new int[lengths.length];
    int first = random.nextInt(lengths.length);
    int end = 0;
    for (int i = 0; i < lengths.length; i++) {
      int block = (first + i) % lengths.length;
      starts[block] = end + random.nextInt(3);
      end = starts[block] + lengths[block];
    }
    return starts;
  }

  int size() {
    return positions.length;
  }

  int extent() {
    return upper - lower;
  }

  /** The position of a message's element, relative to the offset. */
  int index(int ordinal) {
    return ordinal / size() * extent() + positions[ordinal % size()];
  }

  /** Spreads the elements of a message over an array. */
  void place(Object message, Object array, int offset) {
    int length = Array.getLength(message);
    if (extent() == 1 && length > 0) {
      System.arraycopy(message, 0, array, offset + lower, length);
      return;
    }
    for (int i = 0; i < length; i++) {
      System.arraycopy(message, i, array, offset + index(i), 1);
    }
  }

  @Override
  public String toString() {
    return "(" + name + ")";
  }
}
