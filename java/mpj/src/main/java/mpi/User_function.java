package mpi;

/** The function of a user-defined {@link Op}. It must be associative. */
public abstract class User_function {
  /** For subclasses. */
  public User_function() {}

  /**
   * Sets each of {@code count} items of {@code inoutvec} to {@code in op inout}, where {@code
   * invec} comes from the lower ranks. Both are arrays of the datatype's elements, in its layout,
   * and are copies of the program's data. It runs on the thread that makes or finishes the
   * reduction.
   */
  public abstract void Call(
      Object invec, int inoffset, Object inoutvec, int inoutoffset, int count, Datatype datatype)
      throws MPIException;
}
