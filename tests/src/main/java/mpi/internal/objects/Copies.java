package mpi.internal.objects;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Set;

/** Copies messages through the codec and through java.io, and compares the copies. */
final class Copies {
  private Copies() {}

  static void check(boolean condition, String claim) {
    if (!condition) {
      throw new AssertionError(claim);
    }
  }

  /** The block is the second in its codec, so that nothing can rely on starting at 0. */
  static byte[] encode(Object... message) {
    ObjectCodec codec = ObjectCodec.acquire();
    try {
      int start = codec.encode(new Object[] {"first"}, 0, 1, "other", 0);
      int length = codec.encode(message, 0, message.length, "buf", 0);
      return Arrays.copyOfRange(codec.bytes(), start, start + length);
    } finally {
      codec.release();
    }
  }

  static Object[] decode(byte[] block, Object[] into) {
    ObjectCodec codec = ObjectCodec.acquire();
    try {
      byte[] bytes = codec.reserve(block.length + 3);
      System.arraycopy(block, 0, bytes, 3, block.length);
      codec.decode(bytes, 3, block.length, into, 0, into.length, 1);
      return into;
    } finally {
      codec.release();
    }
  }

  static Object[] throughJavaIo(Object[] message) throws IOException, ClassNotFoundException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      for (Object value : message) {
        out.writeObject(value);
      }
    }
    Object[] copy = new Object[message.length];
    try (ObjectInputStream in =
        new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
      for (int i = 0; i < copy.length; i++) {
        copy[i] = in.readObject();
      }
    }
    return copy;
  }

  /**
   * Everything that can be seen of a graph. Its serialized form shows values, sharing, iteration
   * order, buckets and load factors. Added to that are unserialized state, and which keys are
   * found.
   */
  static byte[] picture(Object[] message) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    StringBuilder notes = new StringBuilder();
    try (ObjectOutputStream out =
        new ObjectOutputStream(bytes) {
          {
            enableReplaceObject(true);
          }

          @Override
          protected Object replaceObject(Object value) {
            if (value instanceof Samples.Hidden) {
              notes.append(((Samples.Hidden) value).hidden());
            } else if (value instanceof HashSet || value instanceof HashMap) {
              Set<?> keys =
                  value instanceof Set ? (Set<?>) value : ((HashMap<?, ?>) value).keySet();
              keys.forEach(key -> notes.append(keys.contains(key)));
            }
            // Whether java.io's empty strings are one object depends on the JIT.
            return "".equals(value) ? "" : value;
          }
        }) {
      out.writeObject(message);
      out.writeObject(notes.toString());
    }
    return bytes.toByteArray();
  }
}
