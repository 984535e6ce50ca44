package mpi.tests.windows;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import mpi.tests.support.Dist;
import mpi.tests.support.Job;
import mpi.tests.support.RunningJob;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code @MpiTest}: the classes of src/junitSamples under JUnit's console launcher. */
class WindowsJunitTest {
  @TempDir Path temporary;

  @AfterEach
  void leavesNoFolder() {
    assertEquals(
        List.of(),
        List.of(temporary.toFile().list((parent, name) -> !name.startsWith("mpj-loaded-"))));
  }

  @Test
  void followsTheLifecycle() {
    console("samples.Lifecycle").run().assertExitCode(0).assertStderrHas("[3] to stderr\r\n");
  }

  @Test
  void explainsEachFailureAndGoesOn() {
    console("samples.Failures")
        .run()
        .assertExitCode(1)
        .assertStdoutHas(
            "rank 1 of 2: expected: <zero> but was: <one>",
            "deadlock",
            "rank 1 exited with code 3",
            "timed out after 2 seconds",
            "[1] cleaned up worksAfterwards");
  }

  @Test
  void ranksEndWithAKilledTestJvm() {
    try (RunningJob job = console("samples.Endless").start()) {
      job.awaitStdout("[0] asleep").awaitStdout("[1] asleep");
      job.process().toHandle().destroyForcibly();
      job.await();
    }
  }

  private Job console(String testClass) {
    String libraries = Dist.JAR + ";" + Dist.HOME.resolve("lib/mpj-junit.jar");
    return Job.command("java", "-ea", "-XX:TieredStopAtLevel=1", "-Dsample.property=two words")
        .flags("-Djava.io.tmpdir=" + temporary, "-jar", System.getProperty("mpj.test.console"))
        .flags("execute", "--details=summary", "-c", testClass)
        .classPath(libraries + ";" + System.getProperty("mpj.test.samples"))
        .timeLimit(Duration.ofMinutes(3));
  }
}
