package mpi.tests.system;

import static mpi.tests.support.SystemMpi.MPICH_4;
import static mpi.tests.support.SystemMpi.OPEN_MPI_4;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi.tests.launch.Endings;
import mpi.tests.support.Jdks;
import mpi.tests.support.Job;
import mpi.tests.support.LinuxOnly;
import mpi.tests.support.Requirements;
import mpi.tests.support.Result;
import mpi.tests.support.SystemMpi;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Joining and ending jobs under the system's mpiexec. */
@LinuxOnly
class MpiexecTest {
  @ParameterizedTest
  @EnumSource
  void aPlainJvmFindsItsLaunchersLibraryAndSharesMemory(SystemMpi mpi) {
    Result result = mpi.job(3, Probe.class).args("0", "3", "native", "a b").run().assertSuccess();
    assertEquals("3 ranks, 1 memories", result.lines().get(0));
    result.assertStdoutHas(mpi.library(), "[0, 3, native, a b][0, 3, native, a b]");
  }

  @Test
  void aSettingTurnsSharedMemoryOffAndAWaitingRankPollsRarely() {
    Job job = MPICH_4.job(2, Probe.class).env("MPJ_MPI_ONLY", "1");
    job.run().assertSuccess().assertStdoutHas("2 ranks, 2 memories");
    String wakeUps = job.jvmOptions("-Dscenario=idle").run().assertSuccess().stdout().strip();
    assertTrue(Integer.parseInt(wakeUps) < 250, wakeUps + " wake-ups a second");
  }

  @ParameterizedTest
  @CsvSource({
    "OPEN_MPI_4, throw, 1, 'rank 1 ended the job with exit code 1: Exception in thread \"main\"'",
    "OPEN_MPI_5, exit, 3, rank 1 exited with code 3",
    "MPICH_4, halt, 4, rank 1 exited with code 4",
    "MPICH_5, abort, 5, rank 1 ended the job with exit code 5",
    "MPICH_4, heap, 1, OutOfMemoryError",
    "MPICH_4, leftovers, 0, rank 2: never received 1 MPI.INT with tag 78"
  })
  void rankZeroReportsTheEndOnce(SystemMpi mpi, String way, int code, String text) {
    Result result = ending(mpi, way).run().assertExitCode(code).assertStderrHas(text);
    result.assertStdoutHas("last words");
    assertEquals(1, result.stderr().split("mpj: ", -1).length - 1, result::toString);
  }

  @Test
  void aChildOfARankIsNoRank() {
    ending(MPICH_4, "spawn-jvm").run().assertSuccess().assertStdoutHas("the child's Init threw");
  }

  private static Job ending(SystemMpi mpi, String way) {
    return mpi.job(3, Endings.class)
        .jvmOptions("-Xmx16m")
        .args(way, 0, 0, 0)
        .env("MPJ_MPI_ONLY", "1");
  }

  @Test
  void anotherLaunchersLibraryIsRefused() {
    Result result = OPEN_MPI_4.job(2, Probe.class).env("MPJ_MPI_LIBRARY", MPICH_4.library()).run();
    result.assertFailure("started 2 ranks", MPICH_4.library() + " sees 1");
    assertFalse(result.stdout().contains("ranks"), result::toString);
  }

  @ParameterizedTest
  @CsvSource({
    "MPJ_MPI_LIBRARY, /no/libmpi.so, cannot use MPJ_MPI_LIBRARY=/no/libmpi.so",
    "MPJ_MPI_LIBRARY, libm.so.6, it is not an MPI library",
    "MPJ_MPI_ONLY, maybe, Set it to 1 or 0",
    "MPJ_MPI_SILENCE, soon, Set it to 3 seconds or more"
  })
  void aBadSettingIsNamed(String variable, String value, String text) {
    MPICH_4.job(1, Probe.class).env(variable, value).run().assertFailure(text);
  }

  @Test
  void aRankOfAnotherVersionIsRefused(@TempDir Path folder) throws IOException {
    Path source = folder.resolve("future.c");
    Path future = folder.resolve("future");
    Files.writeString(
        source,
        """
        #include <mpi.h>
        int main(void) {
          char version[32] = "9.9.9", all[64];
          MPI_Init(0, 0);
          MPI_Allgather(version, 32, MPI_BYTE, all, 32, MPI_BYTE, MPI_COMM_WORLD);
          return MPI_Finalize();
        }
        """);
    Path compiler = Requirements.program("mpicc.mpich", "libmpich-dev");
    Job.command(compiler, "-o", future, source).run().assertSuccess();
    Job job = MPICH_4.job(1, Probe.class).args(":", "-n", 1, future);
    job.run().assertFailure("rank 1 loaded mpj-rs 9.9.9");
  }

  @ParameterizedTest
  @EnumSource(names = {"OPEN_MPI_4", "MPICH_4"})
  void theNativeDevicePassesArgumentsIntactAndDoesNotWarn(SystemMpi mpi) {
    Job job = mpi.asNativeDevice(Job.of(Probe.class)).np(3).jdk(Jdks.JDK_25);
    List<String> lines = job.args(":", "", "a 'b' $c").run().assertSuccess().lines();
    assertEquals("[0, 3, native, :, , a 'b' $c][:, , a 'b' $c]", lines.get(2));
    assertTrue(lines.get(1).contains(mpi.library()), lines::toString);
  }

  @Test
  void theNativeDeviceReportsAMissingClassOnce() {
    Result result = MPICH_4.asNativeDevice(Job.of("Absent")).np(3).run().assertFailure("Absent");
    assertEquals(1, result.stderr().lines().filter(line -> line.contains("Absent")).count());
  }

  @Test
  void theNativeDeviceNeedsAnMpiexec() {
    Job job = Job.of(Probe.class).flags("-dev", "native").env("MPJ_MPIEXEC", "/no/mpiexec");
    job.run().assertFailure("cannot run /no/mpiexec", "-dev multicore");
  }
}
