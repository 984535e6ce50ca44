package mpi.internal.objects;

import static java.io.ObjectStreamConstants.SC_SERIALIZABLE;
import static java.io.ObjectStreamConstants.SC_WRITE_METHOD;
import static java.io.ObjectStreamConstants.TC_BLOCKDATA;
import static java.io.ObjectStreamConstants.TC_ENDBLOCKDATA;
import static java.io.ObjectStreamConstants.TC_NULL;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.ConcurrentModificationException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import mpi.internal.Native;

/**
 * The common collections, by exact class, in the forms that Java SE's "Serialized Form" specifies.
 * Each is a head, its items, and a tail. The items of a map are keys and values in turn.
 */
enum Container {
  ARRAY_LIST(ArrayList.class, 8683452581122892189L),
  LINKED_LIST(LinkedList.class, 876323262645176354L),
  ARRAY_DEQUE(ArrayDeque.class, 2340985798034038923L),
  HASH_MAP(HashMap.class, 362498820763181265L),
  LINKED_HASH_MAP(LinkedHashMap.class, 3801124242820219131L),
  HASH_SET(HashSet.class, -5024744406713321676L),
  LINKED_HASH_SET(LinkedHashSet.class, -2851667679971038690L),
  TREE_MAP(TreeMap.class, 919286545866124006L),
  TREE_SET(TreeSet.class, -2479143000061671589L);

  private static final int DEFAULT_BUCKETS = 16;
  private static final int MAX_BUCKETS = 1 << 30;

  final boolean isMap;
  final boolean isHashed;
  final boolean isSorted;
  private final Class<?> type;
  private final long serialVersion;

  Container(Class<?> type, long serialVersion) {
    this.type = type;
    this.serialVersion = serialVersion;
    isMap = Map.class.isAssignableFrom(type);
    isHashed = HashMap.class.isAssignableFrom(type) || HashSet.class.isAssignableFrom(type);
    isSorted = type == TreeMap.class || type == TreeSet.class;
  }

  /** Null if the class is none of these. */
  static Container of(Class<?> type) {
    for (Container container : values()) {
      if (container.type == type) {
        return container;
      }
    }
    return null;
  }

  void describe(Descriptor built) throws IOException {
    int hooked = SC_SERIALIZABLE | SC_WRITE_METHOD;
    if (this == LINKED_HASH_MAP) {
      built.addClass(type.getName(), serialVersion, SC_SERIALIZABLE, 1);
      built.addField("accessOrder", boolean.class);
      HASH_MAP.describe(built);
    } else if (this == LINKED_HASH_SET) {
      built.addClass(type.getName(), serialVersion, SC_SERIALIZABLE, 0);
      HASH_SET.describe(built);
    } else if (this == HASH_MAP) {
      built.addClass(type.getName(), serialVersion, hooked, 2);
      built.addField("loadFactor", float.class);
      built.addField("threshold", int.class);
    } else if (this == ARRAY_LIST) {
      built.addClass(type.getName(), serialVersion, hooked, 1);
      built.addField("size", int.class);
    } else if (this == TREE_MAP) {
      built.addClass(type.getName(), serialVersion, hooked, 1);
      built.addField("comparator", Comparator.class);
    } else {
      built.addClass(type.getName(), serialVersion, hooked, 0);
    }
  }

  /** Writes the head and returns the items, or returns null if this instance needs java.io. */
  Object[] writeHead(Object instance, Sink out) {
    // No Java API reveals a load factor or an access order, and java.io keeps both.
    float loadFactor = isHashed ? Native.hashSettings(instance) : 1;
    if (!(loadFactor > 0) || (isSorted && comparator(instance) != null)) {
      return null;
    }
    Object[] items = isMap ? flatten((Map<?, ?>) instance) : ((Collection<?>) instance).toArray();
    int size = isMap ? items.length / 2 : items.length;
    if (isHashed && isMap) {
      out.writeInt(Float.floatToIntBits(loadFactor));
      out.writeInt(0); // The threshold, which a reader works out anew, as it does the buckets.
    } else if (this == ARRAY_LIST) {
      out.writeInt(size);
    } else if (isSorted) {
      out.write(TC_NULL);
    }
    out.write(TC_BLOCKDATA);
    out.write(blockDataLength());
    if (isHashed) {
      out.writeInt(DEFAULT_BUCKETS);
      if (!isMap) {
        out.writeInt(Float.floatToIntBits(loadFactor));
      }
    }
    out.writeInt(size);
    return items;
  }

