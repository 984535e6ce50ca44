package mpi.tests.support;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;

/** How a job ended. The assertions show all of it when they fail. */
public record Result(int exitCode, String stdout, String stderr) {
  /** The lines of standard output. */
  public List<String> lines() {
    return stdout.lines().toList();
  }

  /** The same, in an order that does not depend on which rank was first. */
  public List<String> sortedLines() {
    return stdout.lines().sorted().toList();
  }

  /** Asserts exit code 0 and an empty standard error. */
  public Result assertSuccess() {
    assertExitCode(0);
    assertEquals("", stderr, this::toString);
    return this;
  }

  public Result assertExitCode(int expected) {
    assertEquals(expected, exitCode, this::toString);
    return this;
  }

  /** Asserts a non-zero exit code, and each of the texts on standard error. */
  public Result assertFailure(String... texts) {
    assertNotEquals(0, exitCode, this::toString);
    return assertStderrHas(texts);
  }

  public Result assertStdoutHas(String... texts) {
    return assertHas(stdout, texts);
  }

  public Result assertStderrHas(String... texts) {
    return assertHas(stderr, texts);
  }

  private Result assertHas(String output, String... texts) {
    for (String text : texts) {
      assertTrue(output.contains(text), () -> "no \"" + text + "\" in " + this);
    }
    return this;
  }

  @Override
  public String toString() {
    return "exit code "
        + exitCode
        + "\n-- stdout:\n"
        + end(stdout)
        + "\n-- stderr:\n"
        + end(stderr);
  }

  private static String end(String output) {
    return output.substring(Math.max(0, output.length() - 20_000));
  }
}
