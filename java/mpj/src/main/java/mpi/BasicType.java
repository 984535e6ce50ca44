package mpi;

import mpi.internal.BaseType;
import mpi.internal.Shape;

/** A predefined datatype, such as {@link MPI#INT}. */
public class BasicType extends Datatype {
  private final String name;

  BasicType(int type) {
    this(Shape.consecutive(type, 1), BaseType.name(type));
  }

  BasicType(Shape shape, String name) {
    super(shape);
    this.name = name;
  }

  @Override
  public String toString() {
    return name;
  }
}
