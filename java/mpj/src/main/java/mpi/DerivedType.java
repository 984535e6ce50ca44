package mpi;

import java.util.Arrays;
import mpi.internal.BaseType;
import mpi.internal.ShapeBuilder;

/** A datatype that a program built. */
final class DerivedType extends Datatype {
  private final String constructor;

  private final int[] arguments;

  private DerivedType(String constructor, ShapeBuilder builder, int[] arguments) {
    super(builder.build());
    this.constructor = constructor;
    this.arguments = arguments;
  }

  /** Returns the supertype, so that verifying {@link Datatype} need not load this class. */
  static Datatype of(String constructor, ShapeBuilder builder, int... arguments) {
    return new DerivedType(constructor, builder, arguments);
  }

  @Override
  public String toString() {
    String call =
        arguments.length == 0 ? "" : Arrays.toString(arguments).replace('[', '(').replace(']', ')');
    return constructor
        + call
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
