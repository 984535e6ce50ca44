package mpi.tests.launch;

import static mpi.tests.launch.Fixtures.assertOnce;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi.tests.support.Dist;
import mpi.tests.support.Jdks;
import mpi.tests.support.Job;
import mpi.tests.support.Result;
import mpi.tests.support.RunningJob;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** However a job ends, its first cause is printed once and nothing is left. */
class EndingTest {
  private static Job ending(String way) {
    return Job.of(Endings.class).np(3).args(way);
  }

  /** A job that never ends, under either form of the launcher. */
  private static RunningJob staying(boolean inJvm) {
    // A test that runs in the background has inherited an ignored SIGINT.
    Job job = OS.LINUX.isCurrentOs() ? Job.command("env", "--default-signal") : Job.command();
    if (inJvm) {
      job.flags(
          System.getProperty("java.home") + "/bin/java", "-XX:-UsePerfData", "-jar", Dist.JAR);
    } else {
      job.flags(Dist.MPJRUN);
    }
    job.np(3).classPath(Dist.PROGRAMS).args(Endings.class.getName(), "stay");
    return job.start();
  }

  private static void signal(String name, long process) {
    Fixtures.shell("kill -s " + name + " " + process).run().assertSuccess();
  }

  @ParameterizedTest
  @CsvSource({
    "throw, 1, java.io.IOException: the disk is on fire",
    "exit, 3, exited with code 3",
    "halt, 4, exited with code 4",
    "abort, 5, Abort",
  })
  void aFailingRankEndsTheJob(String way, int code, String cause) {
    Result result = ending(way).run().assertExitCode(code).assertStderrHas("mpjrun: rank 1 ");
    assertOnce(result, cause);
    assertOnce(result, "mpjrun: ");
    assertEquals(List.of("last words"), result.lines());
  }

  @Test
  void anExceptionOnEveryRankIsPrintedOnceAndEndsAtMain() {
    Result result = ending("throw-before-init").run().assertExitCode(1);
    assertOnce(result, "Exception in thread \"main\" java.lang.IllegalStateException: everywhere");
    assertOnce(result, "\tat mpi.tests.launch.Endings.main(Endings.java:");
    assertEquals(2, result.stderr().lines().count(), result::toString);
  }

  @ParameterizedTest
  @EnumSource(Jdks.class)
  void runningOutOfHeapEndsTheJob(Jdks jdk) {
    Result result = ending("heap").jdk(jdk).jvmOptions("-Xmx24m").run().assertExitCode(1);
    assertOnce(result.assertStderrHas("mpjrun: rank 1 "), "OutOfMemoryError");
  }

  @Test
  void aRankKilledInALargeTransferEndsTheJob() {
    try (RunningJob job = ending("transfer").start()) {
      signal("KILL", Long.parseLong(job.awaitStdout(" is sending").stdout().split(" ")[0]));
      Result result =
          job.await().assertExitCode(137).assertStderrHas("rank 1 was killed by SIGKILL");
      assertEquals(1, result.stderr().lines().count(), result::toString);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aKilledLauncherLeavesNoProcessAndNoFile(boolean inJvm) {
    try (RunningJob job = staying(inJvm)) {
      List<ProcessHandle> processes = job.awaitStdout("last words").processes();
      job.process().toHandle().destroyForcibly();
      job.await().assertExitCode(137);
      for (ProcessHandle process : processes) {
        Path counters =
            Path.of("/tmp/hsperfdata_" + System.getProperty("user.name"), "" + process.pid());
        assertFalse(Files.exists(counters), counters::toString);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"false, INT, 130", "true, TERM, 143"})
  void aSignalRunsShutdownHooksAndASecondOneCutsThemShort(boolean inJvm, String name, int code) {
    try (RunningJob job = staying(inJvm)) {
      signal(name, job.awaitStdout("last words").process().pid());
      job.awaitStdout("hook 0").awaitStdout("hook 1").awaitStdout("hook 2");
      job.process().toHandle().destroy();
      Result result = job.await().assertExitCode(code);
      assertOnce(result, "mpjrun: ");
      result.assertStderrHas("mpjrun: got SIG" + name + ", so the job was ended\n");
    }
  }

  @Test
  void aTimeLimitEndsTheJob() {
    ending("stay")
        .flags("-timeout", 0.5)
        .run()
        .assertExitCode(124)
        .assertStderrHas("-timeout 0.5", "ranks 0-2");
  }

  @Test
  void exitingAfterFinalizeLetsOtherRanksAndTheirThreadsFinish() {
    assertEquals(
        List.of("thread of 0", "thread of 2"),
        ending("exit-after-finalize").run().assertSuccess().sortedLines());
  }

  @Test
  void aRanksChildNeitherOutlivesNorJoinsTheJob() {
    ending("leave-child").run().assertSuccess();
    ending("spawn-jvm").run().assertSuccess().assertStdoutHas("the child's Init threw");
  }

  @Test
  void leftoversOfAllRanksGetOneWarning() {
    assertOnce(ending("leftovers").run().assertExitCode(0).assertStderrHas("77", "78"), "warning");
  }
}
