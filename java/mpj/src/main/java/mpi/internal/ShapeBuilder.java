package mpi.internal;

import java.util.Arrays;

/**
 * Composes a {@link Shape} from copies of others, merging their runs so that layouts stay short.
 */
public final class ShapeBuilder {
  private static final int RUN = 4;

  /** 256 MiB of layout. Only nested types, whose runs multiply, can come near it. */
  private static final int MAX_RUNS = 1 << 24;

  private final Shape.Bounds bounds = new Shape.Bounds();
  private boolean bounded;
  private int type = BaseType.NONE;
  private long size;
  private int[] layout = new int[1 + RUN];
  private int used = 1;

  /**
   * Appends {@code copies} items of {@code old}, from element {@code start}, {@code step} apart.
   */
  public ShapeBuilder add(Shape old, long start, long step, int copies) {
    adoptType(old.type);
    if (copies == 0 || old.size == 0 && !old.lowerMarked && !old.upperMarked) {
      return this;
    }
    long last = fit(start) + (copies == 1 ? 0 : (copies - 1L) * fit(step));
    widen(old, Math.min(start, last), Math.max(start, last));
    size = fit(size + (long) copies * old.size);
    if (old.size > 0) {
      addRuns(
          old.layout == null ? new int[] {0, 0, old.size, 0, 1} : old.layout, start, step, copies);
    }
    return this;
  }

  /** The shape of everything added. */
  public Shape build() {
    long extent = fit(bounds.upper - bounds.lower);
    if (extent < 0) {
      throw new Failure(
          "the upper bound "
              + bounds.upper
              + " is below the lower bound "
              + bounds.lower
              + ". Check the displacements of MPI.LB and MPI.UB");
    }
    layout[0] = (int) extent;
    boolean gapless = used == 1 + RUN && layout[1] == 0 && layout[4] == 1 && size == extent;
    return new Shape(
        type, (int) size, bounds, gapless || size == 0 ? null : Arrays.copyOf(layout, used));
  }

  private void adoptType(int added) {
    if (type == BaseType.NONE) {
      type = added;
    } else if (added != BaseType.NONE && added != type) {
      throw new Failure(
          "the types mix "
              + BaseType.name(type)
              + " and "
              + BaseType.name(added)
              + ", but a buffer is one array with one element type. Send mixed data with Pack,"
              + " or as MPI.OBJECT");
    }
  }

  private void widen(Shape old, long lowest, long highest) {
    long lower = fit(lowest + old.lowerBound);
    long upper = fit(highest + old.upperBound);
    if (!bounded
        || (old.lowerMarked == bounds.lowerMarked ? lower < bounds.lower : old.lowerMarked)) {
      bounds.lower = lower;
      bounds.lowerMarked = old.lowerMarked;
    }
    if (!bounded
        || (old.upperMarked == bounds.upperMarked ? upper > bounds.upper : old.upperMarked)) {
      bounds.upper = upper;
      bounds.upperMarked = old.upperMarked;
    }
    bounded = true;
    if (old.size > 0) {
      long first = fit(lowest + old.first);
      long end = fit(highest + old.end);
      bounds.first = size == 0 ? first : Math.min(bounds.first, first);
      bounds.end = size == 0 ? end : Math.max(bounds.end, end);
      fit(bounds.end - bounds.first);
    }
  }

  private void addRuns(int[] runs, long start, long step, int copies) {
    boolean single = runs.length == 1 + RUN;
    if (single && runs[4] == 1) {
      addRun(start + runs[1], runs[2], step, copies);
    } else if (single && (long) runs[3] * runs[4] == step) {
      addRun(start + runs[1], runs[2], runs[3], runs[4] * copies);
    } else {
      for (int copy = 0; copy < copies; copy++) {
        for (int at = 1; at < runs.length; at += RUN) {
          addRun(start + copy * step + runs[at], runs[at + 1], runs[at + 2], runs[at + 3]);
        }
      }
    }
  }

  private void addRun(long start, int length, long stride, int repeats) {
    if (repeats > 1 && stride == length) {
      addRun(start, length * repeats, 0, 1);
    } else if (used == 1 || !extendLastRun(start, length, stride, repeats)) {
      if (used > MAX_RUNS * RUN) {
        throw new Failure(
            "the datatype has more than "
                + MAX_RUNS
                + " irregular pieces. Build a smaller one,"
                + " and send several items of it");
      }
      if (used == layout.length) {
        layout = Arrays.copyOf(layout, 2 * used - 1);
      }
      layout[used++] = (int) start;
      layout[used++] = length;
      layout[used++] = repeats == 1 ? 0 : (int) stride;
      layout[used++] = repeats;
    }
  }

  private boolean extendLastRun(long start, int length, long stride, int repeats) {
    int at = used - RUN;
    long gap = start - layout[at];
    int lastRepeats = layout[at + 3];
    if (lastRepeats == 1 && repeats == 1 && gap == layout[at + 1]) {
      layout[at + 1] += length;
      return true;
    }
    long lastStride = lastRepeats == 1 ? gap : layout[at + 2];
    if (length != layout[at + 1]
        || gap != lastStride * lastRepeats
        || repeats > 1 && stride != lastStride) {
      return false;
    }
    layout[at + 2] = (int) lastStride;
    layout[at + 3] += repeats;
    return true;
  }

  private static long fit(long value) {
    if (value != (int) value) {
      throw new Failure("the datatype spans " + value + " elements, which no Java array can hold");
    }
    return value;
  }
}
