package mpi.internal.objects;

import java.nio.ByteBuffer;

/** Single primitive values, named by the JVM's type codes: I for int, J for long and so on. */
final class Primitives {
  private static final String CODES = "BZCSIFJDV";
  private static final Class<?>[] TYPES = {
    byte.class,
    boolean.class,
    char.class,
    short.class,
    int.class,
    float.class,
    long.class,
    double.class,
    void.class
  };

  private Primitives() {}

  static char code(Class<?> type) {
    for (int i = 0; i < TYPES.length; i++) {
      if (TYPES[i] == type) {
        return CODES.charAt(i);
      }
    }
    return type.isArray() ? '[' : 'L';
  }

  static int width(char code) {
    switch (code) {
      case 'B':
      case 'Z':
        return 1;
      case 'C':
      case 'S':
        return 2;
      case 'I':
      case 'F':
        return 4;
      default:
        return 8;
    }
  }

  static void put(char code, Object box, ByteBuffer view, int at) {
    switch (code) {
      case 'I':
        view.putInt(at, (Integer) box);
        break;
      case 'D':
        view.putDouble(at, (Double) box);
        break;
      case 'J':
        view.putLong(at, (Long) box);
        break;
      case 'F':
        view.putFloat(at, (Float) box);
        break;
      case 'S':
        view.putShort(at, (Short) box);
        break;
      case 'C':
        view.putChar(at, (Character) box);
        break;
      case 'B':
        view.put(at, (Byte) box);
        break;
      default:
        putBoolean(view, at, (Boolean) box);
    }
  }

  /** A new box each time, as with java.io: boxes that were distinct stay distinct. */
  static Object get(char code, ByteBuffer view, int at) {
    switch (code) {
      case 'I':
        return new Integer(view.getInt(at));
      case 'D':
        return new Double(view.getDouble(at));
      case 'J':
        return new Long(view.getLong(at));
      case 'F':
        return new Float(view.getFloat(at));
      case 'S':
        return new Short(view.getShort(at));
      case 'C':
        return new Character(view.getChar(at));
      case 'B':
        return new Byte(view.get(at));
      default:
        return new Boolean(getBoolean(view, at));
    }
  }

  /** A hash of a box, with no virtual call for the commonest. */
  static int hash(Object box) {
    return box instanceof Integer ? (Integer) box : box.hashCode();
  }

  /** A hash of the first or the last element of the commonest arrays. */
  static int hashOfEnd(Object value, boolean last) {
    if (value instanceof double[] && ((double[]) value).length > 0) {
      double[] row = (double[]) value;
      return 31 * Double.hashCode(row[last ? row.length - 1 : 0]) + 1;
    }
    if (value instanceof int[] && ((int[]) value).length > 0) {
      int[] row = (int[]) value;
      return 31 * row[last ? row.length - 1 : 0] + 1;
    }
    return Handles.NO_HASH;
  }

  /** Writes the low bytes of a number, big-endian. */
  static void putBits(int width, long bits, byte[] bytes, int at) {
    for (int i = 0; i < width; i++) {
      bytes[at + i] = (byte) (bits >> Byte.SIZE * (width - 1 - i));
    }
  }

  static long getBits(int width, byte[] bytes, int at) {
    long bits = bytes[at];
    for (int i = 1; i < width; i++) {
      bits = bits << Byte.SIZE | bytes[at + i] & 0xff;
    }
    return bits;
  }

  static void putBoolean(ByteBuffer view, int at, boolean value) {
    view.put(at, (byte) (value ? 1 : 0));
  }

  static boolean getBoolean(ByteBuffer view, int at) {
    return view.get(at) != 0;
  }
}
