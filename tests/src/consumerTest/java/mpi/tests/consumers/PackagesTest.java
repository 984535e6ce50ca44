package mpi.tests.consumers;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipFile;
import mpi.tests.support.Dist;
import mpi.tests.support.Job;
import mpi.tests.support.Requirements;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PackagesTest {
  @ParameterizedTest
  @CsvSource({"tar.gz, tar, -xzf", "zip, unzip, -q"})
  void anUnpackedArchiveRunsAJob(String extension, String tool, String flag, @TempDir Path folder) {
    String name = "mpj-rs-" + Projects.VERSION;
    String archive = System.getProperty("mpj.test.archive") + "." + extension;
    Job.command(Requirements.program(tool, tool), flag, archive)
        .directory(folder)
        .run()
        .assertSuccess();

    Path home = folder.resolve(name);
    assertTrue(Files.exists(home.resolve("lib/mpj-junit.jar")));
    Job.command(home.resolve("bin/mpjrun.sh"), "-np", 2, "-tag-output")
        .classPath(Dist.ROOT.resolve("examples/build/libs/examples.jar"))
        .args("examples.Hello")
        .run()
        .assertSuccess()
        .assertStdoutHas("[0] ", "[1] ");
  }

  @ParameterizedTest
  @CsvSource({
    "mpj, mpi, mpi/Intracomm",
    "mpj-junit, mpi.junit, mpi/junit/MpiTest",
    "mpj-gradle-plugin, mpi.gradle, mpi/gradle/MpiExec"
  })
  void aPublicationIsComplete(String artifact, String module, String type) throws IOException {
    String base =
        "%s/mpj-rs/%2$s/%3$s/%2$s-%3$s".formatted(Projects.REPOSITORY, artifact, Projects.VERSION);
    assertEquals(
        module,
        ModuleFinder.of(Path.of(base + ".jar")).findAll().iterator().next().descriptor().name());
    assertHas(base + "-sources.jar", type + ".java");
    assertHas(base + "-javadoc.jar", type + ".html");
    assertTrue(Files.readString(Path.of(base + ".pom")).contains("<name>MIT</name>"));
  }

  private static void assertHas(String jar, String entry) throws IOException {
    try (ZipFile zip = new ZipFile(jar)) {
      assertNotNull(zip.getEntry(entry), entry);
    }
  }
}
