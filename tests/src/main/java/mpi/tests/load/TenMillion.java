package mpi.tests.load;

import java.io.IOException;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;

/**
 * Two ranks exchange ten million messages, and print how much they grew after the first million.
 */
public final class TenMillion {
  private static final int WINDOW = 1000;

  private TenMillion() {}

  public static void main(String[] args) throws IOException {
    MPI.Init(args);
    exchange(MPI.COMM_WORLD, 1_000_000);
    long before = Memory.privateBytes();
    exchange(MPI.COMM_WORLD, 9_000_000);
    System.out.println("growth " + (Memory.privateBytes() - before));
    MPI.Finalize();
  }

  private static void exchange(Intracomm world, int messages) {
    int other = 1 - world.Rank();
    int[] out = new int[WINDOW];
    int[] in = new int[WINDOW];
    Request[] receives = new Request[WINDOW / 2];
    // No tag is used twice, so that nothing may be kept for each.
    for (int first = 0; first < messages / 2; first += WINDOW) {
      for (int i = 0; i < WINDOW; i += 2) {
        receives[i / 2] = world.Irecv(in, i, 1, MPI.INT, other, first + i);
        out[i] = first + i;
        out[i + 1] = first + i + 1;
        world.Isend(out, i, 1, MPI.INT, other, first + i);
        world.Send(out, i + 1, 1, MPI.INT, other, first + i + 1);
      }
      Request.Waitall(receives);
      for (int i = 1; i < WINDOW; i += 2) {
        world.Recv(in, i, 1, MPI.INT, other, first + i);
        if (in[i - 1] != out[i - 1] || in[i] != out[i]) {
          throw new AssertionError("message " + (first + i) + " is wrong");
        }
      }
    }
  }
}
