package mpi.tests.consumers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import mpi.tests.support.Dist;
import mpi.tests.support.Jdks;
import mpi.tests.support.Job;
import mpi.tests.support.Requirements;
import org.gradle.testkit.runner.BuildResult;
import org.gradle.testkit.runner.GradleRunner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Builds outside the checkout. They share one daemon, which TestKit stops when this JVM exits. */
class GradleTest {
  @TempDir Path folder;

  @Test
  void usesThePublishedPlugin() throws Exception {
    Path project = folder.resolve("with space");
    Projects.copy("gradle", project);
    assertOutputHas(
        gradle(project, "test", "fatJar", "tagged", "mpiRun", "--np=3", "--args=a 'b c'").build(),
        "hello [a, b c] 3 on 1.8\n",
        "[0] null [-np] 1 on 1.8\n");
    Path results = project.resolve("build/test-results/test");
    Projects.assertAppTest(results.resolve("TEST-app.AppTest.xml"));
    Report.read(results.resolve("TEST-old.VintageTest.xml")).assertCase("stillRuns", "passed");
    // Only ranks run this class.
    String coverage = Files.readString(project.resolve("build/jacoco/test.exec"), ISO_8859_1);
    assertTrue(coverage.contains("\0\7app/App"));

    GradleRunner failing = gradle(project, "mpiRun", "--np=1", "--args=fail");
    failing.buildAndFail();
    assertOutputHas(
        failing.buildAndFail(),
        "Reusing configuration cache",
        "IllegalStateException: as asked",
        "The job ended with exit code 1");

    Path fat = project.resolve("build/libs/fat.jar");
    Job.command("java", "-Dmpj.np=2", "-jar", fat, "x").run().assertStdoutHas("[x] 1 on ");
    Job.command("java", "-cp", fat, "runtime.starter.MPJRun", "-np", 2, "app.App")
        .run()
        .assertStdoutHas("[] 1 on ");
  }

  @Test
  void runsTheExampleFromAGitClone() throws Exception {
    Path clone = cloneOfTheWorkingTree();
    Path example = clone.resolve("examples/gradle-project");
    // Compiling the Rust code a second time would take minutes, so the clone gets the result.
    Path compiled = Files.createDirectories(clone.resolve("target/release"));
    String library = System.mapLibraryName("mpj");
    Files.copy(
        Dist.HOME.resolve("lib/native/" + Dist.PLATFORM + "/" + library),
        compiled.resolve(library));

    assertOutputHas(
        gradle(example, "-x", ":mpj-rs:cargoBuild", "test", "mpiRun", "--np=2").build(),
        "pi is about 3.1415927 on 2 ranks");
    Report report = Report.read(example.resolve("build/test-results/test/TEST-pi.PiTest.xml"));
    assertEquals(3, report.count("passed"), report::toString);
  }

  /** Has the changes that are not yet committed, too. */
  private Path cloneOfTheWorkingTree() {
    Path git = Requirements.program("git", "git");
    Path origin = folder.resolve("origin.git");
    Path clone = folder.resolve("mpj-rs");
    Job.command(git, "init", "--quiet", "--bare", origin).run().assertExitCode(0);
    for (List<String> step :
        List.of(List.of("add", "--all"), List.of("commit", "--no-gpg-sign", "--message=Test"))) {
      Job.command(git, "--git-dir", origin, "--work-tree", Dist.ROOT)
          .flags("-c", "user.name=test", "-c", "user.email=test@localhost")
          .args(step.toArray())
          .directory(Dist.ROOT)
          .run()
          .assertExitCode(0);
    }
    Job.command(git, "clone", "--quiet", origin.toUri(), clone).run().assertExitCode(0);
    return clone;
  }

  private static GradleRunner gradle(Path project, String... words) throws IOException {
    Files.copy(
        Dist.ROOT.resolve("gradle.properties"),
        project.resolve("gradle.properties"),
        StandardCopyOption.REPLACE_EXISTING);
    List<String> arguments = new ArrayList<>();
    arguments.add("--configuration-cache");
    arguments.add("--warning-mode=fail");
    arguments.add("-PmpjRepository=" + Projects.REPOSITORY.toUri());
    arguments.add("-Dorg.gradle.java.installations.paths=" + Jdks.JDK_8.home());
    arguments.addAll(List.of(words));
    Map<String, String> environment = new HashMap<>(System.getenv());
    environment.remove("CARGO_TARGET_DIR");
    return GradleRunner.create()
        .withProjectDir(project.toFile())
        // Shares the downloads and the compiled scripts of the build that runs this test.
        .withTestKitDir(new File(System.getProperty("mpj.test.gradleUserHome")))
        .withEnvironment(environment)
        .withArguments(arguments);
  }

  private static void assertOutputHas(BuildResult result, String... texts) {
    for (String text : texts) {
      assertTrue(result.getOutput().contains(text), "no " + text + " in " + result.getOutput());
    }
  }
}
