package mpi.internal.objects;

import java.util.Arrays;

/**
 * The objects written so far in one block, by identity, each with a number.
 *
 * <p>An object's first identity hash is a call into the JVM that costs more than writing it. So a
 * few objects are just searched, and others may bring a hash of their value, which is tried first.
 */
final class Handles {
  /** In place of a value's hash, for objects that go by identity alone. */
  static final int NO_HASH = 0;

  private static final int SEARCHED = 8;
  private static final int VALUE_PROBES = 4;
  private static final int GOLDEN_RATIO = 0x9e3779b9;

  /** Up to this many entries the tables fit the cache. They are then kept sparse, and reused. */
  private static final int CACHED = 1 << 14;

  /** What one block leaves for the next. It holds no references, which are slow to store there. */
  static final class Tables {
    private int[] numbers = new int[SEARCHED];
    private int[] hashes = new int[SEARCHED];
    private int[] slots = new int[0];
    private int expected;
  }

  /** The entries in use. A new key gets the next one. */
  int size;

  int[] numbers;
  private int[] hashes;
  private Object[] keys;

  /** How many of the first entries are found by searching. */
  private int searched;

  /** Open addressing for the others: an entry plus one, or 0 where free. */
  private int[] slots;

  private int shift;
  private final Tables tables;

  Handles(Tables tables) {
    this.tables = tables;
    numbers = tables.numbers;
    hashes = tables.hashes;
    keys = new Object[SEARCHED];
    if (tables.expected > SEARCHED) {
      resize(2 * Integer.highestOneBit(tables.expected));
    }
  }

  /** Lets a block like this one start with tables of the right size. */
  void noteSize() {
    tables.expected = Math.min(size, CACHED - 1);
  }

  /** Returns the key's entry, or adds it with this number and returns -1. */
  int findOrAdd(Object key, int valueHash, int number) {
    if (size == keys.length) {
      resize(size * (size < CACHED ? 4 : 2));
    }
    for (int entry = 0; entry < searched; entry++) {
      if (keys[entry] == key) {
        return entry;
      }
    }
    if (slots == null) {
      searched++;
    } else {
      int slot = valueHash * GOLDEN_RATIO >>> shift;
      if (valueHash == NO_HASH || slots[slot] != 0) {
        slot = probe(key, valueHash);
        if (slots[slot] != 0) {
          return slots[slot] - 1;
        }
      }
      slots[slot] = size + 1;
      hashes[size] = valueHash;
    }
    keys[size] = key;
    numbers[size++] = number;
    return -1;
  }

  /** The slot that has the key, or the free one where it belongs. */
  private int probe(Object key, int valueHash) {
    int hash = valueHash;
    for (int probes = valueHash == NO_HASH ? VALUE_PROBES : 0; ; probes++) {
      // Many equal values would all probe the same slots, so they part by identity after a few.
      if (probes == VALUE_PROBES) {
        hash = System.identityHashCode(key);
      } else if (probes == 1) {
        hash += Primitives.hashOfEnd(key, true); // Not sooner, as it is seldom in a cache.
      }
      int slot = hash * GOLDEN_RATIO >>> shift;
      if (slots[slot] == 0 || keys[slots[slot] - 1] == key) {
        return slot;
      }
      hash = hash * 69069 + 1; // A generator of full period, so a free slot will come.
    }
  }

  private void resize(int capacity) {
    int slotCount = capacity * (capacity <= CACHED ? 4 : 2);
    keys = Arrays.copyOf(keys, capacity);
    if (numbers.length < capacity) {
      numbers = Arrays.copyOf(numbers, capacity);
      hashes = Arrays.copyOf(hashes, capacity);
    }
    if (slotCount <= tables.slots.length) {
      slots = tables.slots;
      Arrays.fill(slots, 0, slotCount, 0);
    } else {
      slots = new int[slotCount];
    }
    if (capacity <= CACHED) {
      tables.numbers = numbers;
      tables.hashes = hashes;
      tables.slots = slots;
    }
    shift = Integer.numberOfLeadingZeros(slotCount) + 1;
    for (int entry = searched; entry < size; entry++) {
      slots[probe(keys[entry], hashes[entry])] = entry + 1;
    }
  }
}
