package mpi.tests.suite.classic;

import java.util.Arrays;
import java.util.Collections;
import java.util.concurrent.atomic.AtomicInteger;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import mpi.tests.suite.Check;
import mpi.tests.suite.Checks;
import mpi.tests.suite.Expect;
import mpi.tests.suite.model.Blocking;
import mpi.tests.suite.model.Element;
import mpi.tests.suite.model.Generator;
import mpi.tests.suite.model.Kind;
import mpi.tests.suite.model.Operation;
import mpi.tests.suite.model.Payload;
import mpi.tests.suite.model.Reduction;

/** Calls from many threads at once. */
public final class Threads extends Checks {
  private static final int THREADS = 6;

  @Check
  public void shareOneCommunicatorByTag() {
    inThreads(
        THREADS,
        thread -> {
          long tag = 1000L * thread;
          for (Element element : Element.values()) {
            for (Kind kind : Kind.range(Kind.SEND, Kind.PROBE)) {
              int count = tag % 7 == 0 ? 70_000 / element.bytes : 3;
              Blocking.FORM.run(
                  new Operation(kind, world, Payload.plain(element, count, Reduction.SUM), tag++));
            }
          }
        });
  }

  @Check
  public void runRandomProgramsOnTheirOwnCommunicators() {
    Intracomm[] comms = clones();
    Generator generator = new Generator(Kind.SCAN, Collections.singletonList(Blocking.FORM));
    inThreads(
        THREADS,
        thread -> {
          for (int program = 0; program < 3; program++) {
            generator.run(comms[thread], 100 * size + 10 * thread + program);
          }
        });
  }

  @Check
  public void createCommunicatorsAtOnce() {
    Intracomm[] comms = clones();
    inThreads(
        THREADS,
        thread -> {
          for (int round = 0; round < 30; round++) {
            Intracomm parent = comms[thread];
            Intracomm made = round % 2 == 0 ? (Intracomm) parent.clone() : parent.Split(0, rank);
            sendInt(made, 100 * thread + round, next, 0);
            Expect.equal(100 * thread + round, receiveInt(made, MPI.ANY_SOURCE, MPI.ANY_TAG));
            Expect.equal(size * thread, sum(made, thread));
            made.Free();
          }
        });
  }

  @Check
  public void competeForMessagesAndGetEachOnce() {
    int each = 100;
    AtomicInteger[] seen = new AtomicInteger[THREADS * each];
    Arrays.setAll(seen, i -> new AtomicInteger());
    inThreads(
        2 * THREADS,
        thread -> {
          for (int i = 0; i < each; i++) {
            if (thread < THREADS) {
              seen[receiveInt(world, MPI.ANY_SOURCE, MPI.ANY_TAG)].incrementAndGet();
            } else {
              sendInt(world, (thread - THREADS) * each + i, next, i);
            }
          }
        });
    Expect.equal(
        repeated(1, seen.length), Arrays.stream(seen).mapToInt(AtomicInteger::get).toArray());
  }

  @Check
  public void finishEachOthersRequests() {
    int[] value = new int[1];
    Request request = world.Irecv(value, 0, 1, MPI.INT, previous, 0);
    inThreads(
        2,
        thread -> {
          if (thread == 0) {
            request.Wait();
          } else {
            world.Ssend(ints(rank + 1), 0, 1, MPI.INT, next, 0);
          }
        });
    Expect.equal(previous + 1, value[0]);
  }

  private Intracomm[] clones() {
    Intracomm[] comms = new Intracomm[THREADS];
    Arrays.setAll(comms, i -> (Intracomm) world.clone());
    return comms;
  }
}
