package bench.rank;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The objects that the benchmark sends. */
final class Shapes {
  private Shapes() {}

  /** An array of the shape's own class, as a user would declare it. */
  static Object[] array(String shape, int length) {
    Object[] array = (Object[]) Array.newInstance(create(shape, 0).getClass(), length);
    Arrays.setAll(array, i -> create(shape, i));
    return array;
  }

  private static Object create(String shape, int seed) {
    switch (shape) {
      case "string":
        return "a short message, number " + seed;
      case "particle":
        return new Particle(seed);
      case "map":
        return map(seed);
      case "row":
        double[] row = new double[256];
        Arrays.fill(row, seed);
        return row;
      case "tree":
        return new Node(10, 1);
      case "records":
        return records();
      case "wide":
        return new Wide(seed);
      case "hooked":
        return new Hooked(seed);
      default:
        throw new IllegalArgumentException("no shape is named " + shape);
    }
  }

  private static Map<String, Integer> map(int seed) {
    Map<String, Integer> map = new HashMap<>();
    for (int i = 0; i < 100; i++) {
      map.put("key" + (100 * seed + i), 1000 * seed + i);
    }
    return map;
  }

  /** Java 8 has no records, so theirs is compiled with the driver and found by name. */
  private static List<Object> records() {
    List<Object> trades = new ArrayList<>();
    try {
      for (int i = 0; i < 1000; i++) {
        trades.add(Class.forName("bench.records.Trade").getConstructor(int.class).newInstance(i));
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
    return trades;
  }

  /** A small object: six fields. */
  static final class Particle implements Serializable {
    private static final long serialVersionUID = 1L;

    int id;
    double x;
    double y;
    double z;
    double mass;
    String name;

    Particle(int id) {
      this.id = id;
      x = id * 0.5;
      y = id * 0.25;
      z = -id;
      mass = 1 + id % 7;
      name = "p" + id;
    }
  }

  /** A full binary tree. */
  static final class Node implements Serializable {
    private static final long serialVersionUID = 1L;

    final int key;
    final Node left;
    final Node right;

    Node(int height, int key) {
      this.key = key;
      left = height > 1 ? new Node(height - 1, 2 * key) : null;
      right = height > 1 ? new Node(height - 1, 2 * key + 1) : null;
    }
  }

  /** A row of a table: 24 fields of every kind. */
  static final class Wide implements Serializable {
    private static final long serialVersionUID = 1L;

    final long id;
    final String name;
    long created = 1_700_000_000_000L;
    long updated = 1_800_000_000_000L;
    int quantity = 12;
    int reserved = 3;
    int shelf = 4071;
    int supplier = 88;
    double price = 19.99;
    double cost = 11.25;
    double tax = 0.2;
    double weight = 1.375;
    float width = 20;
    float height = 30;
    float depth = 5;
    short aisle = 14;
    byte grade = 2;
    char unit = 'g';
    boolean fragile = true;
    boolean sold;
    String currency = "EUR";
    Integer rating = 4;
    Thread.State state = Thread.State.NEW;
    int[] sales = {3, 1, 4, 1, 5, 9, 2};

    Wide(int id) {
      this.id = id;
      name = "item " + id;
    }
  }

  /** A class that writes part of itself by hand. */
  static final class Hooked implements Serializable {
    private static final long serialVersionUID = 1L;

    final String label;
    transient long stamp;

    Hooked(int seed) {
      label = "entry " + seed;
      stamp = seed;
    }

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
      out.writeLong(stamp);
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      stamp = in.readLong();
    }
  }
}
