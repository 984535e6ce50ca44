package mpi;

import mpi.internal.BaseType;
import mpi.internal.ShapeBuilder;

/** A datatype that a program built. */
final class DerivedType extends Datatype {
  private final String constructor;

  private DerivedType(String constructor, ShapeBuilder builder) {
    super(builder.build());
    this.constructor = constructor;
  }

  /** Returns the supertype, so that verifying {@link Datatype} need not load this class. */
  static Datatype of(String constructor, ShapeBuilder builder) {
    return new DerivedType(constructor, builder);
  }

  @Override
  public String toString() {
    return constructor
        + " of "
        + BaseType.name(shape.type)
        + " (size "
        + shape.size
        + ", extent "
        + shape.extent()
        + ", lb "
        + shape.lowerBound
        + ", ub "
        + shape.upperBound
        + ")";
  }
}
