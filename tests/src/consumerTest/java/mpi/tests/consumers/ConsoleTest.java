package mpi.tests.consumers;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import mpi.tests.support.Dist;
import mpi.tests.support.Jdks;
import mpi.tests.support.Job;
import mpi.tests.support.Result;
import mpi.tests.support.RunningJob;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The classes of src/junitSamples under JUnit's console launcher. */
class ConsoleTest {
  @TempDir Path reports;
  @TempDir Path temporary;

  @AfterEach
  void leavesNoFile() {
    assertEquals(List.of(), List.of(temporary.toFile().list()));
  }

  @ParameterizedTest
  @CsvSource({"oldestConsole, JDK_8", "console, JDK_25"})
  void followsTheLifecycle(String junit, Jdks jdk) throws Exception {
    Result result =
        console(junit, "-c", "samples.Lifecycle", "-c", "samples.Mixed")
            .jdk(jdk)
            .run()
            .assertExitCode(0)
            .assertStdoutHas("[3] größe 4\n")
            .assertStderrHas("[3] to stderr\n", "never received 1 MPI.INT with tag 0");
    assertEquals(
        "beforeAll, before a, after, before b, after, before d, after,"
            + " inner beforeAll, before e, after, inner afterAll, afterAll",
        String.join(
            ", ",
            result.lines().stream()
                .filter(line -> line.contains("step "))
                .map(line -> line.replaceFirst(".*step ", ""))
                .toList()));
    Report report = report();
    assertEquals(7, report.count("passed"), report::toString);
    report.assertCase("c(", "skipped", "for a reason");
    report.assertCase("d(", "skipped", "too few");
  }

  @Test
  void explainsEachFailureAndGoesOn() throws Exception {
    Result result =
        console("console", "-c", "samples.Failures")
            .run()
            .assertExitCode(1)
            .assertStdoutHas("diff zero one\n", "[1] cleaned up assertsOnOneRank\n");
    assertEquals(1, result.lines().stream().filter("[1] setting up"::equals).count());
    Report report = report();
    report.assertCase(
        "assertsOnOneRank",
        "failure",
        "rank 1 of 2: expected: <zero> but was: <one>",
        "at samples.Failures.assertsOnOneRank(Failures.java:");
    report.assertCase("assumesOnOneRank", "skipped", "rank 1 of 2", "not here");
    report.assertCase("deadlocks", "failure", "deadlock", "Recv", "Failures.java:");
    report.assertCase("exits", "failure", "rank 1 exited before the test was over");
    report.assertCase("halts", "failure", "rank 1 exited with code 3");
    report.assertCase("hasNoRanks", "error", "positive numbers of ranks");
    report.assertCase("isSlow", "error", "timed out after 2 seconds", "Recv", "rank 1: sleeping");
    report.assertCase(
        "throwsEverywhere", "error", "rank 0 of 2", "rank 1 of 2", "Unruly: the disk", "a spark");
    report.assertCase("worksAfterwards", "passed");
    report.assertCase("first", "failure", "rank 1 of 2: in setUp");
    report.assertCase("second", "failure", "rank 1 of 2: in setUp");
    report.assertCase("third", "failure", "rank 1 of 2: in tearDown");
  }

  @Test
  void ranksEndWithAKilledTestJvm() throws Exception {
    try (RunningJob job = console("console", "-c", "samples.Endless").start()) {
      job.awaitStdout("[0] asleep").awaitStdout("[1] asleep");
      Path folder = temporary.toFile().listFiles()[0].toPath();
      assertEquals(
          "rwx------", PosixFilePermissions.toString(Files.getPosixFilePermissions(folder)));
      job.process().toHandle().destroyForcibly();
      job.await();
    }
  }

  private Job console(String junit, Object... selectors) {
    return Job.command("java", "-ea", "-XX:TieredStopAtLevel=1", "-Dsample.property=two words")
        .flags("-Djava.io.tmpdir=" + temporary, "-jar", System.getProperty("mpj.test." + junit))
        .flags("execute", "--details=none", "--reports-dir", reports)
        .classPath(
            Dist.JAR
                + ":"
                + Dist.HOME.resolve("lib/mpj-junit.jar")
                + ":"
                + System.getProperty("mpj.test.samples"))
        .args(selectors)
        .timeLimit(Duration.ofMinutes(3));
  }

  private Report report() throws Exception {
    return Report.read(reports.resolve("TEST-junit-jupiter.xml"));
  }
}
