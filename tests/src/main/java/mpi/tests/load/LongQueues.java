package mpi.tests.load;

import java.util.ArrayList;
import java.util.List;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;

/** Times rank 0's messages to itself while other messages and receives wait. */
public final class LongQueues {
  private static final int[] ONE = new int[1];

  private LongQueues() {}

  public static void main(String[] args) {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    for (int waiting : new int[] {1000, 100_000}) {
      List<Request> receives = new ArrayList<>();
      for (int tag = 1; tag <= waiting; tag++) {
        if (world.Rank() == 0) {
          receives.add(world.Irecv(new int[1], 0, 1, MPI.INT, MPI.ANY_SOURCE, waiting + tag));
        } else {
          world.Send(new int[] {tag}, 0, 1, MPI.INT, 0, tag);
        }
      }
      world.Barrier();
      if (world.Rank() == 0) {
        System.out.println("nanos" + waiting + " " + fastestRound(world));
        receives.forEach(Request::Cancel);
        receives.forEach(Request::Wait);
        for (int tag = waiting; tag > 0; tag--) {
          world.Recv(ONE, 0, 1, MPI.INT, 1, tag);
          if (ONE[0] != tag) {
            throw new AssertionError("tag " + tag + " gave " + ONE[0]);
          }
        }
      }
      world.Barrier();
    }
    MPI.Finalize();
  }

  private static long fastestRound(Intracomm world) {
    long fastest = Long.MAX_VALUE;
    for (int round = 0; round < 200; round++) {
      long start = System.nanoTime();
      for (int i = 0; i < 60; i++) {
        world.Send(ONE, 0, 1, MPI.INT, 0, 0);
        world.Recv(
            ONE, 0, 1, MPI.INT, i % 3 == 1 ? MPI.ANY_SOURCE : 0, i % 3 == 2 ? MPI.ANY_TAG : 0);
      }
      fastest = Math.min(fastest, System.nanoTime() - start);
    }
    return fastest;
  }
}
