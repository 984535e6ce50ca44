package mpi.internal.objects;

import static java.io.ObjectStreamConstants.TC_BLOCKDATA;
import static java.io.ObjectStreamConstants.TC_CLASSDESC;
import static java.io.ObjectStreamConstants.TC_ENDBLOCKDATA;
import static java.io.ObjectStreamConstants.TC_NULL;
import static java.io.ObjectStreamConstants.TC_STRING;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/**
 * Builds the stream protocol's description of a class and its serializable superclasses.
 *
 * <p>It has no back references, so its bytes are the same in every block: a writer copies them, and
 * a reader compares them with its own. The annotation of the last class, which java.io skips, is a
 * checksum that tells a changed class from damaged bytes.
 */
final class Descriptor {
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final DataOutputStream out = new DataOutputStream(bytes);

  /** How many of the stream's handles the description takes. */
  int handles;

  /** Starts the class, or its next superclass. Its fields follow, primitives first and by name. */
  void addClass(String name, long serialVersion, int flags, int fields) throws IOException {
    if (handles > 0) {
      out.write(TC_ENDBLOCKDATA);
    }
    handles++;
    out.write(TC_CLASSDESC);
    out.writeUTF(name);
    out.writeLong(serialVersion);
    out.write(flags);
    out.writeShort(fields);
  }

  void addField(String name, Class<?> type) throws IOException {
    out.write(Primitives.code(type));
    out.writeUTF(name);
    if (!type.isPrimitive()) {
      handles++;
      out.write(TC_STRING);
      out.writeUTF(signature(type));
    }
  }

  byte[] finish() throws IOException {
    int checksum = checksum(bytes.toByteArray(), 0, bytes.size());
    out.write(TC_BLOCKDATA);
    out.write(4);
    out.writeInt(checksum);
    out.write(TC_ENDBLOCKDATA);
    out.write(TC_NULL);
    return bytes.toByteArray();
  }

  /** The JVM's name for a type, such as {@code [Ljava/lang/String;}. */
  static String signature(Class<?> type) {
    if (type.isPrimitive()) {
      return String.valueOf(Primitives.code(type));
    }
    String name = type.getName().replace('.', '/');
    return type.isArray() ? name : "L" + name + ";";
  }

  /** Moves past a description, and requires that {@link #finish} made it. */
  static void verify(Source in) {
    int start = in.position;
    byte next;
    do {
      in.expect(TC_CLASSDESC);
      in.take(in.readLength() + Long.BYTES + 1);
      for (int fields = in.readLength(); fields > 0; fields--) {
        byte code = in.readByte();
        in.take(in.readLength());
        if (code == 'L' || code == '[') {
          in.expect(TC_STRING);
          in.take(in.readLength());
        }
      }
      next = in.readByte();
    } while (next == TC_ENDBLOCKDATA);
    int checksum = checksum(in.bytes, start, in.position - 1);
    Source.require(next == TC_BLOCKDATA && in.readByte() == 4 && in.readInt() == checksum);
    in.expect(TC_ENDBLOCKDATA);
    in.expect(TC_NULL);
  }

  private static int checksum(byte[] data, int from, int to) {
    int sum = 0;
    for (int i = from; i < to; i++) {
      sum = (sum + data[i]) * 0x01000193;
    }
    return sum;
  }
}
