package mpi;

import java.util.function.BinaryOperator;

/** A {@link BinaryOperator} as the function of a reduction of one object. */
final class OperatorFunction<T> extends User_function {
  private final BinaryOperator<T> operator;

  private OperatorFunction(BinaryOperator<T> operator) {
    this.operator = operator;
  }

  static <T> Op toOp(BinaryOperator<T> operator) {
    return new Op(new OperatorFunction<>(operator), false);
  }

  @Override
  public void Call(
      Object invec, int inoffset, Object inoutvec, int inoutoffset, int count, Datatype datatype) {
    Object[] right = (Object[]) inoutvec;
    right[0] = operator.apply(Comm.<T>unbox((Object[]) invec), Comm.<T>unbox(right));
  }
}
