package mpi.tests.suite.model;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongBinaryOperator;
import java.util.stream.Collectors;
import mpi.Datatype;
import mpi.MPI;
import mpi.Op;
import mpi.User_function;

/** The operations, each with its sequential meaning. */
public enum Reduction {
  MAX(MPI.MAX, Math::max),
  MIN(MPI.MIN, Math::min),
  SUM(MPI.SUM, (a, b) -> a + b),
  PROD(MPI.PROD, (a, b) -> a * b),
  BAND(MPI.BAND, (a, b) -> a & b),
  BOR(MPI.BOR, (a, b) -> a | b),
  BXOR(MPI.BXOR, (a, b) -> a ^ b),
  LAND(MPI.LAND, (a, b) -> a & b),
  LOR(MPI.LOR, (a, b) -> a | b),
  LXOR(MPI.LXOR, (a, b) -> a ^ b),
  USER_COMMUTING(null, (a, b) -> a + b + 1),
  /** The dihedral group, with bit 0 as the reflection. It joins strings. */
  USER_ORDERED(null, (a, b) -> ((a & 1) == 0 ? a + (b & ~1) : a - (b & ~1)) ^ (b & 1));

  private final Op builtIn;
  private final LongBinaryOperator function;

  Reduction(Op builtIn, LongBinaryOperator function) {
    this.builtIn = builtIn;
    this.function = function;
  }

  /** The operations that are defined on an element. */
  public static List<Reduction> on(Element element) {
    return Arrays.stream(values()).filter(r -> r.accepts(element)).collect(Collectors.toList());
  }

  private boolean accepts(Element element) {
    if (element == Element.OBJECT || builtIn == null) {
      return element != Element.OBJECT || this == USER_ORDERED;
    }
    boolean logical = this == LAND || this == LOR || this == LXOR;
    boolean bitwise = this == BAND || this == BOR || this == BXOR;
    return logical == (element == Element.BOOLEAN) && !(bitwise && element.isFloating());
  }

  Op op(Shape shape) {
    if (builtIn != null) {
      return builtIn;
    }
    User_function user =
        new User_function() {
          @Override
          public void Call(Object in, int inAt, Object inOut, int outAt, int count, Datatype type) {
            for (int i = 0; i < count * shape.size(); i++) {
              combine(shape.element, in, inAt + shape.index(i), inOut, outAt + shape.index(i));
            }
          }
        };
    return new Op(user, this == USER_COMMUTING);
  }

  /** Floating-point operands are small whole numbers, so any bracketing gives the same result. */
  Object operands(Element element, long seed, int length) {
    if (!element.isFloating()) {
      return element.data(seed, length);
    }
    Object array = element.newArray(length);
    SplittableRandom random = new SplittableRandom(seed);
    for (int i = 0; i < length; i++) {
      int magnitude = 1 + random.nextInt(this == PROD ? 2 : 1000);
      element.set(array, i, random.nextBoolean() ? magnitude : -magnitude);
    }
    return array;
  }

  /** Replaces the right operand by the result. */
  void combine(Element element, Object left, int leftAt, Object right, int rightAt) {
    if (element == Element.OBJECT) {
      ((Object[]) right)[rightAt] =
          (String) ((Object[]) left)[leftAt] + ((Object[]) right)[rightAt];
    } else {
      long result = function.applyAsLong(element.get(left, leftAt), element.get(right, rightAt));
      element.set(right, rightAt, result);
    }
  }
}
