package mpi.tests.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import mpi.tests.launch.Endings;
import mpi.tests.launch.Profiled;
import mpi.tests.launch.Streams;
import mpi.tests.support.Dist;
import mpi.tests.support.Job;
import mpi.tests.support.Lab;
import mpi.tests.support.LinuxOnly;
import mpi.tests.support.Result;
import mpi.tests.support.RunningJob;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs on three hosts with a real sshd. */
@LinuxOnly
class SshTest {
  private static Lab lab;

  @TempDir Path folder;

  @BeforeAll
  static void makeHosts(@TempDir Path files) throws IOException {
    lab = new Lab(files);
  }

  @AfterAll
  static void removeHosts() {
    if (lab != null) {
      lab.close();
    }
  }

  /** A job that starts at the head of a lab, in a folder that gets this machines file. */
  static Job job(Lab lab, Path folder, String machines, Class<?> main) throws IOException {
    Files.writeString(folder.resolve("machines"), machines);
    return lab.on(Lab.HEAD, folder, Dist.MPJRUN, "-dev", "niodev")
        .classPath(Dist.PROGRAMS)
        .args(main.getName());
  }

  /** Asserts that {@link Whereabouts} ran on these hosts, and that each line ended so. */
  static void assertRanOn(Result result, String hosts, String rest) {
    String[] names = hosts.split(" ");
    assertEquals(
        IntStream.range(0, names.length).mapToObj(at -> at + " " + names[at] + " " + rest).toList(),
        result.sortedLines(),
        result::toString);
  }

  @Test
  void ranksGetTheDirectoryOptionsAndArgumentsIntact() throws IOException {
    Path awkward = Files.createDirectory(folder.resolve("it's a $HOME; *"));
    Files.writeString(awkward.resolve("the \"data\""), "größe");
    List<String> words = List.of("two words", "", "$(echo x)", "'\"\\", "-oX", "*");
    Result result =
        job(
                lab,
                awkward,
                "# lab\r\nbeta:2\r\n\r\nalpha\r\ngamma slots=1\r\nGAMMA\r\n",
                Whereabouts.class)
            .jvmOptions("-Dread=the \"data\"")
            .args(words.toArray())
            .run();
    assertRanOn(result.assertSuccess(), "beta beta alpha gamma gamma", words + " größe");
  }

  @Test
  void aProfileCoversEveryHost() throws IOException {
    Result result =
        job(lab, folder, "beta\ngamma\n", Profiled.class).flags("-profile").args("arrows").run();
    result.assertExitCode(0).assertStderrHas("2.41 MB in all");
    String trace = Files.readString(folder.resolve("mpj-profile.json"));
    assertTrue(trace.contains("rank 0 on beta") && trace.contains("rank 1 on gamma"));
    assertEquals(Profiled.ARROWS, trace.lines().filter(line -> line.contains("arrival")).count());
  }

  @Test
  void hostsBeyondTheRanksAreLeftAlone() throws IOException {
    Result result = job(lab, folder, "gamma\nnobody\n", Whereabouts.class).np(1).run();
    assertRanOn(result.assertSuccess(), "gamma", "[]");
  }

  @Test
  void inputReachesARankZeroFarAway() throws IOException {
    String text = "a line of input\n".repeat(20_000);
    Result result = job(lab, folder, "beta\nalpha\n", Streams.class).args("copy").stdin(text).run();
    assertTrue(text.equals(result.assertSuccess().stdout()));
  }

  @Test
  void aFailureFarAwayEndsTheJob() throws IOException {
    job(lab, folder, "alpha\nbeta\ngamma\n", Endings.class)
        .args("throw")
        .run()
        .assertExitCode(1)
        .assertStdoutHas("last words")
        .assertStderrHas("mpjrun: rank 1 ", "the disk is on fire");
  }

  @Test
  void aKilledLauncherLeavesNothingOnAnyHost() throws IOException {
    try (RunningJob job = job(lab, folder, "beta\ngamma\n", Endings.class).args("stay").start()) {
      job.awaitStdout("last words");
      assertFalse(lab.processes("gamma").isEmpty());
      job.process().toHandle().destroyForcibly();
      job.await();
      job.awaitThat(
          "the hosts are idle",
          () -> lab.processes("beta").isEmpty() && lab.processes("gamma").isEmpty());
    }
  }

  @Test
  void srcShipsTheProgramAndKeepsOnlyWhatItWrote() throws IOException {
    Path work = Files.createDirectories(lab.unshared().resolve("work"));
    Files.writeString(work.resolve("machines"), "alpha\nbeta\ngamma\n");
    Files.writeString(work.resolve("data"), "shipped");
    Files.createSymbolicLink(work.resolve("loop"), work);
    Path jar = Files.copy(Dist.JAR, lab.unshared().resolve("mpj's.jar"));
    Path classes = Files.createDirectories(lab.unshared().resolve("classes/mpi/tests/cluster"));
    try (var bytes = Whereabouts.class.getResourceAsStream("Whereabouts.class")) {
      Files.copy(bytes, classes.resolve("Whereabouts.class"));
    }
    Job job =
        lab.on(Lab.HEAD, work, System.getProperty("java.home") + "/bin/java", "-jar", jar)
            .flags("-dev", "hybdev", "-Dread=data", "-Dwrite=result")
            .classPath("../classes")
            .args(Whereabouts.class.getName());
    job.run().assertFailure("mpjrun: host ", "There is no " + jar, "add -src");

    Result result = job.flags("-src").run().assertExitCode(0);
    assertRanOn(result, "alpha beta gamma", "[] shipped");
    String note = "mpjrun: host gamma: the files that the job wrote are in ";
    assertTrue(result.stderr().matches(note + "\\S+\n"), result::toString);
    Path kept = Path.of(result.stderr().substring(note.length()).strip()).getParent();
    Result left = lab.run("gamma", "find %s -type f -exec cat {} + && rm -r %1$s".formatted(kept));
    assertEquals("2 gamma [] shipped", left.stdout());
  }

  @Test
  void aMissingWorkingDirectoryIsNamed() throws IOException {
    Path work = Files.createDirectory(lab.unshared().resolve("absent"));
    job(lab, work, "alpha\nbeta\n", Whereabouts.class)
        .run()
        .assertFailure("mpjrun: host beta: it has no folder " + work, "-src");
  }

  @Test
  void mpjbootChecksTheHosts() throws IOException {
    Job boot = lab.on(Lab.HEAD, folder, Dist.HOME.resolve("bin/mpjboot"), "hosts");
    Files.writeString(folder.resolve("hosts"), "alpha\nbeta\ngamma\n");
    boot.run().assertSuccess().assertStdoutHas("ready");
    Files.writeString(folder.resolve("hosts"), "beta\n10.78.0.1\n");
    boot.run().assertFailure("host 10.78.0.1: ssh could not start", "unreachable");
  }
}
