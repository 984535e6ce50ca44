package mpi.tests.system;

import static mpi.tests.support.SystemMpi.CLASS_PATH;
import static mpi.tests.support.SystemMpi.MPICH_4;
import static mpi.tests.support.SystemMpi.OPEN_MPI_4;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import mpi.tests.launch.Endings;
import mpi.tests.support.Dist;
import mpi.tests.support.Job;
import mpi.tests.support.LinuxOnly;
import mpi.tests.support.Requirements;
import mpi.tests.support.Result;
import mpi.tests.support.RunningJob;
import mpi.tests.support.SystemMpi;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A real one-node Slurm in namespaces of its own, and the job scripts of the manual. */
@LinuxOnly
class SchedulerTest {
  @TempDir static Path folder;
  private static RunningJob slurm;

  @BeforeAll
  static void startSlurm() {
    Requirements.file("/usr/sbin/slurmctld", "slurmctld");
    Requirements.file("/usr/sbin/slurmd", "slurmd");
    Requirements.file("/usr/sbin/munged", "munge");
    Requirements.program("srun", "slurm-client");
    Requirements.present(
        Optional.of(System.getProperty("user.name")).filter("root"::equals), "root's access");
    slurm =
        Job.command("unshare", "--net", "--uts", "--pid", "--mount-proc", "--kill-child")
            .args(Dist.ROOT.resolve("tests/slurm.sh"), folder)
            .timeLimit(Duration.ofMinutes(1))
            .start();
    slurm.awaitStdout("ready");
  }

  @AfterAll
  static void stopSlurm() {
    if (slurm != null) {
      slurm.close();
    }
  }

  @Test
  void theManualsSlurmScriptRunsOnOpenMpi() throws IOException {
    onNode("sbatch", "--wait", "--nodes=1", "--output=job.out", script("#SBATCH"))
        .run()
        .assertExitCode(0);
    String output = Files.readString(folder.resolve("job.out"));
    assertTrue(output.startsWith("4 ranks, 1 memories\n"), output);
    assertTrue(output.contains(OPEN_MPI_4.library()), output);
  }

  /** Hydra reads these schedulers' host files itself. */
  @ParameterizedTest
  @CsvSource({"#$, PE_HOSTFILE, node1 3 all.q UNDEFINED", "#PBS, PBS_NODEFILE, node1/node1/node1"})
  void theOtherScriptsRunOnAHostFile(String directive, String variable, String hosts)
      throws IOException {
    Path file = Files.writeString(folder.resolve(variable), hosts.replace('/', '\n') + "\n");
    Path bin = Files.createTempDirectory(folder, "bin");
    Path mpiexec = bin.resolve("mpiexec");
    Files.writeString(mpiexec, "#!/bin/sh\nexec " + MPICH_4.mpiexec() + " \"$@\"\n");
    assertTrue(mpiexec.toFile().setExecutable(true));
    onNode("sh", script(directive))
        .env("PATH", bin + File.pathSeparator + System.getenv("PATH"))
        .env(variable, file.toString())
        .env("NSLOTS", "3")
        .env("PBS_O_WORKDIR", folder.toString())
        .run()
        .assertSuccess()
        .assertStdoutHas("3 ranks, 1 memories");
  }

  @Test
  void anExceptionEndsTheStep() {
    srun("pmix", Endings.class)
        .args("throw", 0, 0, 0)
        .run()
        .assertFailure("rank 1 ended the job", "the disk is on fire");
  }

  @Test
  void aKilledRankEndsTheStep() {
    srun("pmi2", Probe.class)
        .jvmOptions("-Dscenario=die")
        .env("MPJ_MPI_SILENCE", "3")
        .run()
        .assertFailure("rank 1 on the host node1 has not answered");
  }

  @Test
  void ranksThatCannotFindEachOtherDoNotRunAlone() {
    Result result = srun("none", Probe.class).run().assertFailure("started 2 ranks", "--mpi=pmix");
    assertFalse(result.stdout().contains("ranks"), result::toString);
  }

  @Test
  void aStepOfOneTaskMayStartRanksOfItsOwn() {
    Job job = onNode("srun", "-n1", SystemMpi.java(), "-Dmpj.np=2").classPath(CLASS_PATH);
    Result result = job.args(Probe.class.getName()).run().assertSuccess();
    assertEquals("2 ranks, 1 memories", result.lines().get(0));
  }

  private static Job srun(String plugin, Class<?> main) {
    return onNode("srun", "-n2", "--mpi=" + plugin, SystemMpi.java())
        .classPath(CLASS_PATH)
        .args(main.getName());
  }

  private static Job onNode(Object... words) {
    long first = slurm.process().children().findFirst().orElseThrow().pid();
    Job job = Job.command("nsenter", "--target", first, "--net", "--uts", "--pid", "--mount");
    return OPEN_MPI_4
        .configure(job.flags("--wd=" + folder).flags(words))
        .env("SLURM_CONF", folder.resolve("slurm.conf").toString())
        .env("MPJ_HOME", Dist.HOME.toString());
  }

  /** The manual's script with this directive, made to run {@link Probe}. */
  private static Path script(String directive) throws IOException {
    Matcher block =
        Pattern.compile("(?s)```sh\n(#!/bin/sh\n" + Pattern.quote(directive) + ".*?)```")
            .matcher(Files.readString(Dist.ROOT.resolve("docs/system-mpi.md")));
    assertTrue(block.find(), directive);
    String text =
        block
            .group(1)
            .replace("app.jar", Dist.PROGRAMS)
            .replace(" Main", " " + Probe.class.getName());
    return Files.writeString(Files.createTempFile(folder, "job", ".sh"), text);
  }
}