  private int blockDataLength() {
    if (isHashed) {
      return isMap ? 8 : 12;
    }
    return 4;
  }

  private Object comparator(Object sorted) {
    return isMap ? ((TreeMap<?, ?>) sorted).comparator() : ((TreeSet<?>) sorted).comparator();
  }

  private static Object[] flatten(Map<?, ?> map) {
    Object[] items = new Object[2 * map.size()];
    int used = 0;
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      items[used++] = entry.getKey();
      items[used++] = entry.getValue();
    }
    if (used != items.length) {
      throw new ConcurrentModificationException();
    }
    return items;
  }

  void writeTail(Sink out) {
    out.write(TC_ENDBLOCKDATA);
    if (this == LINKED_HASH_MAP) {
      out.write(0); // Insertion order.
    }
  }

  /** Reads the head up to the size, and returns the load factor if there is one. */
  float readHead(Source in) {
    float loadFactor = 1;
    if (isHashed && isMap) {
      loadFactor = Float.intBitsToFloat(in.readInt());
      in.readInt();
    } else if (this == ARRAY_LIST) {
      in.readInt();
    } else if (isSorted) {
      in.expect(TC_NULL);
    }
    in.expect(TC_BLOCKDATA);
    in.expect(blockDataLength());
    if (isHashed) {
      in.readInt();
      if (!isMap) {
        loadFactor = Float.intBitsToFloat(in.readInt());
      }
    }
    Source.require(loadFactor > 0);
    return Math.min(Math.max(loadFactor, 0.25f), 4); // As readObject limits it.
  }

  /** An empty instance, with as many buckets as java.io would give it: they decide its order. */
  Object create(int size, float loadFactor) {
    if (isHashed && isMap && size == 0 && loadFactor == 0.75f) {
      return this == HASH_MAP ? new HashMap<>() : new LinkedHashMap<>();
    }
    switch (this) {
      case ARRAY_LIST:
        return new ArrayList<>(size);
      case LINKED_LIST:
        return new LinkedList<>();
      case ARRAY_DEQUE:
        return new ArrayDeque<>(size);
      case HASH_MAP:
        return new HashMap<>(mapBuckets(size, loadFactor), loadFactor);
      case LINKED_HASH_MAP:
        return new LinkedHashMap<>(mapBuckets(size, loadFactor), loadFactor);
      case HASH_SET:
        return new HashSet<>(setBuckets(size, loadFactor), loadFactor);
      case LINKED_HASH_SET:
        return new LinkedHashSet<>(setBuckets(size, loadFactor), loadFactor);
      case TREE_MAP:
        return new TreeMap<>();
      default:
        return new TreeSet<>();
    }
  }

  private static int mapBuckets(int size, float loadFactor) {
    double needed =
        Jvm.VERSION >= 19 ? Math.ceil(size / (double) loadFactor) : size / loadFactor + 1;
    return (int) Math.min(Math.max(needed, DEFAULT_BUCKETS), MAX_BUCKETS);
  }

  private static int setBuckets(int size, float loadFactor) {
    return (int) Math.min(size * (1 / loadFactor), MAX_BUCKETS);
  }

  /** Reads the tail, and puts the items into an instance from {@link #create}. */
  @SuppressWarnings("unchecked") // A new collection holds any object.
  void fill(Object instance, Object[] items, Source in) {
    in.expect(TC_ENDBLOCKDATA);
    if (this == LINKED_HASH_MAP) {
      in.expect(0);
    }
    if (isMap) {
      Map<Object, Object> map = (Map<Object, Object>) instance;
      for (int i = 0; i < items.length; i += 2) {
        map.put(items[i], items[i + 1]);
      }
    } else {
      Collection<Object> collection = (Collection<Object>) instance;
      for (Object item : items) {
        collection.add(item);
      }
    }
  }
}
