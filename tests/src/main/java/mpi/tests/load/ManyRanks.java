package mpi.tests.load;

import java.io.IOException;
import java.util.Arrays;
import mpi.Intracomm;
import mpi.MPI;

/** Every rank talks to every other until all inboxes have been used up once. */
public final class ManyRanks {
  private static final int BLOCK = 256;
  private static final int BLOCKS_FOR_EACH_INBOX = 256;

  private ManyRanks() {}

  public static void main(String[] args) throws IOException {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.Rank();
    int size = world.Size();
    int[] out = new int[BLOCK * size];
    int[] in = new int[out.length];
    Arrays.setAll(out, i -> rank * size + i / BLOCK);
    for (int round = 0; round < BLOCKS_FOR_EACH_INBOX / size; round++) {
      world.Alltoall(out, 0, BLOCK, MPI.INT, in, 0, BLOCK, MPI.INT);
    }
    for (int i = 0; i < in.length; i++) {
      if (in[i] != i / BLOCK * size + rank) {
        throw new AssertionError("element " + i + " is " + in[i]);
      }
    }
    world.Barrier();
    long[] shared = {Memory.sharedBytes()};
    world.Allreduce(shared, 0, shared, 0, 1, MPI.LONG, MPI.SUM);
    if (rank == 0) {
      System.out.println("shared " + shared[0]);
    }
    MPI.Finalize();
  }
}
