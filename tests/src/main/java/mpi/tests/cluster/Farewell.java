package mpi.tests.cluster;

import java.util.Arrays;
import mpi.MPI;

/**
 * Rank 0 sends more than a socket holds, and exits without Finalize and with a message unread. Rank
 * 1 is busy meanwhile, and must still get all of it.
 */
public final class Farewell {
  private static final int BYTES = 30_000_000;

  private Farewell() {}

  public static void main(String[] args) throws InterruptedException {
    MPI.Init(args);
    byte[] expected = new byte[BYTES];
    Arrays.fill(expected, (byte) 7);
    if (MPI.COMM_WORLD.Rank() == 0) {
      MPI.COMM_WORLD.Isend(expected, 0, BYTES, MPI.BYTE, 1, 0);
      System.exit(0);
    }
    MPI.COMM_WORLD.Send(new int[1], 0, 1, MPI.INT, 0, 5);
    Thread.sleep(1000);
    byte[] received = new byte[BYTES];
    MPI.COMM_WORLD.Recv(received, 0, BYTES, MPI.BYTE, 0, 0);
    System.out.println(Arrays.equals(expected, received) ? "intact" : "damaged");
    MPI.Finalize();
  }
}
