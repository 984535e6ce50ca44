package mpi.tests.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static mpi.tests.launch.Fixtures.shell;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import mpi.tests.support.Dist;
import mpi.tests.support.Job;
import mpi.tests.support.LinuxOnly;
import mpi.tests.support.Requirements;
import mpi.tests.support.Result;
import mpi.tests.support.RunningJob;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Standard input and output, through pipes, files and a terminal. */
class StreamsTest {
  private static final String STREAMS = Streams.class.getName();

  @Test
  void linesOfDifferentRanksNeverMix() {
    Result result =
        Job.of(STREAMS).np(4).flags("-tag-output").args("pieces").run().assertExitCode(0);
    assertEquals(4 * (Streams.LINES + 1), result.lines().size());
    for (int rank = 0; rank < 4; rank++) {
      String tag = "[" + rank + "] ";
      List<String> expected = new ArrayList<>();
      for (int line = 0; line < Streams.LINES; line++) {
        expected.add(tag + rank + ":" + line);
      }
      expected.add(tag + String.valueOf(rank).repeat(Streams.LONG_LINE));
      assertEquals(expected, result.stdout().lines().filter(line -> line.startsWith(tag)).toList());
      assertEquals(tag + "unfinished " + rank, result.stderr().lines().sorted().toList().get(rank));
    }
  }

  @Test
  void aPromptShowsAndInputGoesToRankZero() throws IOException {
    try (RunningJob job = Job.of(STREAMS).np(2).args("ask").start()) {
      type(job.awaitStdout("name? "), "Ada\n");
      assertEquals(
          "name? rank 0 read Ada\nrank 1 read null\n", job.await().assertSuccess().stdout());
    }
  }

  @Test
  void binaryDataPassesThroughUnchanged(@TempDir Path folder) throws IOException {
    byte[] data = new byte[300_000];
    new Random(1).nextBytes(data);
    Files.write(folder.resolve("in"), data);
    shell("mpjrun -np 3 " + STREAMS + " copy <in >out").directory(folder).run().assertSuccess();
    assertEquals(-1, Files.mismatch(folder.resolve("in"), folder.resolve("out")));
  }

  @Test
  void aReaderThatLeavesEndsTheJobQuietly() {
    Result result =
        shell("mpjrun -np 2 " + STREAMS + " forever | head -1; echo ${PIPESTATUS[0]}").run();
    assertEquals(List.of("more", "141"), result.assertSuccess().lines());
  }

  @Test
  @LinuxOnly
  void outputThatCannotBeWrittenFailsTheJob() {
    shell("mpjrun -np 2 " + STREAMS + " forever >/dev/full")
        .run()
        .assertFailure("cannot write the job's output");
  }

  @Test
  void aReaderThatStallsDoesNotKeepTheRanksAlive() throws IOException {
    // The reader starts only once this test closes its input.
    String script =
        "{ mpjrun -np 2 -timeout 1 "
            + STREAMS
            + " forever; echo ended $? >&2; } | { read -r _ <&3; cat >/dev/null; }";
    try (RunningJob job = shell("exec 3<&0; " + script).start()) {
      job.awaitThat("the ranks start", () -> countJvms(job) > 0);
      job.awaitThat("the ranks end", () -> countJvms(job) == 0);
      job.process().getOutputStream().close();
      job.await().assertStderrHas("-timeout 1", "ended 124");
    }
  }

  @Test
  @LinuxOnly
  void jobControlWorksAtATerminal() throws IOException {
    Path script = Requirements.program("script", "bsdutils");
    Job terminal =
        Job.command(
            "env", "--default-signal", script, "-qec", "bash --norc --noediting -ib", "/dev/null");
    terminal
        .env("MPJRUN", Dist.MPJRUN.toString())
        .env("CLASSPATH", Dist.PROGRAMS)
        .env("HISTFILE", "");
    String ask = "\"$MPJRUN\" -np 2 " + STREAMS + " ask";
    try (RunningJob job = terminal.start()) {
      // In the background the job runs, and leaves typing to the shell.
      type(job, ask + " &\n");
      type(job.awaitStdout("name? "), "echo $((6*7))-shell; fg\n");
      job.awaitStdout("42-shell");
      job.awaitThat(
          "the job is in the foreground", () -> job.stdout().split("42-shell")[1].contains(" ask"));

      type(job, "\032");
      job.awaitStdout("Stopped");
      job.awaitThat(
          "the ranks are suspended",
          () -> job.processes().stream().filter(StreamsTest::isSuspendedJvm).count() == 2);
      type(job, "fg; echo code-$?\n");
      job.awaitThat(
          "the ranks go on", () -> job.processes().stream().noneMatch(StreamsTest::isSuspendedJvm));
      type(job, "Ada\n");
      job.awaitStdout("rank 0 read Ada").awaitStdout("code-0");

      type(job, ask + "\n");
      job.awaitThat("the second prompt", () -> job.stdout().split("code-0")[1].contains("name? "));
      type(job, "\003");
      type(job.awaitStdout("mpjrun: got SIGINT"), "exit\n");
      job.await().assertExitCode(130);
    }
  }

  private static long countJvms(RunningJob job) {
    return job.processes().stream().filter(StreamsTest::isJvm).count();
  }

  private static boolean isJvm(ProcessHandle process) {
    return process.info().command().orElse("").endsWith("/java");
  }

  private static boolean isSuspendedJvm(ProcessHandle process) {
    try {
      return isJvm(process)
          && Files.readString(Path.of("/proc/" + process.pid() + "/stat")).contains(") T ");
    } catch (IOException gone) {
      return false;
    }
  }

  private static void type(RunningJob job, String keys) throws IOException {
    job.process().getOutputStream().write(keys.getBytes(UTF_8));
    job.process().getOutputStream().flush();
  }
}
