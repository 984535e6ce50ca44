package examples;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import mpi.MPI;

/**
 * Sorts with a pipeline whose stages are threads. Each stage keeps the least number that it sees
 * and passes the others on. Several stages share a rank, and may all be waiting in Recv at once.
 */
public class SortingPipeline {
  private static final int[] NUMBERS = {42, 7, 19, 88, 3, 61, 25, 14};
  private static final int STAGES = NUMBERS.length;

  /** A message to a stage has that stage's number as its tag. Results have this one. */
  private static final int RESULT = STAGES;

  public static void main(String[] args) throws InterruptedException {
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.Rank();

    List<Thread> threads = new ArrayList<>();
    for (int stage = rank; stage < STAGES; stage += MPI.COMM_WORLD.Size()) {
      int number = stage;
      Thread thread = new Thread(() -> runStage(number), "stage " + stage);
      thread.start();
      threads.add(thread);
    }

    if (rank == 0) {
      for (int number : NUMBERS) {
        send(0, 0, number);
      }
      int[] sorted = new int[STAGES];
      Arrays.setAll(sorted, stage -> receive(RESULT + stage));
      System.out.println("Sorted " + Arrays.toString(sorted));
    }
    for (Thread thread : threads) {
      thread.join();
    }
    MPI.Finalize();
  }

  private static void runStage(int stage) {
    int least = receive(stage);
    for (int later = stage + 1; later < STAGES; later++) {
      int number = receive(stage);
      send((stage + 1) % MPI.COMM_WORLD.Size(), stage + 1, Math.max(least, number));
      least = Math.min(least, number);
    }
    send(0, RESULT + stage, least);
  }

  private static void send(int rank, int tag, int number) {
    MPI.COMM_WORLD.Send(new int[] {number}, 0, 1, MPI.INT, rank, tag);
  }

  private static int receive(int tag) {
    int[] number = new int[1];
    MPI.COMM_WORLD.Recv(number, 0, 1, MPI.INT, MPI.ANY_SOURCE, tag);
    return number[0];
  }
}
