package mpi.tests.suite.model;

/**
 * What an operation carries. Each side of each rank uses either shape; reductions use the first.
 */
public final class Payload {
  final Shape first;
  final Shape second;
  final int units;
  final Reduction reduction;

  Payload(Shape first, Shape second, int units, Reduction reduction) {
    this.first = first;
    this.second = second;
    this.units = units;
    this.reduction = reduction;
  }

  public static Payload plain(Element element, int count, Reduction reduction) {
    Shape shape = Shape.plain(element);
    return new Payload(shape, shape, count, reduction);
  }

  @Override
  public String toString() {
    return units + " x " + first + " or " + second;
  }
}
