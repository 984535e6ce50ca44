package mpi.tests.suite.extended;

import java.util.Arrays;
import mpi.MPI;
import mpi.tests.suite.Check;
import mpi.tests.suite.Checks;
import mpi.tests.suite.Expect;

/** More than 2 GiB in one message. Each rank needs a heap that holds it. */
public final class HugeMessage extends Checks {
  private static final int LENGTH = 300_000_000;

  @Check(minRanks = 2)
  public void passesInASendABroadcastAndAReduction() {
    long[] array = new long[LENGTH];
    if (rank == 0) {
      Arrays.setAll(array, i -> i);
      world.Send(array, 0, LENGTH, MPI.LONG, 1, 0);
    } else if (rank == 1) {
      Expect.equal(LENGTH, world.Probe(0, 0).Get_count(MPI.LONG));
      Expect.equal(LENGTH, world.Recv(array, 0, LENGTH, MPI.LONG, 0, 0).Get_count(MPI.LONG));
      expectMultiples(array, 1);
      Arrays.setAll(array, i -> 3L * i);
    }
    world.Bcast(array, 0, LENGTH, MPI.LONG, 1);
    expectMultiples(array, 3);
    world.Allreduce(array, 0, array, 0, LENGTH, MPI.LONG, MPI.SUM);
    expectMultiples(array, 3L * size);
  }

  private static void expectMultiples(long[] array, long factor) {
    int right = 0;
    while (right < array.length && array[right] == factor * right) {
      right++;
    }
    Expect.equal(array.length, right, "right elements");
  }
}
