package mpi.tests.release;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import mpi.tests.suite.Batch;
import mpi.tests.suite.classic.Collectives;
import mpi.tests.suite.classic.FloatingPoint;
import mpi.tests.suite.classic.Messages;
import mpi.tests.suite.classic.Threads;
import mpi.tests.support.Dist;
import mpi.tests.support.Job;
import mpi.tests.support.Requirements;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The release's Linux code on the oldest processors of each kind. */
class EmulationTest {
  private static final Path EMULATE = Dist.ROOT.resolve("gradle/cross/emulate.sh");
  private static final List<Class<?>> GROUPS =
      List.of(Collectives.class, FloatingPoint.class, Messages.class, Threads.class);

  @TempDir Path javaHome;

  @ParameterizedTest
  @ValueSource(strings = {"x86_64", "aarch64"})
  void theLauncherRunsAJob(String architecture) throws IOException {
    Path launcher = Dist.HOME.resolve("lib/native/linux-" + architecture + "/mpjrun");
    emulated(architecture)
        .apply(Job.command(EMULATE, architecture, launcher))
        .flags("-np", 2, "-tag-output")
        .classPath(Dist.PROGRAMS)
        .args("examples.Hello")
        .run()
        .assertSuccess()
        .assertStdoutHas("[0] ", "[1] ");
  }

  @TestFactory
  List<DynamicTest> onIntel() throws IOException {
    return Batch.run(3, GROUPS, emulated("x86_64"));
  }

  @TestFactory
  List<DynamicTest> onArm() throws IOException {
    return Batch.run(3, GROUPS, emulated("aarch64"));
  }

  /** Gives a job emulated ranks, two to a host. */
  private UnaryOperator<Job> emulated(String architecture) throws IOException {
    Requirements.program("qemu-" + architecture, "qemu-user");
    // A first run downloads the JVM or the C library, and says so.
    Job.command(EMULATE, architecture, "java", "-version").run().assertExitCode(0);
    Job.command(EMULATE, architecture, "--version").run().assertExitCode(0);
    Path java = Files.createDirectory(javaHome.resolve("bin")).resolve("java");
    Files.writeString(java, "#!/bin/sh\nexec \"$EMULATE\" " + architecture + " java \"$@\"\n");
    java.toFile().setExecutable(true);
    return job ->
        job.env("JAVA_HOME", javaHome.toString())
            .env("EMULATE", EMULATE.toString())
            .tcpGroupsOf(2)
            .jvmOptions("-Dsuite.maxBytes=40000")
            .timeLimit(Duration.ofMinutes(4));
  }
}
