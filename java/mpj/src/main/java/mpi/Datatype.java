package mpi;

import mpi.internal.BaseType;
import mpi.internal.Check;
import mpi.internal.Failure;
import mpi.internal.Native;
import mpi.internal.Shape;
import mpi.internal.ShapeBuilder;

/**
 * Which elements of a buffer make up one item of a message. Sizes, bounds and displacements count
 * array elements, not bytes. A datatype never changes, and needs neither committing nor freeing.
 */
public abstract class Datatype implements Freeable {
  private static final int OBJECT_CODE = 12;

  /** The code of the element type, as {@link #getType} gives it. */
  public int baseType;

  final Shape shape;

  /** Creates a datatype that acts as {@link MPI#NULL}. */
  public Datatype() {
    this(Shape.consecutive(BaseType.NONE, 1));
  }

  Datatype(Shape shape) {
    this.shape = shape;
    if (shape.type == BaseType.NONE && shape.size == 0) {
      baseType = -1;
    } else {
      baseType = shape.type == Native.OBJECT ? OBJECT_CODE : shape.type;
    }
  }

  /** Null for null, which is no mistake on a side of a collective that this rank does not use. */
  static Shape shapeOf(Datatype datatype) {
    return datatype == null ? null : datatype.shape;
  }

  /**
   * The code of the element type: 1 to 9 for byte, char, short, boolean, int, long, float, double
   * and packed, and 12 for objects.
   */
  public int getType() {
    return baseType;
  }

  /** The bytes of data in one item; 0 for objects and packed data. */
  public int getByteSize() {
    long width = shape.type == Native.PACKED ? 0 : BaseType.width(shape.type);
    return (int) Math.min(width * shape.size, Integer.MAX_VALUE);
  }

  /** The distance from one item to the next: {@code Ub() - Lb()}. */
  public int Extent() throws MPIException {
    return shape.extent();
  }

  /** The number of elements in one item. */
  public int Size() throws MPIException {
    return shape.size;
  }

  /** The lower bound: the first element, unless {@link MPI#LB} marks another. */
  public int Lb() throws MPIException {
    return shape.lowerBound;
  }

  /** The upper bound: just after the last element, unless {@link MPI#UB} marks another. */
  public int Ub() throws MPIException {
    return shape.upperBound;
  }

  /** Does nothing: a datatype is ready as soon as it is made. */
  public void Commit() throws MPIException {}

  /** Does nothing: the garbage collector frees datatypes. */
  @Override
  public void free() {}

  /** Does nothing: the garbage collector frees datatypes. */
  @Override
  public void finalize() throws MPIException {}

  /** {@code count} items of {@code oldtype} in a row. */
  public static Datatype Contiguous(int count, Datatype oldtype) throws MPIException {
    try {
      return DerivedType.of("Contiguous", row(Check.notNegative(count, "count"), oldtype), count);
    } catch (Failure e) {
      throw Errors.raise(e);
    }
  }

  /** {@code count} blocks of {@code blocklength} items, which start {@code stride} items apart. */
  public static Datatype Vector(int count, int blocklength, int stride, Datatype oldtype)
      throws MPIException {
    return strided("Vector", count, blocklength, stride, extentOf(oldtype), oldtype);
  }

  /** As {@link #Vector}, but the stride counts array elements. */
  public static Datatype Hvector(int count, int blocklength, int stride, Datatype oldtype)
      throws MPIException {
    return strided("Hvector", count, blocklength, stride, 1, oldtype);
  }

  /** Blocks of items, each with its own length and displacement. Both count items. */
  public static Datatype Indexed(int[] blocklengths, int[] displacements, Datatype oldtype)
      throws MPIException {
    return blocks("Indexed", blocklengths, displacements, extentOf(oldtype), oldtype, null);
  }

  /** As {@link #Indexed}, but the displacements count array elements. */
  public static Datatype Hindexed(int[] blocklengths, int[] displacements, Datatype oldtype)
      throws MPIException {
    return blocks("Hindexed", blocklengths, displacements, 1, oldtype, null);
  }

  /**
   * As {@link #Hindexed}, but each block has its own datatype. All must have the same element type,
   * apart from {@link MPI#LB} and {@link MPI#UB}.
   */
  public static Datatype Struct(int[] blocklengths, int[] displacements, Datatype[] types)
      throws MPIException {
    if (types == null) {
      throw Errors.raise("types is null");
    }
    return blocks("Struct", blocklengths, displacements, 1, null, types);
  }

  private static long extentOf(Datatype oldtype) {
    return oldtype == null ? 0 : oldtype.shape.extent();
  }

  private static ShapeBuilder row(int count, Datatype oldtype) {
    Shape old = Check.notNull(oldtype, "oldtype").shape;
    return new ShapeBuilder().add(old, 0, old.extent(), count);
  }

  private static Datatype strided(
      String name, int count, int blocklength, int stride, long unit, Datatype oldtype) {
    try {
      Check.notNegative(count, "count");
      Shape block = row(Check.notNegative(blocklength, "blocklength"), oldtype).build();
      return DerivedType.of(
          name, new ShapeBuilder().add(block, 0, stride * unit, count), count, blocklength, stride);
    } catch (Failure e) {
      throw Errors.raise(e);
    }
  }

  /** The blocks are of {@code types}, or if that is null all of {@code oldtype}. */
  private static Datatype blocks(
      String name,
      int[] lengths,
      int[] displacements,
      long unit,
      Datatype oldtype,
      Datatype[] types) {
    try {
      int count = Check.notNull(lengths, "blocklengths").length;
      Check.entries(displacements, "displacements", count, "blocks");
      if (types != null) {
        Check.entries(types, "types", count, "blocks");
      }
      ShapeBuilder builder = types == null ? row(0, oldtype) : new ShapeBuilder();
      for (int i = 0; i < count; i++) {
        Datatype old = types == null ? oldtype : types[i];
        if (old == null) {
          throw new Failure("types[" + i + "] is null");
        }
        builder.add(
            old.shape,
            displacements[i] * unit,
            old.shape.extent(),
            Check.notNegative(lengths, i, "blocklengths"));
      }
      return DerivedType.of(name, builder);
    } catch (Failure e) {
      throw Errors.raise(e);
    }
  }
}
