package mpi.tests.suite.extended;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import mpi.MPI;
import mpi.Request;
import mpi.tests.suite.Check;
import mpi.tests.suite.Checks;
import mpi.tests.suite.Expect;

/**
 * Messages move while rank 0 sleeps. It makes no call until the others have finished, which it
 * learns through a file, so nothing here depends on speed.
 */
public final class Progress extends Checks {
  private static final int LENGTH = 1_000_000;
  private static final int PATIENCE_MILLIS = 10_000;

  @Check(minRanks = 2)
  public void isendLeavesASleepingRank() throws IOException, InterruptedException {
    Path signal = signal();
    int[] array = rank == 0 ? sequence(0, LENGTH) : new int[LENGTH];
    if (rank == 0) {
      world.Isend(array, 0, LENGTH, MPI.INT, last, 0);
    } else if (rank == last) {
      world.Recv(array, 0, LENGTH, MPI.INT, 0, 0);
      Expect.equal(sequence(0, LENGTH), array);
    }
    sleepUntilTheLastRankIsHere(signal);
  }

  @Check(minRanks = 2)
  public void irecvMatchesOnASleepingRank() throws IOException, InterruptedException {
    Path signal = signal();
    int[] array = new int[LENGTH];
    Request request = world.Irecv(array, 0, LENGTH, MPI.INT, rank == 0 ? last : MPI.PROC_NULL, 0);
    if (rank == last) {
      world.Ssend(sequence(0, LENGTH), 0, LENGTH, MPI.INT, 0, 0);
    }
    sleepUntilTheLastRankIsHere(signal);
    request.Wait();
    Expect.equal(rank == 0 ? sequence(0, LENGTH) : new int[LENGTH], array);
  }

  @Check(minRanks = 2)
  public void collectivesPassThroughASleepingRank() throws IOException, InterruptedException {
    Path signal = signal();
    int[] mine = sequence(rank, LENGTH / 4);
    int[] largest = new int[mine.length];
    Request[] requests = {
      world.Iallreduce(mine, 0, largest, 0, mine.length, MPI.INT, MPI.MAX), world.Ibarrier()
    };
    Arrays.fill(mine, Integer.MAX_VALUE);
    if (rank != 0) {
      Request.Waitall(requests);
    }
    sleepUntilTheLastRankIsHere(signal);
    Request.Waitall(requests);
    Expect.equal(sequence(last, mine.length), largest);
  }

  private Path signal() throws IOException {
    String own = rank == 0 ? Files.createTempFile("progress", null).toString() : null;
    return Paths.get(world.bcastObject(own, 0));
  }

  private void sleepUntilTheLastRankIsHere(Path signal) throws IOException, InterruptedException {
    if (rank == last) {
      Files.deleteIfExists(signal);
    } else if (rank == 0) {
      for (int slept = 0; slept < PATIENCE_MILLIS && Files.exists(signal); slept += 5) {
        Thread.sleep(5);
      }
      Expect.that(!Files.deleteIfExists(signal), "the last rank finished while rank 0 slept");
    }
  }
}
