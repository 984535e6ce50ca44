package mpjbuf;

/** What {@link BufferFactory} hands out for making a {@link Buffer}. It only records a size. */
public interface RawBuffer {
  /** The size that was asked for, in bytes. */
  int getCapacity();

  /** Does nothing: the garbage collector frees buffers. */
  void free();
}
