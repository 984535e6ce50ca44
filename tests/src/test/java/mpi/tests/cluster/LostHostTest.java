package mpi.tests.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import mpi.tests.launch.Endings;
import mpi.tests.support.Lab;
import mpi.tests.support.LinuxOnly;
import mpi.tests.support.Result;
import mpi.tests.support.RunningJob;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A host that is lost in any way ends the job in time, by name, and no rank is left. */
@LinuxOnly
@Order(2)
class LostHostTest {
  private static final Duration PROMISED = Duration.ofSeconds(30);
  private static final String ALL = "alpha\nbeta\ngamma\n";

  @TempDir Path folder;

  private Path newFolder() throws IOException {
    return Files.createTempDirectory(folder, "part");
  }

  private RunningJob start(Lab lab, String way) throws IOException {
    return SshTest.job(lab, newFolder(), ALL, Endings.class).args(way).start();
  }

  /** The job's processes on all hosts count as left. */
  private static Result awaitEnd(RunningJob job, Instant since) {
    job.awaitThat(
        "the job ends or its time is up",
        () -> job.processes().isEmpty() || Instant.now().isAfter(since.plus(PROMISED)));
    assertEquals(0, job.processes().size(), job::stderr);
    return job.await().assertExitCode(1);
  }

  @Test
  void aHostThatDiesIsNamed() throws IOException {
    try (Lab lab = new Lab(newFolder());
        RunningJob job = start(lab, "transfer")) {
      job.awaitStdout(" is sending");
      lab.crash("gamma");
      awaitEnd(job, Instant.now()).assertStderrHas("mpjrun: host gamma: ");
    }
  }

  /** Each of these takes as long as the launcher's patience, so they share one wait. */
  @Test
  void silenceIsNoticedWhereverItIs() throws IOException {
    try (Lab isolated = new Lab(newFolder());
        Lab split = new Lab(newFolder());
        RunningJob cutOff = start(isolated, "stay");
        RunningJob cutBetween = start(split, "stay")) {
      cutOff.awaitStdout("last words");
      cutBetween.awaitStdout("last words");
      isolated.cutOff("gamma");
      split.route(false);
      Instant cut = Instant.now();
      try (RunningJob neverReached = start(isolated, "stay");
          RunningJob neverJoined = start(split, "stay")) {
        awaitEnd(neverReached, cut).assertStderrHas("mpjrun: host gamma: ssh could not start");
        awaitEnd(neverJoined, cut).assertStderrHas("cannot connect to host", "beta", "gamma");
      }
      awaitEnd(cutOff, cut).assertStderrHas("host gamma: ");
      awaitEnd(cutBetween, cut).assertStderrHas("lost its connection to host", "beta", "gamma");
    }
  }
}
