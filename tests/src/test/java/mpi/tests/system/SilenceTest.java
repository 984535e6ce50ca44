package mpi.tests.system;

import static mpi.tests.support.SystemMpi.MPICH_4;
import static mpi.tests.support.SystemMpi.OPEN_MPI_4;

import mpi.tests.support.Job;
import mpi.tests.support.LinuxOnly;
import mpi.tests.support.SystemMpi;
import org.junit.jupiter.api.Test;

/** Under the system's MPI, only a rank that is really silent is taken for lost. */
@LinuxOnly
class SilenceTest {
  @Test
  void aRankWithALongBacklogStillHearsTheOthers() {
    job(MPICH_4, 2, "slow").run().assertSuccess();
  }

  @Test
  void aRankThatStopsWithinAMessageIsTheOneNamed() {
    Job job = job(OPEN_MPI_4, 3, "stop").env("OMPI_MCA_btl", "self,tcp");
    job.run().assertFailure("mpj: rank 2 on the host", "has not answered for 3 seconds");
  }

  private static Job job(SystemMpi mpi, int ranks, String scenario) {
    return mpi.job(ranks, Backlogs.class)
        .args(scenario)
        .env("MPJ_MPI_ONLY", "1")
        .env("MPJ_MPI_SILENCE", "3");
  }
}
