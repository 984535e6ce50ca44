package mpi.internal.objects;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;

/** Copies messages through the codec and through java.io, and compares the copies. */
final class Copies {
  private static final ByteBuffer PIECE = ByteBuffer.allocateDirect(256);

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

  /** The block starts at an odd position, and other bytes follow it. */
  static Object[] decode(byte[] block, Object[] into) {
    ObjectCodec.decode(source(block), into, 0, into.length, 1);
    return into;
  }

  static Source source(byte[] block) {
    byte[] bytes = new byte[3 + block.length + 5];
    System.arraycopy(block, 0, bytes, 3, block.length);
    return new Source(ByteBuffer.wrap(bytes), 3, block.length + 5);
  }

  /** Takes the block as a long message comes: in direct buffers that are soon overwritten. */
  static Source inPieces(byte[] block, ObjectCodec codec, Random random) {
    Arrival arrival = codec.arrival();
    for (int at = 0; at < block.length; ) {
      int length = Math.min(block.length - at, 16 << random.nextInt(5));
      PIECE.clear();
      PIECE.put(block, at, length).flip();
      arrival.accept(PIECE.slice(), block.length);
      at += length;
    }
    return arrival.finish(1);
  }

  static Object[] decodeInPieces(byte[] block, Object[] into, Random random) {
    ObjectCodec codec = ObjectCodec.acquire();
    try {
      ObjectCodec.decode(inPieces(block, codec, random), into, 0, into.length, 1);
      return into;
    } finally {
      codec.release();
    }
  }

  static boolean isDirect(byte[] block) {
    return (Block.flags(block[0]) & Block.FOR_JAVA_IO) == 0;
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
