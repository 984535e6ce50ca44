package mpi;

import mpi.internal.Check;
import mpi.internal.Combiner;
import mpi.internal.Failure;
import mpi.internal.Native;

/** The operation of a reduction: a predefined one such as {@link MPI#SUM}, or a user's. */
public class Op {
  /** 1 to 12 for the predefined operations, and -1 for a user's unless it was given another. */
  public int opCode;

  private final int code;
  private final String name;
  private final User_function function;

  /**
   * Creates an operation. Operands are always combined in rank order, so {@code commute} changes
   * nothing.
   */
  public Op(User_function function, boolean commute) throws MPIException {
    this(function, commute, -1);
  }

  /** As {@link #Op(User_function, boolean)}, with a value for {@link #opCode}. */
  public Op(User_function function, boolean commute, int opCode) throws MPIException {
    if (function == null) {
      throw Errors.raise("function is null");
    }
    this.opCode = opCode;
    this.code = Native.USER_OP;
    this.name = commute ? "commutative" : "not commutative";
    this.function = function;
  }

  Op(int code, String name) {
    this.opCode = code;
    this.code = code;
    this.name = name;
    this.function = null;
  }

  /** Does nothing: the garbage collector frees operations. */
  public void free() throws MPIException {}

  /** Does nothing: the garbage collector frees operations. */
  @Override
  public void finalize() throws MPIException {}

  /** The native code of an operation, which must apply to the datatype. */
  static int codeFor(Op op, Datatype datatype) {
    int code = Check.notNull(op, "op").code;
    if (code != Native.USER_OP && datatype != null) {
      if (datatype.shape.type == Native.OBJECT
          || code >= Native.MAXLOC && datatype.shape.size % 2 != 0) {
        throw op.doesNotApply(datatype);
      }
    }
    return code;
  }

  private Failure doesNotApply(Datatype datatype) {
    String fix =
        datatype.shape.type == Native.OBJECT
            ? "Make an Op from a User_function, or use reduceObject or allreduceObject"
            : "It takes pairs of value and index: use a datatype such as MPI.INT2 or MPI.DOUBLE2,"
                + " and count the pairs";
    return new Failure(name + " does not apply to " + datatype + ". " + fix);
  }

  /** Null for a predefined operation. */
  Combiner combiner(Datatype datatype) {
    if (function == null) {
      return null;
    }
    return new Combiner() {
      @Override
      public void combine(Object left, Object right, int offset, int items) {
        function.Call(left, offset, right, offset, items, datatype);
      }
    };
  }

  @Override
  public String toString() {
    return function == null ? name : "Op(" + function.getClass().getName() + ", " + name + ")";
  }
}
