package mpi.tests.load;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;

/** Sixteen threads on each of two ranks exchange arrays while the collector moves them. */
public final class ThreadsAndGarbage {
  private static final int THREADS = 16;
  private static final int ROUNDS = 150;

  private ThreadsAndGarbage() {}

  public static void main(String[] args) throws ExecutionException, InterruptedException {
    MPI.Init(args);
    ExecutorService pool = Executors.newFixedThreadPool(THREADS);
    List<Future<?>> workers = new ArrayList<>();
    for (int i = 0; i < THREADS; i++) {
      int thread = i;
      Intracomm own = (Intracomm) MPI.COMM_WORLD.clone();
      workers.add(pool.submit(() -> work(thread, own)));
    }
    for (Future<?> worker : workers) {
      while (!worker.isDone()) {
        System.gc();
        Thread.sleep(10);
      }
      worker.get();
    }
    pool.shutdown();
    MPI.Finalize();
    long collections =
        ManagementFactory.getGarbageCollectorMXBeans().stream()
            .mapToLong(GarbageCollectorMXBean::getCollectionCount)
            .sum();
    System.out.println("collections " + collections);
  }

  private static void work(int thread, Intracomm own) {
    Intracomm world = MPI.COMM_WORLD;
    int other = 1 - world.Rank();
    SplittableRandom sizes = new SplittableRandom(thread);
    for (int round = 0; round < ROUNDS; round++) {
      int length = sizes.nextInt(1 << sizes.nextInt(17));
      int[] mine = data(length, thread, round, world.Rank());
      int[] expected = data(length, thread, round, other);
      int[] got = new int[length];
      if (round % 3 == 0) {
        world.Sendrecv(
            mine, 0, length, MPI.INT, other, thread, got, 0, length, MPI.INT, other, thread);
      } else if (round % 3 == 1) {
        Request receive = world.Irecv(got, 0, length, MPI.INT, MPI.ANY_SOURCE, thread);
        world.Ssend(mine, 0, length, MPI.INT, other, thread);
        receive.Wait();
      } else {
        own.Allreduce(mine, 0, got, 0, length, MPI.INT, MPI.SUM);
        Arrays.setAll(expected, i -> expected[i] + mine[i]);
      }
      if (!Arrays.equals(expected, got)) {
        throw new AssertionError("wrong data on thread " + thread + " in round " + round);
      }
    }
  }

  private static int[] data(int length, int thread, int round, int rank) {
    int[] data = new int[length];
    Arrays.setAll(data, i -> (i + 1) * 0x9E3779B1 ^ (round * THREADS + thread) * 2 + rank);
    return data;
  }
}
