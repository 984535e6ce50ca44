package mpi.tests.load;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.Stream;
import mpi.tests.support.Job;
import mpi.tests.support.LinuxOnly;
import mpi.tests.support.Result;
import mpi.tests.support.RunningJob;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Memory and time under load. The bounds are wide, and far below what a fault would give. */
@Isolated("A flood takes many times as long on busy cores")
class LoadTest {
  private static final long MIB = 1 << 20;
  private static final long BUDGET = 128 * MIB;

  /** With a heap that is resident from the start, and no compiler whose memory comes and goes. */
  private static Job steady(Class<?> main, int ranks) {
    return Job.of(main)
        .np(ranks)
        .jvmOptions("-Xms32m", "-Xmx32m", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC")
        .jvmOptions("-XX:TieredStopAtLevel=1")
        .timeLimit(Duration.ofMinutes(3));
  }

  /** The numbers of the lines {@code name number}. */
  private static LongSummaryStatistics figures(String name, Result result) {
    result.assertSuccess().assertStdoutHas(name + " ");
    return result.lines().stream()
        .filter(line -> line.startsWith(name + " "))
        .mapToLong(line -> Long.parseLong(line.substring(name.length() + 1)))
        .summaryStatistics();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Send", "Isend"})
  @LinuxOnly
  void floodOfTwoGigabytesLosesNothingAndStaysWithinTheBudget(String call) {
    Result result = steady(Flood.class, 2).args(call).run();
    long senderLimit = call.equals("Send") ? BUDGET / 4 : 4 * BUDGET;
    assertTrue(figures("sender", result).getMax() < senderLimit, result::toString);
    assertTrue(figures("receiver", result).getMax() < 2 * BUDGET, result::toString);
  }

  @Test
  void matchingDoesNotSlowDownWithAHundredTimesAsManyWaiting() {
    Result result = Job.of(LongQueues.class).np(2).jvmOptions("-XX:TieredStopAtLevel=1").run();
    long few = figures("nanos1000", result).getMax();
    assertTrue(figures("nanos100000", result).getMax() < 10 * few, result::toString);
  }

  @ParameterizedTest
  @ValueSource(strings = {"G1", "Parallel", "Z"})
  void sixteenThreadsGetEveryByteRightUnderConstantCollection(String collector) {
    Job job = Job.of(ThreadsAndGarbage.class).np(2).timeLimit(Duration.ofMinutes(3));
    Result result = job.jvmOptions("-XX:+Use" + collector + "GC", "-Xmx256m").run();
    assertTrue(figures("collections", result).getMin() >= 3, result::toString);
  }

  @Test
  @LinuxOnly
  void sharedMemoryGrowsInStepWithTheRanks() {
    long few = sharedBytesForEachRank(8);
    long many = sharedBytesForEachRank(128);
    assertTrue(few > 0 && many < 3 * few && many < MIB, few + " and " + many + " bytes");
  }

  private static long sharedBytesForEachRank(int ranks) {
    Job job = Job.of(ManyRanks.class).np(ranks).timeLimit(Duration.ofMinutes(3));
    job.jvmOptions("-Xmx16m", "-Xint", "-XX:+UseSerialGC", "-XX:-UsePerfData");
    return figures("shared", job.run()).getMax() / ranks;
  }

  @Test
  @LinuxOnly
  void tenMillionMessagesLeaveMemoryFlat() {
    Result result = steady(TenMillion.class, 2).run();
    assertTrue(figures("growth", result).getMax() < 4 * MIB, result::toString);
  }

  @Test
  void blockedRanksUseUnderOnePercentOfACore() throws IOException, InterruptedException {
    try (RunningJob job = Job.of(Blocked.class).np(5).start().awaitStdout("blocked")) {
      List<ProcessHandle> processes = job.processes();
      // Leaves out the start, and the one look for a deadlock that follows it.
      Thread.sleep(2000);
      List<Duration> before = processes.stream().map(LoadTest::cpuTime).toList();
      Thread.sleep(4000);
      for (int i = 0; i < processes.size(); i++) {
        Duration used = cpuTime(processes.get(i)).minus(before.get(i));
        assertTrue(used.toMillis() < 40, used + " for " + processes.get(i).info());
      }
      job.process().getOutputStream().close();
      job.await().assertSuccess();
    }
  }

  private static Duration cpuTime(ProcessHandle process) {
    return process.info().totalCpuDuration().orElseThrow();
  }

  /** Memory and sockets without a name are reached only through /proc, and only by their owner. */
  @Test
  @LinuxOnly
  void otherUsersHaveNoWayIntoAJob() throws IOException {
    Job blocked = Job.of(Blocked.class).np(5).jvmOptions("-XX:-UsePerfData");
    try (RunningJob job = blocked.start().awaitStdout("blocked")) {
      List<String> shared = new ArrayList<>();
      List<String> inodes = new ArrayList<>();
      for (ProcessHandle process : job.processes()) {
        Path folder = Path.of("/proc/" + process.pid());
        Files.readAllLines(folder.resolve("maps")).stream()
            .filter(it -> it.contains(" rw-s "))
            .forEach(shared::add);
        for (String entry : List.of("fd", "map_files", "mem")) {
          String mode =
              PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve(entry)));
          assertEquals("------", mode.substring(3), entry);
        }
        inodes.addAll(socketInodes(folder));
      }
      assertTrue(shared.size() >= 5, shared::toString);
      shared.forEach(mapping -> assertTrue(mapping.contains("/memfd:mpj"), mapping));
      List<String> unnamed =
          Files.readAllLines(Path.of("/proc/net/unix")).stream()
              .map(line -> line.strip().split(" +"))
              .filter(fields -> fields.length == 7)
              .map(fields -> fields[6])
              .toList();
      assertTrue(!inodes.isEmpty() && unnamed.containsAll(inodes), inodes::toString);
      job.process().getOutputStream().close();
      job.await().assertSuccess();
    }
  }

  private static List<String> socketInodes(Path process) {
    return Stream.of(process.resolve("fd").toFile().listFiles())
        .map(descriptor -> target(descriptor.toPath()))
        .filter(target -> target.startsWith("socket:"))
        .map(target -> target.replaceAll("\\D", ""))
        .toList();
  }

  private static String target(Path link) {
    try {
      return Files.readSymbolicLink(link).toString();
    } catch (IOException closedMeanwhile) {
      return "";
    }
  }
}
