package mpi.tests.suite.model;

import java.util.List;
import java.util.Random;
import mpi.Intracomm;
import mpi.MPI;
import mpi.tests.suite.Settings;

/** Takes calls through all element types, operations, roots and sizes on the world. */
public final class Sweep {
  /** Where a transport is likely to change its protocol. */
  public static final int[] THRESHOLDS = {16, 2 << 10, 8 << 10, 32 << 10, 128 << 10};

  private final Intracomm world = MPI.COMM_WORLD;
  private final Form form;
  private final List<Kind> kinds;

  /** Counts up, so that the root moves on with every call. */
  private long seed;

  public Sweep(Form form, Kind first, Kind last) {
    this.form = form;
    kinds = Kind.range(first, last);
  }

  /** Every kind on every element, with no, one and a few elements. */
  public void elements() {
    for (Kind kind : kinds) {
      for (Element element : Element.values()) {
        for (int count : new int[] {0, 1, 5}) {
          run(kind, element, count);
        }
      }
    }
  }

  /** Every kind with every operation on every element that it is defined on. */
  public void operations() {
    for (Kind kind : kinds) {
      for (Element element : Element.values()) {
        for (Reduction reduction : Reduction.on(element)) {
          // Long enough for vector instructions, with a remainder.
          int count = element == Element.OBJECT ? 3 : 70;
          form.run(new Operation(kind, world, Payload.plain(element, count, reduction), seed++));
        }
      }
    }
  }

  /**
   * Every kind around every threshold and at the largest size. The element changes from call to
   * call and with the number of ranks, so each size of job covers other combinations.
   */
  public void sizes() {
    Element[] elements = Element.values();
    for (Kind kind : kinds) {
      int turn = world.Size() + kind.ordinal();
      for (int bytes : THRESHOLDS) {
        for (int excess = -1; excess <= 1 && bytes < Settings.MAX_BYTES; excess++) {
          Element element = elements[turn++ % elements.length];
          run(kind, element, Math.max(1, bytes / element.bytes) + excess);
        }
      }
      Element element = elements[turn % elements.length];
      run(kind, element, Settings.MAX_BYTES / element.bytes + 1);
    }
  }

  /** Every kind on derived types of every element. */
  public void derivedTypes() {
    Random random = new Random(world.Size());
    for (Kind kind : kinds) {
      for (Element element : Element.values()) {
        Shape first = Shape.random(element, 1 + random.nextInt(2), random);
        Shape second = Shape.random(element, random.nextInt(2), random);
        Payload payload = new Payload(first, second, 2, reduction(element));
        form.run(new Operation(kind, world, payload, seed++));
      }
    }
  }

  public void run(Kind kind, Element element, int count) {
    form.run(new Operation(kind, world, Payload.plain(element, count, reduction(element)), seed++));
  }

  private Reduction reduction(Element element) {
    List<Reduction> reductions = Reduction.on(element);
    return reductions.get((int) (seed % reductions.size()));
  }
}
