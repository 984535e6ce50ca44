package mpi.tests.system;

import static mpi.tests.support.SystemMpi.OPEN_MPI_4;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi.tests.support.Dist;
import mpi.tests.support.Job;
import mpi.tests.support.Lab;
import mpi.tests.support.LinuxOnly;
import mpi.tests.support.RunningJob;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The system's mpiexec on three hosts. */
@LinuxOnly
class HostsTest {
  private static final String NETWORK = "10.77.0.0/16";

  @TempDir Path folder;

  @Test
  void eachHostSharesMemoryAndACutLinkEndsTheJob() throws IOException {
    Files.writeString(
        folder.resolve("machines"), "# the lab\r\nalpha\r\nbeta slots=2\r\ngamma:2\r\n");
    try (Lab lab = new Lab(folder)) {
      lab.resolveOwnNames();
      assertEquals("5 ranks, 3 memories", job(lab).run().assertSuccess().lines().get(0));

      Job endless = job(lab).jvmOptions("-Dscenario=stay").env("MPJ_MPI_SILENCE", "4");
      endless.env("OMPI_MCA_plm_rsh_args", "-o ServerAliveInterval=2 -o ServerAliveCountMax=3");
      try (RunningJob job = endless.start().awaitStdout("staying")) {
        lab.cutOff("gamma");
        job.await().assertFailure("on the host gamma has not answered");
        for (String host : List.of("beta", "gamma")) {
          job.awaitThat(
              "no rank is left on " + host,
              () -> lab.processes(host).stream().noneMatch(it -> it.contains("SystemRank")));
        }
      }
    }
  }

  private Job job(Lab lab) {
    return OPEN_MPI_4
        .asNativeDevice(lab.on(Lab.HEAD, folder, Dist.MPJRUN))
        .env("OMPI_MCA_plm_rsh_agent", lab.ssh())
        .env("OMPI_MCA_oob_tcp_if_include", NETWORK)
        // Open MPI 4 pairs the head's two addresses with the wrong peers.
        .env("OMPI_MCA_btl_tcp_if_include", null)
        .env("OMPI_MCA_btl_tcp_if_exclude", "lo,nowhere,gamma")
        .classPath(Dist.PROGRAMS)
        .args(Probe.class.getName());
  }
}
