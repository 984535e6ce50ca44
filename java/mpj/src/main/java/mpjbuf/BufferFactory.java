package mpjbuf;

/** Makes the {@link RawBuffer} that MPJ Express programs pass to {@link Buffer}'s constructor. */
public abstract class BufferFactory {
  /** Programs need no instance. */
  public BufferFactory() {}

  /** Does nothing: there is no pool to set up. */
  public static void init(String poolingAlgorithm) {}

  /** Always true. */
  public static boolean initialized() {
    return true;
  }

  /** Does nothing: there is no pool to shut down. */
  public static void shut() {}

  /** A raw buffer of this many bytes. */
  public static RawBuffer create(int size) {
    return new RawBuffer() {
      @Override
      public int getCapacity() {
        return size;
      }

      @Override
      public void free() {}
    };
  }

  /** Does nothing: the garbage collector frees buffers. */
  public static void destroy(RawBuffer buffer) {}
}
