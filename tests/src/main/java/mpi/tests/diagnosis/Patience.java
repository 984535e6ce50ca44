package mpi.tests.diagnosis;

import java.io.File;
import java.util.Scanner;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/** Correct programs, which look deadlocked until something happens after all. */
final class Patience extends Program {
  /** Rank 0 prepares its late send, and then both ranks receive first. */
  private void lateSend(Work preparation) throws Exception {
    if (rank == 0) {
      preparation.run();
      receive(1, 0);
    } else {
      receive(0, 0);
      send(0, 0);
    }
  }

  private void sendAfter(Work delay) throws Exception {
    delay.run();
    send(1, 0);
  }

  private void fromDaemon(Work delay) throws Exception {
    lateSend(() -> start("late", true, () -> sendAfter(delay)));
  }

  void slowRank() throws Exception {
    lateSend(() -> sendAfter(Program::pause));
  }

  /** Ranks 0 and 1 wait for each other until rank 2 returns the budget, of 100,000 bytes. */
  void budgetHeldByASlowRank() throws Exception {
    byte[] data = new byte[70_000];
    if (rank == 0) {
      world.Send(data, 0, data.length, MPI.BYTE, 2, 1);
      world.Isend(data, 0, data.length, MPI.BYTE, 1, 1).Wait();
      send(1, 0);
      return;
    }
    if (rank == 1) {
      receive(0, 0);
    } else {
      pause();
    }
    world.Recv(data, 0, data.length, MPI.BYTE, 0, 1);
  }

  void testLoop() throws Exception {
    lateSend(() -> sendAfter(this::testInVain));
  }

  private void testInVain() {
    Request request = world.Irecv(new int[1], 0, 1, MPI.INT, 1, 9);
    long end = System.currentTimeMillis() + PAUSE_MILLIS;
    while (request.Test() == null && System.currentTimeMillis() < end) {
      Thread.yield();
    }
    request.Cancel();
    request.Wait();
  }

  void sleepingDaemon() throws Exception {
    fromDaemon(Program::pause);
  }

  void timedWait() throws Exception {
    fromDaemon(() -> new CountDownLatch(1).await(PAUSE_MILLIS, TimeUnit.MILLISECONDS));
  }

  void childProcess() throws Exception {
    fromDaemon(() -> new ProcessBuilder("sleep", "" + PAUSE_MILLIS / 1e3).start().waitFor());
  }

  /** The two threads are nearly always both waiting. */
  void threadsThatTakeTurns() throws Exception {
    SynchronousQueue<Integer> queue = new SynchronousQueue<>();
    start(
        "taker",
        true,
        () -> {
          while (true) {
            queue.take();
          }
        });
    long end = System.currentTimeMillis() + PAUSE_MILLIS;
    fromDaemon(
        () -> {
          while (System.currentTimeMillis() < end) {
            queue.put(0);
          }
        });
  }

  void scheduledPool() throws Exception {
    ScheduledExecutorService pool = Executors.newScheduledThreadPool(2);
    lateSend(() -> pool.schedule(() -> send(1, 0), PAUSE_MILLIS, TimeUnit.MILLISECONDS));
    pool.shutdown();
  }

  void timer() throws Exception {
    TimerTask task =
        new TimerTask() {
          @Override
          public void run() {
            send(1, 0);
          }
        };
    lateSend(() -> new Timer(true).schedule(task, PAUSE_MILLIS));
  }

  void virtualThread() throws Exception {
    Runnable late = unchecked(() -> sendAfter(Program::pause));
    lateSend(() -> Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, late));
  }

  /**
   * Both ranks sleep in a receive for the other, but a message is on its way to the stopped one.
   */
  void stoppedRank() throws Exception {
    if (rank == 1) {
      one[0] = Integer.parseInt(new File("/proc/self").getCanonicalFile().getName());
      send(0, 1);
    } else {
      world.Recv(one, 0, 1, MPI.INT, 1, 1);
    }
    String script = "sleep 1; kill -STOP $0; (sleep " + PAUSE_MILLIS / 1e3 + "; kill -CONT $0) &";
    ProcessBuilder stopper = new ProcessBuilder("sh", "-c", script, "" + one[0]).inheritIO();
    lateSend(() -> sendAfter(() -> stopper.start().waitFor()));
  }

  /** For one rank. The debugger suspends the sender while it waits, and it is woken after that. */
  void debugged() throws InterruptedException {
    CountDownLatch latch = new CountDownLatch(1);
    Thread sender =
        start(
            "sender",
            true,
            () -> {
              latch.await();
              send(0, 0);
            });
    while (sender.getState() != Thread.State.WAITING) {
      Thread.sleep(1);
    }
    System.out.println("waiting");
    new Scanner(System.in, "UTF-8").nextLine();
    latch.countDown();
    receive(0, 0);
  }

  void slowShutdownHook() {
    finalizes = false;
    start("listener", true, () -> receive(other, 0));
    Runtime.getRuntime().addShutdownHook(new Thread(unchecked(Program::pause)));
  }

  /** The JVMs exit when their idle workers time out. */
  void poolThatRunsOut() {
    finalizes = false;
    start("listener", true, () -> receive(other, 0));
    new ThreadPoolExecutor(0, 1, PAUSE_MILLIS, TimeUnit.MILLISECONDS, new SynchronousQueue<>())
        .execute(() -> one[0]++);
  }

  void caughtMismatch() {
    finalizes = false;
    try {
      world.Allreduce(one, 0, new int[1], 0, 1, MPI.INT, rank == 0 ? MPI.SUM : MPI.MAX);
      throw new AssertionError("the mismatch went unnoticed");
    } catch (MPIException expected) {
      exchange();
    }
  }

  void collectiveInShutdownHook() {
    finalizes = false;
    Work hook =
        () -> {
          Thread.sleep(rank * 1000L);
          world.Barrier();
        };
    Runtime.getRuntime().addShutdownHook(new Thread(unchecked(hook)));
  }

  /** Rank 1 can go on once rank 2 has come, although rank 0 waits for it and it for rank 0. */
  void wildcardWithASlowRank() throws InterruptedException {
    if (rank == 0) {
      receive(1, 0);
    } else if (rank == 1) {
      receive(MPI.ANY_SOURCE, 0);
      send(0, 0);
    } else {
      pause();
      send(1, 0);
    }
  }
}
