package mpi.tests.suite.extended;

import java.io.IOException;
import mpi.Intracomm;
import mpi.tests.load.Memory;
import mpi.tests.suite.Check;
import mpi.tests.suite.Checks;
import mpi.tests.suite.Expect;

/** Needs a heap of fixed size that is touched at the start, so that other growth shows. */
public final class ManyCommunicators extends Checks {
  private static final int COMMUNICATORS = 100_000;

  /** Below what a map entry for each would take. */
  private static final long LARGEST_GROWTH = 16L * COMMUNICATORS;

  @Check
  public void createdAndFreedLeakNothing() throws IOException {
    churn(COMMUNICATORS / 5);
    Memory.privateBytes();
    long heap = heapBytes();
    long resident = Memory.privateBytes();
    churn(COMMUNICATORS);
    heap = heapBytes() - heap;
    resident = Memory.privateBytes() - resident;
    Expect.that(heap < LARGEST_GROWTH, "the heap is flat, but grew by " + heap);
    Expect.that(resident < LARGEST_GROWTH, "the process is flat, but grew by " + resident);
  }

  private void churn(int rounds) {
    for (int i = 0; i < rounds; i++) {
      Intracomm made = i % 2 == 0 ? (Intracomm) world.clone() : world.Split(0, rank);
      sendInt(made, i, next, i);
      Expect.equal(i, receiveInt(made, previous, i));
      made.Barrier();
      made.Free();
    }
  }

  private static long heapBytes() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
