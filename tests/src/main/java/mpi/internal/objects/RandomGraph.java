package mpi.internal.objects;

import java.io.Serializable;
import java.lang.reflect.Array;
import java.lang.reflect.Proxy;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** The message that a seed stands for. Objects are shared and form cycles, across elements too. */
final class RandomGraph {
  private static final float[] LOAD_FACTORS = {0.75f, 0.75f, 0.1f, 0.5f, 1, 3, 9};
  private static final BiFunction<Random, Supplier<Object>, Object> RECORDS = recordMaker();

  private final Random random;
  private final boolean custom;
  private final List<Object> made = new ArrayList<>();
  private final List<Samples.Vertex> vertices = new ArrayList<>();
  private int budget;

  private RandomGraph(long seed) {
    random = new Random(seed * 0x9e3779b97f4a7c15L);
    custom = random.nextInt(4) == 0;
    budget = 1 << random.nextInt(9);
  }

  static Object[] message(long seed) {
    RandomGraph graph = new RandomGraph(seed);
    if (seed % 4 == 2) {
      return Arrays.copyOf(graph.run(), 1);
    }
    return seed % 16 == 15 ? graph.run() : graph.fill(new Object[1 + graph.random.nextInt(6)]);
  }

  /** Records need a newer compiler than the one for this class, so they are with the drivers. */
  @SuppressWarnings("unchecked")
  private static BiFunction<Random, Supplier<Object>, Object> recordMaker() {
    try {
      return Jvm.VERSION < 17
          ? (random, any) -> any.get()
          : (BiFunction<Random, Supplier<Object>, Object>)
              Class.forName("mpi.tests.objects.RandomRecords").getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  private <T> T keep(T value) {
    made.add(value);
    return value;
  }

  private Object[] fill(Object[] array) {
    Arrays.setAll(array, i -> any());
    return array;
  }

  private int size() {
    return random.nextInt(8) == 0 ? random.nextInt(50) : random.nextInt(4);
  }

  private Object any() {
    if (budget-- <= 0) {
      return random.nextBoolean() ? null : leaf();
    }
    switch (random.nextInt(custom ? 14 : 12)) {
      case 0:
        return made.isEmpty() ? null : made.get(random.nextInt(made.size()));
      case 1:
        return random.nextInt(4) == 0 ? keep(run()) : leaf();
      case 2:
        return keep(primitiveArray());
      case 3:
        return fill(keep(random.nextBoolean() ? new Object[size()] : new Serializable[size()]));
      case 4:
        return keep(new Samples.Leaves(random, string()));
      case 5:
        return child();
      case 6:
        return vertex();
      case 7:
        return sequence();
      case 8:
        return hashed();
      case 9:
        return sorted();
      case 10:
        return keep(RECORDS.apply(random, this::any));
      case 11:
        return keep(
            new Object[] {new String[][] {{string(), null}, null}, new Samples.Fraction(4)});
      default:
        return keep(customized());
    }
  }

  /** Mostly boxes of one class or flat objects, with nulls, repeats and others between them. */
  private Object[] run() {
    boolean ofBoxes = random.nextBoolean();
    Object[] items = new Object[1 + random.nextInt(20)];
    String shared = string();
    for (int i = 0; i < items.length; i++) {
      if (random.nextInt(5) == 0) {
        items[i] = random.nextBoolean() ? items[random.nextInt(items.length)] : leaf();
      } else if (ofBoxes) {
        items[i] = keep(random.nextInt(400));
      } else {
        Samples.Flat flat = random.nextInt(6) == 0 ? new Samples.FlatChild() : new Samples.Flat();
        flat.number = (short) random.nextInt(3);
        flat.precise = random.nextInt(2) / (double) random.nextInt(2);
        flat.first = random.nextBoolean() ? shared : string();
        flat.second = random.nextBoolean() ? null : flat.first;
        items[i] = keep(flat);
      }
    }
    return items;
  }

  private Object leaf() {
    long bits = random.nextLong() >> random.nextInt(64);
    Object[] choices = {
      string(),
      string(),
      (int) bits,
      bits,
      (short) bits,
      (byte) bits,
      (char) bits,
      bits > 0,
      (float) bits,
      1.0 / bits,
      Samples.Colour.values()[(int) bits & 1],
      Thread.State.NEW
    };
    return keep(choices[random.nextInt(choices.length)]);
  }

  private String string() {
    char[] chars = new char[random.nextInt(3000) == 0 ? 21_000 + random.nextInt(60_000) : size()];
    int[] ranges = {2, 128, 256, 0x900, 0x10000};
    int range = ranges[random.nextInt(ranges.length)];
    for (int i = 0; i < chars.length; i++) {
      chars[i] = (char) (range == 2 ? 'a' : random.nextInt(range));
    }
    return random.nextInt(20) == 0 ? "\ud800 lone \udc00" : new String(chars);
  }

  private Object primitiveArray() {
    Object[] kinds = {
      new byte[0], new short[0], new int[0], new long[0], new float[0], new double[0]
    };
    int length = size() * 2;
    int kind = random.nextInt(kinds.length + 2);
    if (kind == kinds.length) {
      return string().toCharArray();
    }
    Class<?> type = kind < kinds.length ? kinds[kind].getClass().getComponentType() : boolean.class;
    Object array = Array.newInstance(type, length);
    for (int i = 0; i < length; i++) {
      byte value = (byte) random.nextInt();
      Array.set(array, i, type == boolean.class ? (Object) (value > 0) : (Object) value);
    }
    return array;
  }

  private Object child() {
    Samples.Child child = keep(new Samples.Child());
    child.fromConstructor = 99;
    child.shadowed = random.nextLong();
    ((Samples.Parent) child).shadowed = random.nextInt();
    child.first = any();
    child.second = any();
    fill(child.third);
    return child;
  }

  private Samples.Vertex vertex() {
    Samples.Vertex vertex = keep(new Samples.Vertex());
    vertex.id = random.nextInt(1000);
    vertex.zone = string();
    vertices.add(vertex);
    vertex.attached = any();
    for (int i = random.nextInt(3); i > 0; i--) {
      vertex.neighbours.add(key());
    }
    return vertex;
  }

  /** A value whose hash is the same in every copy, so that copies iterate in the same order. */
  private Object key() {
    switch (random.nextInt(12)) {
      case 0:
        return vertices.isEmpty() ? null : vertices.get(random.nextInt(vertices.size()));
      case 1:
        return budget > 0 ? vertex() : null;
      case 2:
        return new ArrayList<>(Arrays.asList(leaf(), leaf()));
      default:
        return leaf();
    }
  }

  /** A crowded bucket orders keys of equal hash by their identity, differently in each copy. */
  private Object keyWithNewHash(Set<Integer> hashes) {
    Object key = key();
    return hashes.add(Objects.hashCode(key)) ? key : "key " + random.nextInt();
  }

  private Object sequence() {
    List<Collection<Object>> kinds =
        Arrays.asList(new ArrayList<>(), new LinkedList<>(), new ArrayDeque<>());
    Collection<Object> sequence = keep(kinds.get(random.nextInt(kinds.size())));
    for (int i = size(); i > 0; i--) {
      Object item = any();
      if (item != null || sequence instanceof List) {
        sequence.add(item);
      }
    }
    return sequence;
  }

  private Object hashed() {
    int size = size();
    int buckets = 1 << random.nextInt(9);
    float load = size == 0 ? 0.75f : LOAD_FACTORS[random.nextInt(LOAD_FACTORS.length)];
    boolean linked = random.nextBoolean();
    Set<Integer> hashes = new HashSet<>();
    if (random.nextBoolean()) {
      Collection<Object> set =
          keep(linked ? new LinkedHashSet<>(buckets, load) : new HashSet<>(buckets, load));
      for (int i = 0; i < size; i++) {
        set.add(linked && load < 1 && random.nextInt(4) == 0 ? child() : keyWithNewHash(hashes));
      }
      return set;
    }
    boolean accessOrder = custom && random.nextBoolean();
    Map<Object, Object> map =
        keep(
            linked
                ? new LinkedHashMap<>(buckets, load, accessOrder)
                : new HashMap<>(buckets, load));
    for (int i = 0; i < size; i++) {
      map.put(keyWithNewHash(hashes), any());
    }
    return map;
  }

  private Object sorted() {
    boolean ranked = random.nextInt(8) == 0;
    TreeMap<Object, Object> map = keep(new TreeMap<>());
    for (int i = size(); i > 0; i--) {
      map.put(ranked ? new Samples.Ranked(i) : string(), any());
    }
    return random.nextBoolean() ? map : keep(new TreeSet<>(map.keySet()));
  }

  private Object customized() {
    switch (random.nextInt(8)) {
      case 0:
        Samples.Hooked hooked = keep(new Samples.Hooked());
        hooked.extra = any();
        return hooked;
      case 1:
        Samples.External external = keep(new Samples.External());
        external.content = any();
        return external;
      case 2:
        Samples.OwnList list = keep(new Samples.OwnList());
        list.add(any());
        return list;
      case 3:
        TreeSet<String> set =
            new TreeSet<>(
                random.nextBoolean() ? new Samples.ByLength() : Collections.reverseOrder());
        Collections.addAll(set, string(), string(), string());
        return set;
      case 4:
        String captured = string();
        return (Samples.Hidden & Serializable) () -> captured;
      default:
        Class<?>[] interfaces = {Samples.Hidden.class};
        Object[] choices = {
          new Samples.Replaced(),
          Samples.Singleton.INSTANCE,
          new Samples.Listed(),
          BigInteger.valueOf(random.nextLong()),
          Collections.unmodifiableList(Arrays.asList(leaf(), leaf())),
          int.class,
          Samples.Child.class,
          Proxy.newProxyInstance(getClass().getClassLoader(), interfaces, new Samples.Handler())
        };
        return choices[random.nextInt(choices.length)];
    }
  }
}
