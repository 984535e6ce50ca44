package mpi.internal;

/** A buffer that the native library cannot reach, and that is copied through an array instead. */
interface Elements {
  /** Copies {@code length} elements from {@code index} to {@code array} at {@code at}. */
  void read(int index, Object array, int at, int length);

  /** The reverse of {@link #read}. */
  void write(int index, Object array, int at, int length);
}
