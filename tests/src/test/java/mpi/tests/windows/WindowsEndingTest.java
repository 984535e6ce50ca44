package mpi.tests.windows;

import static mpi.tests.launch.Fixtures.assertOnce;
import static mpi.tests.windows.WindowsLaunchTest.LAUNCHER;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import mpi.tests.diagnosis.Program;
import mpi.tests.launch.Endings;
import mpi.tests.support.Dist;
import mpi.tests.support.Job;
import mpi.tests.support.Result;
import mpi.tests.support.RunningJob;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** However a job ends, its first cause is printed once and no process is left. */
class WindowsEndingTest {
  private static Job ending(String way) {
    return Job.of(Endings.class).np(2).args(way);
  }

  @ParameterizedTest
  @CsvSource({"throw, 1, the disk is on fire", "exit, 3, exited with code 3", "abort, 5, Abort"})
  void theBatchFilePassesOnAFailure(String way, int code, String cause) {
    assertOnce(ending(way).run().assertExitCode(code).assertStdoutHas("last words"), cause);
  }

  @Test
  @Tag("brief")
  void aKilledRankEndsTheJob() {
    killRankOf(ending("transfer"));
  }

  @Test
  void aKilledRankEndsAJobOverTcp() {
    killRankOf(ending("transfer").tcpGroupsOf(1));
  }

  private static void killRankOf(Job transfer) {
    try (RunningJob job = transfer.start()) {
      long rank = Long.parseLong(job.awaitStdout(" is sending").stdout().split(" ")[0]);
      ProcessHandle.of(rank).orElseThrow().destroyForcibly();
      Result result = job.await().assertFailure("rank 1 exited with code 1");
      assertEquals(1, result.stderr().lines().count(), result::toString);
    }
  }

  @Test
  @Tag("brief")
  void aKilledLauncherLeavesNoProcess() {
    kill(Job.command(LAUNCHER));
  }

  @Test
  void aKilledLauncherInAJvmLeavesNoProcess() {
    kill(Job.command("java", "-jar", Dist.JAR));
  }

  private static void kill(Job launcher) {
    try (RunningJob job =
        launcher.np(2).classPath(Dist.PROGRAMS).args(Endings.class.getName(), "stay").start()) {
      List<ProcessHandle> processes = job.awaitStdout("last words").processes();
      // Two ranks, and a child of each.
      assertEquals(
          4,
          processes.stream()
              .filter(it -> it.pid() != job.process().pid())
              .filter(it -> it.info().command().orElse("").endsWith("java.exe"))
              .count());
      job.process().toHandle().destroyForcibly();
      job.await().assertExitCode(1);
    }
  }

  @Test
  void aTimeLimitSaysWhereEachRankWasAndRunsShutdownHooks() {
    Result result = ending("stay").flags("-timeout", 8).run().assertExitCode(124);
    result.assertStderrHas("Barrier at Endings.java").assertStdoutHas("hook 0", "hook 1");
  }

  @Test
  void aRanksChildNeitherOutlivesNorJoinsTheJob() {
    ending("leave-child").run().assertSuccess();
    ending("spawn-jvm").run().assertSuccess().assertStdoutHas("the child's Init threw");
  }

  @ParameterizedTest
  @CsvSource({"tag, rank 0 sent tag 77", "left, rank 1 has exited without calling Finalize"})
  void aDeadlockIsExplained(String program, String cause) {
    Job.of(Program.class)
        .np(2)
        .args("Deadlocks", program, "faulty")
        .run()
        .assertFailure("deadlock", cause);
  }

  /** Only what a rank says as its JVM exits shows that it has left out a collective. */
  @Test
  void aRankTakesLeaveAsItExits() {
    Job job = Job.of(Program.class).np(2).args("Mismatches", "skippedWithoutFinalize", "faulty");
    job.run().assertFailure("rank 0", "Bcast");
  }
}
