package mpi.internal.objects;

import java.io.Externalizable;
import java.io.IOException;
import java.io.ObjectInput;
import java.io.ObjectInputStream;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamField;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Objects;
import java.util.Random;
import java.util.Set;

/** Classes that use each feature of serialization. Most leave their version to be computed. */
@SuppressWarnings("serial")
final class Samples {
  private Samples() {}

  /** Has state that is not serialized, and that a copy must still have right. */
  interface Hidden {
    Object hidden();
  }

  enum Colour {
    RED,
    GREEN {
      @Override
      public String toString() {
        return "a constant with a body";
      }
    }
  }

  /** Has only primitives and strings, so runs of them have a loop of their own. */
  static class Flat implements Serializable {
    short number;
    double precise;
    String first;
    String second;
  }

  static final class FlatChild extends Flat {
    long more;
  }

  static final class Leaves implements Serializable, Cloneable, Hidden {
    static int instances;
    private static final Object INITIALIZED = new Object();

    final byte tiny;
    private final boolean flag;
    protected char letter;
    public short small;
    volatile int number;
    final long large;
    float single;
    double precise;
    final String name;
    Integer box;
    Colour colour;
    transient Object skipped = INITIALIZED;

    Leaves(Random random, String name) {
      tiny = (byte) random.nextInt();
      flag = random.nextBoolean();
      letter = (char) random.nextInt();
      small = (short) random.nextInt();
      number = random.nextInt();
      large = random.nextLong();
      single = Float.intBitsToFloat(random.nextInt());
      precise = random.nextBoolean() ? -0.0 : Double.longBitsToDouble(random.nextLong());
      this.name = name;
      box = flag ? null : Integer.valueOf(tiny);
      colour = Colour.values()[random.nextInt(2)];
    }

    @Override
    public synchronized Object hidden() {
      return skipped == null;
    }

    static int[][] overloaded(String... names) {
      return new int[names.length][];
    }

    static long overloaded(long value, Colour colour) {
      return value + colour.ordinal();
    }
  }

  static class NotSerializableBase {
    int fromConstructor = 7;
  }

  static class Parent extends NotSerializableBase implements Serializable, Hidden {
    private static final long serialVersionUID = 5;
    int shadowed;
    Object first;

    @Override
    public Object hidden() {
      return fromConstructor;
    }
  }

  static final class Child extends Parent {
    long shadowed;
    Object second;
    final Object[] third = new Object[1];
  }

  static final class Fraction extends Number {
    private final int thirds;

    Fraction(int thirds) {
      this.thirds = thirds;
    }

    @Override
    public int intValue() {
      return thirds / 3;
    }

    @Override
    public long longValue() {
      return intValue();
    }

    @Override
    public float floatValue() {
      return thirds / 3f;
    }

    @Override
    public double doubleValue() {
      return thirds / 3d;
    }
  }

  /** A key that may be hashed while a cycle through it is still being read. */
  static final class Vertex implements Serializable {
    int id;
    Object attached;
    final Set<Object> neighbours = new HashSet<>();
    String zone;

    @Override
    public boolean equals(Object other) {
      return other instanceof Vertex
          && id == ((Vertex) other).id
          && Objects.equals(zone, ((Vertex) other).zone);
    }

    @Override
    public int hashCode() {
      return id + Objects.hashCode(zone);
    }
  }

  /** All copies compare as equal, so only a map that is restored without comparing keeps them. */
  static final class Ranked implements Serializable, Comparable<Ranked> {
    private final transient int rank;

    Ranked(int rank) {
      this.rank = rank;
    }

    @Override
    public int compareTo(Ranked other) {
      return Integer.compare(rank, other.rank);
    }
  }

  static final class ByLength implements Comparator<String>, Serializable {
    @Override
    public int compare(String left, String right) {
      return left.length() - right.length();
    }
  }

  static final class Hooked implements Serializable, Hidden {
    transient Object extra;
    private transient boolean wasRead;

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
      out.writeObject(extra);
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      extra = in.readObject();
      wasRead = true;
    }

    @Override
    public Object hidden() {
      return wasRead;
    }
  }

  static class ReplacingBase {
    Object writeReplace() {
      return "replaced";
    }
  }

  static final class Replaced extends ReplacingBase implements Serializable {}

  static final class Singleton implements Serializable, Hidden {
    static final Singleton INSTANCE = new Singleton();

    private Object readResolve() {
      return INSTANCE;
    }

    @Override
    public Object hidden() {
      return this == INSTANCE;
    }
  }

  static final class Listed implements Serializable, Hidden {
    private static final ObjectStreamField[] serialPersistentFields = {
      new ObjectStreamField("kept", int.class)
    };
    int kept = 1;
    int dropped = 2;

    @Override
    public Object hidden() {
      return dropped;
    }
  }

  /** Writes itself. */
  public static final class External implements Externalizable {
    Object content;

    public External() {}

    @Override
    public void writeExternal(ObjectOutput out) throws IOException {
      out.writeObject(content);
    }

    @Override
    public void readExternal(ObjectInput in) throws IOException, ClassNotFoundException {
      content = in.readObject();
    }
  }

  static final class OwnList extends ArrayList<Object> {
    int extra = 3;
  }

  static final class Handler implements InvocationHandler, Serializable {
    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) {
      return "from the handler";
    }
  }
}
