package examples;

import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Status;

/**
 * Counts primes. Rank 0 hands a range of numbers to whichever worker is free. Argument: [LIMIT].
 */
public class MasterAndWorkers {
  private static final int RANGE = 50_000;
  private static final int WORK = 1;
  private static final int RESULT = 2;
  private static final int STOP = 3;

  public static void main(String[] args) {
    args = MPI.Init(args);
    int limit = args.length > 0 ? Integer.parseInt(args[0]) : 5_000_000;
    Intracomm world = MPI.COMM_WORLD;
    if (world.Size() < 2) {
      throw new IllegalArgumentException("A master needs workers: run with -np 2 or more");
    }
    if (world.Rank() == 0) {
      System.out.println(master(world, limit) + " primes below " + limit);
    } else {
      worker(world);
    }
    MPI.Finalize();
  }

  private static int master(Intracomm world, int limit) {
    int primes = 0;
    int next = 2;
    int workers = world.Size() - 1;
    int[] found = new int[1];
    while (workers > 0) {
      Status status = world.Recv(found, 0, 1, MPI.INT, MPI.ANY_SOURCE, RESULT);
      primes += found[0];
      if (next < limit) {
        int[] range = {next, next + Math.min(RANGE, limit - next)};
        world.Send(range, 0, 2, MPI.INT, status.source, WORK);
        next = range[1];
      } else {
        world.Send(new int[0], 0, 0, MPI.INT, status.source, STOP);
        workers--;
      }
    }
    return primes;
  }

  /** Each result also asks for more work. The first is for an empty range. */
  private static void worker(Intracomm world) {
    int[] range = {0, 0};
    do {
      int found =
          (int) IntStream.range(range[0], range[1]).filter(MasterAndWorkers::isPrime).count();
      world.Send(new int[] {found}, 0, 1, MPI.INT, 0, RESULT);
    } while (world.Recv(range, 0, 2, MPI.INT, 0, MPI.ANY_TAG).tag == WORK);
  }

  private static boolean isPrime(int number) {
    int root = (int) Math.sqrt(number);
    for (int divisor = 2; divisor <= root; divisor++) {
      if (number % divisor == 0) {
        return false;
      }
    }
    return true;
  }
}
