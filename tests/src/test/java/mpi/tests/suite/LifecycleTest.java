package mpi.tests.suite;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.util.List;
import mpi.tests.suite.classic.Lifecycle;
import mpi.tests.support.Dist;
import mpi.tests.support.Job;
import mpi.tests.support.LinuxOnly;
import mpi.tests.support.Result;
import org.junit.jupiter.api.Test;

/** What programs written for MPJ Express expect before Init and around Finalize. */
class LifecycleTest {
  @Test
  void argumentsStartWithRankSizeAndDeviceAndInitReturnsTheRest() {
    List<String> lines = job("arguments").args("a", "b c").run().assertSuccess().sortedLines();
    assertEquals(
        List.of("[0, 2, DEVICE, a, b c][a, b c]", "[1, 2, DEVICE, a, b c][a, b c]"),
        lines.stream().map(line -> line.replaceFirst("2, \\w+,", "2, DEVICE,")).toList());
  }

  @Test
  void withNoLauncherInitThrowsAndShowsHowToLaunch() {
    Job.command("java", "-Dscenario=noLauncher")
        .classPath(Dist.JAR + File.pathSeparator + Dist.PROGRAMS)
        .args(Lifecycle.class.getName())
        .run()
        .assertSuccess()
        .assertStdoutHas("serial, world null", "mpjrun", "-np", "-Dmpj.np");
  }

  @Test
  @LinuxOnly
  void beforeInitTheWorldIsNullAndNoNativeCodeIsLoaded() {
    assertEquals(
        List.of(
            "before world false, initialized false, library false",
            "after world true, initialized true, library true"),
        job("beforeInit").run().assertSuccess().lines().stream().distinct().toList());
  }

  @Test
  void afterFinalizeRankSizeWtimeAndANewInitWork() {
    assertPrints("afterFinalize", "0 of 2 true", "1 of 2 true", "again 2", "again 2");
  }

  @Test
  void leavingWithoutFinalizeIsSuccessAndLosesNoMessage() {
    assertPrints("noFinalize", "2000000");
  }

  @Test
  void unmatchedMessagesAtFinalizeGetOneWarning() {
    Result result = job("unmatched").run().assertExitCode(0).assertStderrHas("tag 77");
    assertEquals(
        1,
        result.stderr().lines().filter(line -> line.matches("(?i).*warning.*")).count(),
        result::toString);
  }

  @Test
  void exitAfterFinalizeLetsTheOtherRanksFinish() {
    assertPrints("exitAfterFinalize", "finished");
  }

  @Test
  void threadsMayOutliveMain() {
    assertPrints("threadOutlivesMain", "late 2", "late 2");
  }

  @Test
  void initThreadInitializes() {
    assertEquals(
        List.of("[a] true true 2", "[a] true true 2"),
        job("initThread").args("a").run().assertSuccess().lines());
  }

  @Test
  void abortEndsTheJobWithItsCode() {
    assertEquals("", job("abort").run().assertExitCode(7).assertStderrHas("rank 1").stdout());
  }

  @Test
  void fatalErrorHandlerEndsTheJob() {
    assertEquals("", job("fatalErrors").run().assertFailure("Send", "99").stdout());
  }

  @Test
  void returningErrorHandlerThrows() {
    assertPrints("returnedErrors", "caught", "caught");
  }

  private static Job job(String scenario) {
    return Launch.job(Lifecycle.class.getName(), 2).jvmOptions("-Dscenario=" + scenario);
  }

  private static void assertPrints(String scenario, String... lines) {
    assertEquals(List.of(lines), job(scenario).run().assertSuccess().sortedLines());
  }
}
