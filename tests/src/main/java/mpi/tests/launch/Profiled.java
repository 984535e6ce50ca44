package mpi.tests.launch;

import java.util.ArrayList;
import java.util.List;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;

/** Programs of two ranks whose profiles are known. The argument names one. */
public final class Profiled {
  public static final String THREAD_NAME = "a \"quoted\\\" }],\nname \u00e4";
  public static final int THREADS = 3;
  private static final int MESSAGES_PER_THREAD = 20;
  public static final int ROUNDS = 500;

  /** In "arrows": three waits, the threads' messages, and one of objects. */
  public static final int ARROWS = 3 + THREADS * MESSAGES_PER_THREAD + 1;

  private static Intracomm world;
  private static int rank;

  private Profiled() {}

  public static void main(String[] words) throws Exception {
    String program = MPI.Init(words)[0];
    world = MPI.COMM_WORLD;
    rank = world.Rank();
    if (program.equals("arrows")) {
      receiveInReverse();
      receiveOnThreads();
      sendObjectsInReversedCommunicator();
    } else if (program.equals("counts")) {
      lateBroadcast();
      compoundCalls();
    } else if (program.equals("deadlock")) {
      world.Recv(new int[1], 0, 1, MPI.INT, 1 - rank, 0);
    } else {
      world.Barrier();
      throw new IllegalStateException("on purpose");
    }
    MPI.Finalize();
  }

  /** Every message has its own length, by which the test knows its two ends. */
  private static void receiveInReverse() {
    Request[] requests = new Request[4];
    for (int i = 0; i < requests.length; i++) {
      if (rank == 0) {
        world.Send(new byte[1 + i], 0, 1 + i, MPI.BYTE, 1, 5);
      } else {
        requests[i] = world.Irecv(new byte[9], 0, 9, MPI.BYTE, MPI.ANY_SOURCE, MPI.ANY_TAG);
      }
    }
    if (rank == 1) {
      requests[0].Free();
      for (int i = requests.length - 1; i > 0; i--) {
        requests[i].Wait();
      }
    }
  }

  private static void receiveOnThreads() throws InterruptedException {
    List<Thread> threads = new ArrayList<>();
    for (int t = 0; t < THREADS; t++) {
      int shortest = 100 * (t + 1);
      threads.add(new Thread(() -> exchangeFrom(shortest), THREAD_NAME + t));
      threads.get(t).start();
    }
    for (Thread thread : threads) {
      thread.join();
    }
  }

  private static void exchangeFrom(int shortest) {
    byte[] bytes = new byte[1000];
    for (int i = 0; i < MESSAGES_PER_THREAD; i++) {
      if (rank == 0) {
        world.Isend(bytes, 0, shortest + i, MPI.BYTE, 1, 5).Wait();
      } else {
        world.Recv(bytes, 0, bytes.length, MPI.BYTE, MPI.ANY_SOURCE, 5);
      }
    }
  }

  private static void sendObjectsInReversedCommunicator() {
    Intracomm reversed = world.Split(0, -rank);
    if (rank == 0) {
      reversed.sendObject(new double[300_000], 0, 6);
    } else {
      reversed.recvObject(1, 6);
    }
  }

  private static void lateBroadcast() throws InterruptedException {
    world.Barrier();
    if (rank == 0) {
      Thread.sleep(300);
    }
    world.Bcast(new int[250_000], 0, 250_000, MPI.INT, 0);
    System.out.println(new Throwable().getStackTrace()[0].getLineNumber() - 1);
  }

  private static void compoundCalls() {
    int other = 1 - rank;
    long[] number = new long[1];
    for (int i = 0; i < ROUNDS; i++) {
      world.Sendrecv_replace(number, 0, 1, MPI.LONG, other, 0, other, 0);
    }
  }
}
