package mpi.tests.suite;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import mpi.tests.support.Job;
import mpi.tests.support.Result;
import org.junit.jupiter.api.DynamicTest;

/** Runs groups of checks in one job, and reports each check as a test. */
public final class Batch {
  private Batch() {}

  /** A check that ends the job fails, and a new job resumes after it. */
  public static List<DynamicTest> run(int ranks, List<Class<?>> groups, UnaryOperator<Job> setUp) {
    List<DynamicTest> tests = new ArrayList<>();
    int reported = 0;
    List<String> planned;
    do {
      Job job = job(ranks, groups).jvmOptions("-Dsuite.skip=" + reported);
      Result result = setUp.apply(job).run();
      planned = after("planned ", result);
      assertFalse(planned.isEmpty(), result::toString);
      boolean finished = true;
      while (finished && reported < planned.size()) {
        String check = planned.get(reported++);
        List<String> failures = after("failed " + check + " ", result);
        long passes = after("passed ", result).stream().filter(check::equals).count();
        long failedRanks = failures.stream().map(line -> line.split(":")[0]).distinct().count();
        finished = passes + failedRanks == ranks;
        String details = String.join("\n", failures) + "\n" + result.stderr();
        tests.add(
            dynamicTest(check, () -> assertEquals(ranks, passes, "ranks that passed\n" + details)));
      }
      tests.add(dynamicTest("the job ends cleanly, with no warning", () -> assertClean(result)));
    } while (reported < planned.size());
    return tests;
  }

  static Job job(int ranks, List<Class<?>> groups) {
    // The jobs are short, so the optimizing compiler would cost more than it gains.
    return Launch.job(Runner.class.getName(), ranks)
        .jvmOptions("-XX:TieredStopAtLevel=1", "-Dsuite.seed=" + 1000 * ranks)
        .timeLimit(Duration.ofMinutes(2))
        .args(groups.stream().map(Class::getName).toArray());
  }

  static List<String> after(String prefix, Result result) {
    return result.lines().stream()
        .filter(line -> line.startsWith(prefix))
        .map(line -> line.substring(prefix.length()))
        .toList();
  }

  /** The JVM writes the warnings of -Xcheck:jni to standard output. */
  private static void assertClean(Result result) {
    result.assertSuccess();
    assertEquals(
        List.of(),
        result.lines().stream()
            .filter(line -> !line.matches("(planned|passed|failed|digest) .*"))
            .toList());
  }
}
