package examples;

import java.util.Arrays;
import java.util.SplittableRandom;
import mpi.Intracomm;
import mpi.MPI;

/** Sorts random keys across the ranks, so that rank 0 ends with the least. Argument: [KEYS]. */
public class SampleSort {
  private static final int SAMPLES_EACH = 64;

  public static void main(String[] args) {
    args = MPI.Init(args);
    long total = args.length > 0 ? Long.parseLong(args[0]) : 8_000_000;
    Intracomm world = MPI.COMM_WORLD;

    long first = total * world.Rank() / world.Size();
    long end = total * (world.Rank() + 1) / world.Size();
    int[] keys = new int[Math.toIntExact(end - first)];
    Arrays.setAll(keys, i -> new SplittableRandom(first + i).nextInt());

    long checksum = checksum(world, sort(world, keys));
    if (world.Rank() == 0) {
      System.out.println("Sorted " + total + " keys, checksum " + checksum);
    }
    MPI.Finalize();
  }

  private static int[] sort(Intracomm world, int[] keys) {
    int size = world.Size();
    Arrays.sort(keys);

    // Every rank sees the same samples, and so picks the same bounds between the ranks.
    int[] mine = new int[SAMPLES_EACH];
    if (keys.length > 0) {
      Arrays.setAll(mine, i -> keys[(int) ((long) keys.length * i / SAMPLES_EACH)]);
    }
    int[] samples = new int[SAMPLES_EACH * size];
    world.Allgather(mine, 0, SAMPLES_EACH, MPI.INT, samples, 0, SAMPLES_EACH, MPI.INT);
    Arrays.sort(samples);

    int[] sendCounts = new int[size];
    int owner = 0;
    for (int key : keys) {
      while (owner + 1 < size && key >= samples[SAMPLES_EACH * (owner + 1)]) {
        owner++;
      }
      sendCounts[owner]++;
    }
    int[] receiveCounts = new int[size];
    world.Alltoall(sendCounts, 0, 1, MPI.INT, receiveCounts, 0, 1, MPI.INT);

    int[] sendStarts = starts(sendCounts);
    int[] receiveStarts = starts(receiveCounts);
    int[] received = new int[Arrays.stream(receiveCounts).sum()];
    world.Alltoallv(
        keys,
        0,
        sendCounts,
        sendStarts,
        MPI.INT,
        received,
        0,
        receiveCounts,
        receiveStarts,
        MPI.INT);
    Arrays.sort(received);
    return received;
  }

  private static int[] starts(int[] counts) {
    int[] starts = new int[counts.length];
    for (int i = 1; i < counts.length; i++) {
      starts[i] = starts[i - 1] + counts[i - 1];
    }
    return starts;
  }

  /** The sum of each key times its place in the whole order, on rank 0. */
  private static long checksum(Intracomm world, int[] sorted) {
    long[] upToMine = new long[1];
    world.Scan(new long[] {sorted.length}, 0, upToMine, 0, 1, MPI.LONG, MPI.SUM);
    long place = upToMine[0] - sorted.length;
    long[] mine = new long[1];
    for (int key : sorted) {
      mine[0] += ++place * key;
    }
    long[] all = new long[1];
    world.Reduce(mine, 0, all, 0, 1, MPI.LONG, MPI.SUM, 0);
    return all[0];
  }
}
