package mpi.tests.launch;

import static mpi.tests.launch.Fixtures.ECHO;
import static mpi.tests.launch.Fixtures.assertEchoed;
import static mpi.tests.launch.Fixtures.longClassPath;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi.tests.support.Dist;
import mpi.tests.support.Jdks;
import mpi.tests.support.Job;
import mpi.tests.support.RunningJob;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A class path that no command line holds reaches the ranks in a jar. */
class LongClassPathTest {
  @TempDir Path folder;
  @TempDir File temporary;

  private Job endingWith(String entry) throws IOException {
    Job job = Job.command(Dist.MPJRUN, longClassPath(folder, entry)).np(2);
    return job.directory(folder).env("TMPDIR", temporary.getPath());
  }

  @Test
  void itWorksOnJava8WhichReadsNoArgumentFiles() throws IOException {
    Fixtures.echoFolder(folder.resolve("100% clässes"));
    assertEchoed(endingWith("100% clässes").jdk(Jdks.JDK_8).args(ECHO).run(), 2);
    assertEquals(List.of(), List.of(temporary.list()));
  }

  @Test
  void otherWordsThatAreTooLongAreExplained() throws IOException {
    Job job =
        endingWith(Dist.PROGRAMS).flags(Fixtures.argumentFile(folder, ECHO, "x".repeat(3 << 20)));
    Fixtures.assertOneMessage(job.run(), "the command line is too long");
  }

  @Test
  void theJarOfAKilledLauncherGoesWithTheNextOne() throws IOException {
    Fixtures.echoJar(Files.createDirectory(folder.resolve("jars")).resolve("#1.jar"), null);
    Job next = endingWith("jars/*").jdk(Jdks.JDK_25).args(ECHO);
    try (RunningJob job = endingWith(Dist.PROGRAMS).args(Endings.class.getName(), "stay").start()) {
      job.awaitStdout("last words");
      File inUse = temporary.listFiles()[0];
      inUse.setLastModified(0);
      assertEchoed(next.run(), 2);
      assertEquals(List.of(inUse), List.of(temporary.listFiles()));
      job.process().toHandle().destroyForcibly();
      job.await();
    }
    assertEchoed(next.run(), 2);
    assertEquals(List.of(), List.of(temporary.list()));
  }
}
