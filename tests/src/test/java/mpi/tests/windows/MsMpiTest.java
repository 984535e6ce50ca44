package mpi.tests.windows;

import static mpi.tests.launch.Fixtures.ECHO;
import static mpi.tests.launch.Fixtures.assertEchoed;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi.tests.support.Dist;
import mpi.tests.support.Job;
import mpi.tests.support.Requirements;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** MS-MPI's library and its {@code mpiexec}. */
class MsMpiTest {
  private final Path mpiexec = Requirements.program("mpiexec.exe", "MS-MPI");

  /** Without PMI_KVS the library looks for no launcher, and runs a job of one rank. */
  private static Job withVariablesOfRankZero(int size) {
    return Job.command("java")
        .classPath(Dist.JAR + ";" + Dist.PROGRAMS)
        .args(ECHO)
        .env("PMI_SMPD_KEY", "0")
        .env("PMI_RANK", "0")
        .env("PMI_SIZE", "" + size);
  }

  @Test
  @Tag("brief")
  void theLibraryIsFoundStartedAndFinalized() {
    assertEquals(List.of("0/1 [] []"), withVariablesOfRankZero(1).run().assertSuccess().lines());
  }

  @Test
  void aLibraryThatSeesOtherRanksIsNamed() {
    withVariablesOfRankZero(2).run().assertFailure("started 2 ranks", "msmpi.dll sees 1");
  }

  @Test
  void mpiexecIsRecognisedAndGetsItsOwnOptions(@TempDir Path folder) throws IOException {
    // Asked what it is, this is the real one. Given a job, it only shows it.
    String script =
        """
        @echo off
        if "%1"=="--version" goto real
        if "%1"=="-help" goto real
        echo %*
        exit /b 7
        :real
        "MPIEXEC" %1
        exit /b %errorlevel%
        """;
    Path standIn = folder.resolve("mpiexec.bat");
    Files.writeString(standIn, script.replace("MPIEXEC", mpiexec.toString()).replace("\n", "\r\n"));
    Path machines = Files.writeString(folder.resolve("machines"), "a.invalid:2\r\nb.invalid\r\n");
    Job job =
        Job.of(ECHO)
            .flags("-dev", "native", "-tag-output")
            .np(3)
            .env("MPJ_MPIEXEC", standIn.toString());
    job.run().assertExitCode(7).assertStdoutHas("-n 3 -lines -genvlist ");
    job.flags("-machinesfile", machines)
        .run()
        .assertStdoutHas("-hosts 2 a.invalid 2 b.invalid 1 -lines");
  }

  /** Wine lacks the authentication with which mpiexec calls its process manager. */
  @ParameterizedTest
  @ValueSource(strings = {"0", "1"})
  @Tag("beyond-wine")
  void mpiexecRunsAJob(String isMpiOnly) {
    Job job = Job.of(ECHO).flags("-dev", "native").np(3).args("a b").env("MPJ_MPI_ONLY", isMpiOnly);
    assertEchoed(job.run(), 3, "native", List.of("a b"), "");
  }
}
