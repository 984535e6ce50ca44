package mpi.tests.system;

import java.io.IOException;
import mpi.Intracomm;
import mpi.MPI;

/** Makes the ranks' signs of life arrive behind messages that take long. */
public final class Backlogs {
  private static final int TASKS = 2000;
  private static final long WORK_MILLIS = 3;
  private static final int LONG_MESSAGE = 3_000_000;

  private Backlogs() {}

  /** Takes {@code slow} or {@code stop}. */
  public static void main(String[] args) throws IOException, InterruptedException {
    boolean isSlow = MPI.Init(args)[0].equals("slow");
    MPI.COMM_WORLD.Barrier();
    if (isSlow) {
      workSlowly(MPI.COMM_WORLD);
    } else {
      stopWhileSending(MPI.COMM_WORLD);
    }
    MPI.Finalize();
  }

  /** Rank 0 sends all tasks at once, and rank 1 takes one after the other. */
  private static void workSlowly(Intracomm world) throws InterruptedException {
    int[] task = new int[1];
    for (int i = 0; i < TASKS; i++) {
      if (world.Rank() == 0) {
        world.Send(new int[] {i}, 0, 1, MPI.INT, 1, 0);
        continue;
      }
      world.Recv(task, 0, 1, MPI.INT, 0, 0);
      if (task[0] != i) {
        throw new AssertionError("task " + task[0] + " came in place of " + i);
      }
      Thread.sleep(WORK_MILLIS);
    }
  }

  /** Rank 2 is stopped amid long messages to rank 0, while rank 1 is well. */
  private static void stopWhileSending(Intracomm world) throws IOException, InterruptedException {
    if (world.Rank() == 2) {
      new ProcessBuilder("sh", "-c", "sleep 1; kill -STOP $PPID").start();
    }
    byte[] message = new byte[LONG_MESSAGE];
    while (true) {
      if (world.Rank() == 0) {
        world.Recv(message, 0, message.length, MPI.BYTE, 2, 0);
      } else if (world.Rank() == 2) {
        world.Send(message, 0, message.length, MPI.BYTE, 0, 0);
      } else {
        Thread.sleep(1000);
      }
    }
  }
}
