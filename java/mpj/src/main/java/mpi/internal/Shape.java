package mpi.internal;

import java.lang.reflect.Array;

/** Which elements of a buffer one item of a datatype selects. Immutable; all units are elements. */
public final class Shape {
  /** One of {@link Native}'s types, or {@link BaseType#NONE}. */
  public final int type;

  /** The number of elements in an item. */
  public final int size;

  public final int lowerBound;
  public final int upperBound;

  /** Whether a marker set the bound, which then holds in every type built from this one. */
  final boolean lowerMarked;

  final boolean upperMarked;

  /** The lowest selected element, and the one after the highest. Markers do not move them. */
  final int first;

  final int end;

  /** As {@link Native} takes it: null if items are consecutive elements with no gaps. */
  final int[] layout;

  /** The class of the arrays that need no more than a bounds check, or null. */
  private final Class<?> plainArray;

  Shape(int type, int size, Bounds bounds, int[] layout) {
    this.type = type;
    this.size = size;
    this.lowerBound = (int) bounds.lower;
    this.upperBound = (int) bounds.upper;
    this.lowerMarked = bounds.lowerMarked;
    this.upperMarked = bounds.upperMarked;
    this.first = (int) bounds.first;
    this.end = (int) bounds.end;
    this.layout = layout;
    this.plainArray = layout == null && type != Native.OBJECT ? BaseType.arrayClass(type) : null;
  }

  /** {@code size} consecutive elements. */
  public static Shape consecutive(int type, int size) {
    Bounds bounds = new Bounds();
    bounds.upper = size;
    bounds.end = size;
    return new Shape(type, size, bounds, null);
  }

  /** The marker of a lower or an upper bound. */
  public static Shape marker(boolean upper) {
    Bounds bounds = new Bounds();
    bounds.lowerMarked = !upper;
    bounds.upperMarked = upper;
    return new Shape(BaseType.NONE, 0, bounds, null);
  }

  /**
   * The check on the hot paths. If {@code buf} is a primitive array that holds {@code blocks} times
   * {@code count} gapless items from {@code offset}, gives the elements in one block. Otherwise
   * gives -1, and {@link Slice} finds out whether that is a mistake.
   */
  public static int plainLength(Shape shape, Object buf, int offset, int count, int blocks) {
    if (shape == null
        || buf == null
        || buf.getClass() != shape.plainArray
        || (offset | count) < 0) {
      return -1;
    }
    long length = (long) count * shape.size;
    long room = Array.getLength(buf) - offset;
    return length <= room && length * blocks <= room ? (int) length : -1;
  }

  /**
   * Whether {@code buf} is an array that holds {@code count} single objects from {@code offset}.
   */
  static boolean isPlainObjects(Shape shape, Object buf, int offset, long count) {
    return shape != null
        && shape.type == Native.OBJECT
        && shape.size == 1
        && shape.layout == null
        && buf instanceof Object[]
        && (offset | count) >= 0
        && count <= ((Object[]) buf).length - offset;
  }

  /** The distance from one item to the next. */
  public int extent() {
    return upperBound - lowerBound;
  }

  /** The bounds of a shape under construction, wide enough to notice overflow. */
  static final class Bounds {
    long lower;
    long upper;
    long first;
    long end;
    boolean lowerMarked;
    boolean upperMarked;
  }
}
