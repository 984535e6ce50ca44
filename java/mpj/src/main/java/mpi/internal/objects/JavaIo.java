package mpi.internal.objects;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Writes and reads blocks with java.io, on a deeper stack if the caller's overflows. */
final class JavaIo {
  /** Enough for a chain of a few million objects. Only the part in use takes memory. */
  private static final long MAX_STACK = 2L << 30;

  private JavaIo() {}

  static void write(Sink out, Object[] values, int offset, int count, String name, int firstIndex) {
    Writing writing = new Writing(out, values, offset, count);
    Throwable thrown = writing.attempt(MAX_STACK / 2);
    if (thrown != null) {
      String element = firstIndex < 0 ? name : name + "[" + (firstIndex + writing.index) + "]";
      throw Failures.ofSending(thrown, values[offset + writing.index], element);
    }
    if (writing.out != out) {
      out.write(writing.out.bytes, 0, writing.out.size);
    }
  }

  static void read(Source stream, Object[] values) throws Throwable {
    int length = stream.available();
    Reading reading = new Reading(stream, values);
    // A level of nesting takes six bytes of the block or more, and about 1 KiB of stack at most.
    Throwable thrown = reading.attempt(Math.min(MAX_STACK, (16L << 20) + 256L * length));
    if (thrown != null) {
      throw thrown;
    }
  }

  private static final class Writing extends DeepTask {
    private Sink out;
    private int start;
    private final Object[] values;
    private final int offset;
    private final int count;
    private int index;

    Writing(Sink out, Object[] values, int offset, int count) {
      this.out = out;
      this.start = out.size;
      this.values = values;
      this.offset = offset;
      this.count = count;
    }

    @Override
    void detach() {
      out.size = start;
      out = new Sink();
      start = 0;
    }

    @Override
    void work() throws IOException {
      Block.open(out);
      ObjectOutputStream stream = new Output(out);
      for (int i = 0; i < count; i++) {
        index = i;
        stream.writeObject(values[offset + i]);
      }
      stream.flush();
      Block.endHead(out, start, Block.FOR_JAVA_IO);
    }
  }

  private static final class Reading extends DeepTask {
    private Source in;
    private final int start;
    private final Object[] values;

    Reading(Source in, Object[] values) {
      this.in = in;
      this.start = in.position;
      this.values = values;
    }

    @Override
    void detach() {
      in =
          new Source(
              ByteBuffer.wrap(Arrays.copyOfRange(in.bytes, start, in.limit)), 0, in.limit - start);
    }

    @Override
    void work() throws IOException, ClassNotFoundException {
      ObjectInputStream stream = new Input(in);
      for (int i = 0; i < values.length; i++) {
        values[i] = stream.readObject();
      }
    }
  }

  private static final class Output extends ObjectOutputStream {
    Output(Sink out) throws IOException {
      super(out);
    }

    @Override
    protected void writeStreamHeader() {
      // The block's header stands for it.
    }
  }

  private static final class Input extends ObjectInputStream {
    Input(Source in) throws IOException {
      super(in);
    }

    @Override
    protected void readStreamHeader() {
      // The block's header stands for it.
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass description)
        throws IOException, ClassNotFoundException {
      try {
        return Jvm.findClass(description.getName());
      } catch (ClassNotFoundException e) {
        return super.resolveClass(description); // It knows int.class and the like.
      }
    }

    @Override
    protected Class<?> resolveProxyClass(String[] names)
        throws IOException, ClassNotFoundException {
      Class<?>[] interfaces = new Class<?>[names.length];
      ClassLoader loader = Thread.currentThread().getContextClassLoader();
      for (int i = 0; i < names.length; i++) {
        interfaces[i] = Jvm.findClass(names[i]);
        if (!Modifier.isPublic(interfaces[i].getModifiers())) {
          loader = interfaces[i].getClassLoader(); // The proxy must share its package.
        }
      }
      try {
        return Proxy.getProxyClass(loader, interfaces);
      } catch (IllegalArgumentException e) {
        return super.resolveProxyClass(names);
      }
    }
  }
}
