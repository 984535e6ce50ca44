package mpi.tests.consumers;

import java.nio.file.Path;
import java.time.Duration;
import mpi.tests.support.Dist;
import mpi.tests.support.Job;
import mpi.tests.support.Requirements;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MavenTest {
  @Test
  void buildsTestsAndRunsAProject(@TempDir Path project) throws Exception {
    Projects.copy("maven", project);
    Projects.copy("gradle/src/main", project.resolve("src/main"));
    Projects.copy("gradle/src/test/java/app", project.resolve("src/test/java/app"));
    // Not the user's own, which may hold an installed mpj-rs. Only the other downloads are kept.
    Path cache = Dist.ROOT.resolve("tests/build/maven-cache");
    Job.command("rm", "-rf", cache.resolve("mpj-rs")).run().assertSuccess();

    Job.command(
            Requirements.program("mvn", "maven"), "--batch-mode", "--no-transfer-progress", "test")
        .flags("-Dmaven.repo.local=" + cache, "-DmpjRepository=" + Projects.REPOSITORY.toUri())
        .env("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        .directory(project)
        .timeLimit(Duration.ofMinutes(4))
        .run()
        .assertExitCode(0);
    Projects.assertAppTest(project.resolve("target/surefire-reports/TEST-app.AppTest.xml"));

    Path jar = cache.resolve("mpj-rs/mpj/%1$s/mpj-%1$s.jar".formatted(Projects.VERSION));
    Job.command("java", "-jar", jar, "-np", 2)
        .classPath(project.resolve("target/classes"))
        .args("app.App")
        .run()
        .assertSuccess()
        .assertStdoutHas("[] 1 on ");
  }
}
