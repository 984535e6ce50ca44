package mpi.tests.cluster;

import static mpi.tests.cluster.SshTest.assertRanOn;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi.tests.support.Dist;
import mpi.tests.support.Job;
import mpi.tests.support.Lab;
import mpi.tests.support.LinuxOnly;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Inside a batch job the hosts are the scheduler's. Its files and variables are written by hand.
 */
@LinuxOnly
class AllocationTest {
  @TempDir Path folder;
  private Lab lab;

  @BeforeEach
  void makeHosts() throws IOException {
    lab = new Lab(folder);
  }

  @AfterEach
  void removeHosts() {
    if (lab != null) {
      lab.close();
    }
  }

  private Job job() {
    return lab.on(Lab.HEAD, folder, Dist.MPJRUN)
        .classPath(Dist.PROGRAMS)
        .args(Whereabouts.class.getName());
  }

  private String write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text).toString();
  }

  @Test
  void aGridEngineHostMayHaveSeveralQueuesAndALoginMayPrint() throws IOException {
    String noisy =
        write("noisy", "printf 'Welcome\\nto the cluster'\nexec " + lab.ssh() + " \"$@\"\n");
    String hosts =
        "alpha 1 all.q@alpha UNDEFINED\nbeta 1 all.q@beta <NULL>\nbeta 1 big.q@beta 0,1\n";
    Job job = job().env("PE_HOSTFILE", write("pe_hostfile", hosts)).env("MPJ_SSH", "sh " + noisy);
    assertRanOn(job.run().assertSuccess(), "alpha beta beta", "[]");
  }

  @Test
  void pbsAndSlurmNameTheHostsUnlessTheCommandLineDoes() throws IOException {
    Job pbs = job().env("PBS_NODEFILE", write("nodes", "alpha\ngamma\ngamma\n"));
    assertRanOn(pbs.run().assertSuccess(), "alpha gamma gamma", "[]");
    pbs.flags("-machinesfile", write("mine", "beta\n"));
    assertRanOn(pbs.run().assertSuccess(), "beta", "[]");

    Job slurm =
        job()
            .env("SLURM_JOB_NODELIST", "alpha,10.77.[1-2].2")
            .env("SLURM_TASKS_PER_NODE", "2,1(x2)");
    assertRanOn(slurm.run().assertSuccess(), "alpha alpha beta gamma", "[]");
    assertRanOn(
        slurm.flags("-dev", "multicore").np(3).run().assertSuccess(), "alpha alpha alpha", "[]");
  }
}
