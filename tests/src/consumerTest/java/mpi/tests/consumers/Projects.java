package mpi.tests.consumers;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import mpi.tests.support.Dist;

/** The projects of src/consumerTest/projects, and what the build has published for them. */
final class Projects {
  static final String VERSION = System.getProperty("mpj.test.version");
  static final Path REPOSITORY = Dist.ROOT.resolve("build/repository");

  private Projects() {}

  /** Copies a project, or a part of one, out of the checkout. */
  static void copy(String name, Path to) throws IOException {
    Path from = Dist.ROOT.resolve("tests/src/consumerTest/projects").resolve(name);
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path copy = to.resolve(from.relativize(file));
        Files.createDirectories(copy.getParent());
        Files.writeString(copy, Files.readString(file).replace("@VERSION@", VERSION));
      }
    }
  }

  /** Asserts what any build tool must report of AppTest. */
  static void assertAppTest(Path xml) throws Exception {
    Report report = Report.read(xml);
    assertEquals(2, report.count("passed"), report::toString);
    report.assertCase(
        "fails", "failure", "rank 1 of 2: expected: <0> but was: <1>", "AppTest.java");
    assertEquals(
        1, Files.readAllLines(xml).stream().filter(it -> it.endsWith("[1] about to fail")).count());
  }
}
