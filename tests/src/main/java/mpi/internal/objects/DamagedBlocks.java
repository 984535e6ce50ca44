package mpi.internal.objects;

import static mpi.internal.objects.Copies.check;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Random;
import mpi.internal.Failure;

/**
 * Decodes damaged blocks. Each gives objects or a Failure, in little memory, and all or nothing.
 */
public final class DamagedBlocks {
  private static final int TRIES_PER_GRAPH = 25;
  private static final long SPARE_BYTES = 16 << 20;
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private DamagedBlocks() {}

  /** Takes the first seed and the number of seeds. */
  public static void main(String[] args) {
    long first = Long.parseLong(args[0]);
    int seeds = Integer.parseInt(args[1]);
    int refused = 0;
    for (long seed = first; seed < first + seeds; seed++) {
      Object[] message = RandomGraph.message(seed);
      byte[] block = Copies.encode(message);
      Random random = new Random(seed);
      for (int i = 0; i < TRIES_PER_GRAPH; i++) {
        int count = message.length + (random.nextInt(20) == 0 ? 1 : 0);
        String which = "seed " + seed + ", try " + i;
        refused +=
            isRefused(damage(block, random), count, i % 2 == 0 ? random : null, which) ? 1 : 0;
      }
      Copies.decode(block, new Object[message.length]);
    }
    check(refused > seeds * TRIES_PER_GRAPH / 2, "most damage is noticed: " + refused);
    System.out.println(seeds * TRIES_PER_GRAPH + " damaged blocks did no harm");
  }

  private static byte[] damage(byte[] block, Random random) {
    byte[] damaged = block.clone();
    for (int changes = 1 + random.nextInt(3); changes > 0 && damaged.length > 0; changes--) {
      int at = random.nextInt(damaged.length);
      switch (random.nextInt(6)) {
        case 0:
          damaged = Arrays.copyOf(damaged, at);
          break;
        case 1:
          int from = random.nextInt(damaged.length);
          int length = Math.min(random.nextInt(16), damaged.length - Math.max(from, at));
          System.arraycopy(damaged, from, damaged, at, length);
          break;
        case 2:
          damaged[at] = (byte) (0x70 + random.nextInt(16)); // A tag, or a huge length.
          break;
        case 3:
          damaged[at]++;
          break;
        default:
          damaged[at] = (byte) random.nextInt();
      }
    }
    return damaged;
  }

  private static boolean isRefused(byte[] block, int count, Random pieces, String which) {
    Object[] into = new Object[count];
    Arrays.fill(into, which);
    long before = allocated();
    boolean refused = false;
    try {
      if (pieces == null) {
        Copies.decode(block, into);
      } else {
        Copies.decodeInPieces(block, into, pieces);
      }
    } catch (Failure e) {
      refused = true;
      check(!(e.getCause() instanceof OutOfMemoryError), which + " ran out of memory");
      check(Arrays.stream(into).allMatch(which::equals), which + " stored part of a message");
    }
    long used = allocated() - before;
    check(used < SPARE_BYTES + 100L * block.length, which + " allocated " + used + " bytes");
    return refused;
  }

  private static long allocated() {
    return THREADS.getThreadAllocatedBytes(Thread.currentThread().getId());
  }
}
