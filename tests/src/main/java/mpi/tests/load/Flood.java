package mpi.tests.load;

import java.io.IOException;
import java.util.Arrays;
import mpi.MPI;

/** Rank 0 sends 2 GiB of small messages to rank 1, which sleeps at first. */
public final class Flood {
  private static final int LENGTH = 128;
  private static final int MESSAGES = 1 << 21;

  private Flood() {}

  /** Takes {@code Send} or {@code Isend}. */
  public static void main(String[] args) throws IOException, InterruptedException {
    boolean blocking = MPI.Init(args)[0].equals("Send");
    boolean sends = MPI.COMM_WORLD.Rank() == 0;
    long before = Memory.peakBytes();
    MPI.COMM_WORLD.Barrier();
    Thread.sleep(sends ? 0 : 2000);
    long[] expected = new long[LENGTH];
    long[] received = new long[LENGTH];
    for (int i = 0; i < MESSAGES; i++) {
      Arrays.fill(expected, i);
      if (sends && blocking) {
        MPI.COMM_WORLD.Send(expected, 0, LENGTH, MPI.LONG, 1, 0);
      } else if (sends) {
        MPI.COMM_WORLD.Isend(expected, 0, LENGTH, MPI.LONG, 1, 0);
      } else {
        MPI.COMM_WORLD.Recv(received, 0, LENGTH, MPI.LONG, 0, 0);
        if (!Arrays.equals(expected, received)) {
          throw new AssertionError("message " + i + " is " + Arrays.toString(received));
        }
      }
    }
    MPI.Finalize();
    System.out.println((sends ? "sender " : "receiver ") + (Memory.peakBytes() - before));
  }
}
