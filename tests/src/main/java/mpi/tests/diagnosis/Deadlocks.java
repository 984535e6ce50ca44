package mpi.tests.diagnosis;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;

/** Programs that hang if faulty. */
final class Deadlocks extends Program {
  void ring() {
    if (!faulty) {
      send((rank + 1) % size, 4);
    }
    receive((rank + size - 1) % size, 4);
  }

  void self() {
    if (!faulty) {
      send(rank, 0);
    }
    receive(rank, 0);
  }

  void wildcards() {
    if (!faulty) {
      send((rank + 1) % size, 4);
    }
    receive(MPI.ANY_SOURCE, MPI.ANY_TAG);
  }

  void tag() {
    if (rank == 0) {
      send(1, faulty ? 77 : 4);
    } else {
      receive(0, 4);
    }
  }

  void source() {
    if (rank == 2) {
      send(0, 4);
    } else if (rank == 0) {
      receive(faulty ? 1 : 2, 4);
    }
  }

  void destination() {
    if (rank == 0) {
      send(faulty ? 2 : 1, 4);
    } else if (rank == 1) {
      receive(0, 4);
    }
  }

  void communicator() {
    Intracomm reversed = world.Split(0, -rank);
    if (rank == 0 && faulty) {
      send(1, 4);
    } else if (rank == 0) {
      reversed.Send(one, 0, 1, MPI.INT, 0, 4);
    } else {
      reversed.Recv(one, 0, 1, MPI.INT, 1, 4);
    }
  }

  void synchronous() {
    sendFirst(() -> world.Ssend(one, 0, 1, MPI.INT, other, 0), one);
  }

  void strict() {
    sendFirst(() -> send(other, 0), one);
  }

  void budget() {
    int[] large = new int[100_000];
    sendFirst(() -> world.Send(large, 0, large.length, MPI.INT, other, 0), large);
  }

  private void sendFirst(Runnable send, int[] like) {
    boolean sendsFirst = faulty || rank == 0;
    if (sendsFirst) {
      send.run();
    }
    world.Recv(like.clone(), 0, like.length, MPI.INT, other, 0);
    if (!sendsFirst) {
      send.run();
    }
  }

  void waitForSynchronous() {
    Request request = world.Issend(one, 0, 1, MPI.INT, other, 0);
    if (!faulty) {
      receive(other, 0);
    }
    request.Wait();
  }

  void waitany() {
    Request[] requests = twoReceives();
    Request.Waitany(requests);
    Request.Waitany(requests);
  }

  void waitall() {
    Request.Waitall(twoReceives());
  }

  private Request[] twoReceives() {
    if (!faulty) {
      send(other, 1);
      send(other, 2);
    }
    return new Request[] {
      world.Irecv(new int[1], 0, 1, MPI.INT, other, 1),
      world.Irecv(new int[1], 0, 1, MPI.INT, other, 2)
    };
  }

  void probe() {
    if (!faulty) {
      send(other, 3);
    }
    world.Probe(other, 3);
    receive(other, 3);
  }

  void skippedCollective() {
    if (rank != 2 || !faulty) {
      world.Allreduce(one, 0, new int[1], 0, 1, MPI.INT, MPI.SUM);
    }
    if (rank == 0) {
      send(2, 0);
    } else if (rank == 2) {
      receive(0, 0);
    }
  }

  void nonBlockingCollective() {
    if (rank == 0 || !faulty) {
      world.Ibarrier().Wait();
    }
    faulty &= rank == 1;
    exchange();
  }

  void objectCollective() {
    if (rank == 1 || !faulty) {
      world.Bcast(new Object[] {"text"}, 0, 1, MPI.OBJECT, 0);
    }
    exchange();
  }

  /** No message is sent, so only the examiner can compare the two calls. */
  void noRoot() {
    world.Bcast(one, 0, 1, MPI.INT, faulty ? other : 0);
  }

  void finalized() {
    if (rank == 0) {
      receive(1, 0);
    } else if (rank == 1 && !faulty) {
      send(0, 0);
    }
  }

  void left() {
    finalizes = rank == 0;
    finalized();
  }

  void halted() {
    finalized();
    if (rank == 1) {
      System.out.println("done");
      Runtime.getRuntime().halt(0);
    }
  }

  void whileOthersCompute() throws InterruptedException {
    if (rank < 2) {
      exchange();
    } else {
      Thread.sleep(faulty ? Long.MAX_VALUE : 1);
    }
  }

  void finalizedWhileOthersCompute() throws InterruptedException {
    if (rank == 0) {
      Thread.sleep(faulty ? Long.MAX_VALUE : 1);
    } else if (rank == 1) {
      receive(2, 0);
    } else if (!faulty) {
      send(1, 0);
    }
  }

  void joined() throws InterruptedException {
    start("worker", false, this::exchange).join();
  }

  void latchAndLock() throws InterruptedException {
    CountDownLatch locked = new CountDownLatch(1);
    CountDownLatch done = new CountDownLatch(1);
    start(
        "holder",
        false,
        () -> {
          synchronized (this) {
            locked.countDown();
            exchange();
          }
          done.countDown();
        });
    locked.await();
    start("patient", true, done::await);
    synchronized (this) {
      one[0]++;
    }
  }

  void idlePools() throws Exception {
    ExecutorService[] pools = {
      Executors.newFixedThreadPool(2),
      Executors.newCachedThreadPool(),
      Executors.newScheduledThreadPool(2),
      new ForkJoinPool(2)
    };
    for (ExecutorService pool : pools) {
      pool.submit(() -> one[0]++).get();
    }
    one[0] = IntStream.range(0, 1000).parallel().sum();
    pools[0].submit(this::exchange).get();
    for (ExecutorService pool : pools) {
      pool.shutdown();
    }
  }

  void afterMainHasEnded() {
    finalizes = false;
    start("worker", false, this::exchange);
  }

  void afterAThreadHasEnded() {
    start("brief", true, () -> Thread.sleep(1500));
    exchange();
  }

  void unprovable() {
    start("sleeper", true, () -> Thread.sleep(Long.MAX_VALUE));
    tag();
  }

  /** Never ends: rank 0 computes, and rank 1 waits for it. */
  void busy() {
    while (rank == 0) {
      Thread.yield();
    }
    receive(0, 0);
  }
}
