package mpi.internal.objects;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.ObjectStreamClass;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import mpi.internal.Native;

/**
 * A class's serialVersionUID, by section 4.6 of the Java Object Serialization Specification.
 *
 * <p>{@link ObjectStreamClass} gives the same number, but starts the JDK's security providers for
 * its SHA-1, which takes longer than all the rest of a job's first message.
 */
final class SerialVersion {
  private static final int CLASS_MODIFIERS = Modifier.PUBLIC | Modifier.FINAL | Modifier.ABSTRACT;
  private static final int CONSTANT = Modifier.STATIC | Modifier.FINAL;

  private SerialVersion() {}

  static long of(Class<?> type) throws IOException, ReflectiveOperationException {
    if (Jvm.isJdkClass(type)) {
      return ObjectStreamClass.lookup(type).getSerialVersionUID();
    }
    Field[] fields = type.getDeclaredFields();
    for (Field field : fields) {
      if (field.getName().equals("serialVersionUID")
          && (field.getModifiers() & CONSTANT) == CONSTANT) {
        if (field.getType() == long.class) {
          return Native.declaredVersion(type);
        }
        field.setAccessible(true);
        return field.getLong(null);
      }
    }
    return Jvm.isRecord(type) ? 0 : Long.reverseBytes(sha1Prefix(describe(type, fields)));
  }

  private static byte[] describe(Class<?> type, Field[] fields)
      throws IOException, ReflectiveOperationException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeUTF(type.getName());
    out.writeInt(type.getModifiers() & CLASS_MODIFIERS);
    TreeMap<String, Integer> members = new TreeMap<>();
    for (Class<?> implemented : type.getInterfaces()) {
      members.put(implemented.getName(), 0);
    }
    for (String name : members.keySet()) {
      out.writeUTF(name);
    }
    members.clear();
    for (Field field : fields) {
      int modifiers = field.getModifiers() & Modifier.fieldModifiers();
      if (!Modifier.isPrivate(modifiers)
          || (modifiers & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
        members.put(field.getName() + '\0' + Descriptor.signature(field.getType()), modifiers);
      }
    }
    drain(members, false, out);
    if (Jvm.hasStaticInitializer(type)) {
      addMethod(members, "<clinit>", Modifier.STATIC, new Class<?>[0], void.class);
      drain(members, true, out);
    }
    for (Constructor<?> each : type.getDeclaredConstructors()) {
      addMethod(members, "<init>", each.getModifiers(), each.getParameterTypes(), void.class);
    }
    drain(members, true, out);
    for (Method each : type.getDeclaredMethods()) {
      addMethod(
          members,
          each.getName(),
          each.getModifiers(),
          each.getParameterTypes(),
          each.getReturnType());
    }
    drain(members, true, out);
    return bytes.toByteArray();
  }

  private static void addMethod(
      Map<String, Integer> members,
      String name,
      int modifiers,
      Class<?>[] parameters,
      Class<?> result) {
    if (!Modifier.isPrivate(modifiers)) {
      StringBuilder key = new StringBuilder(name).append("\0(");
      for (Class<?> parameter : parameters) {
        key.append(Descriptor.signature(parameter));
      }
      key.append(')').append(Descriptor.signature(result));
      members.put(key.toString(), modifiers & Modifier.methodModifiers());
    }
  }

  /** Writes and removes members, whose keys are a name and a signature with a NUL between them. */
  private static void drain(Map<String, Integer> members, boolean dotted, DataOutputStream out)
      throws IOException {
    for (Map.Entry<String, Integer> member : members.entrySet()) {
      String key = member.getKey();
      String signature = key.substring(key.indexOf('\0') + 1);
      out.writeUTF(key.substring(0, key.indexOf('\0')));
      out.writeInt(member.getValue());
      out.writeUTF(dotted ? signature.replace('/', '.') : signature);
    }
    members.clear();
  }

  /** The first eight bytes of the SHA-1 of FIPS 180-4. */
  private static long sha1Prefix(byte[] message) {
    ByteBuffer padded = ByteBuffer.wrap(Arrays.copyOf(message, (message.length + 72) & -64));
    padded.put(message.length, (byte) 0x80).putLong(padded.limit() - 8, 8L * message.length);
    int[] hash = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
    int[] w = new int[80];
    while (padded.hasRemaining()) {
      int a = hash[0];
      int b = hash[1];
      int c = hash[2];
      int d = hash[3];
      int e = hash[4];
      for (int t = 0; t < w.length; t++) {
        w[t] =
            t < 16
                ? padded.getInt()
                : Integer.rotateLeft(w[t - 3] ^ w[t - 8] ^ w[t - 14] ^ w[t - 16], 1);
        int next = Integer.rotateLeft(a, 5) + sha1Round(t, b, c, d) + e + w[t];
        e = d;
        d = c;
        c = Integer.rotateLeft(b, 30);
        b = a;
        a = next;
      }
      hash = new int[] {hash[0] + a, hash[1] + b, hash[2] + c, hash[3] + d, hash[4] + e};
    }
    return (long) hash[0] << 32 | (hash[1] & 0xffffffffL);
  }

  private static int sha1Round(int t, int b, int c, int d) {
    if (t < 20) {
      return ((b & c) | (~b & d)) + 0x5a827999;
    }
    if (t >= 40 && t < 60) {
      return ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc;
    }
    return (b ^ c ^ d) + (t < 40 ? 0x6ed9eba1 : 0xca62c1d6);
  }
}
