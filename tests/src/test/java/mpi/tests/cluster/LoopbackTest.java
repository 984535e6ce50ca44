package mpi.tests.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import mpi.tests.launch.Endings;
import mpi.tests.launch.Streams;
import mpi.tests.support.Job;
import mpi.tests.support.LinuxOnly;
import mpi.tests.support.Requirements;
import mpi.tests.support.Result;
import mpi.tests.support.RunningJob;
import org.junit.jupiter.api.Test;

/** TCP between the ranks of one machine. */
class LoopbackTest {
  /** The local address of each of the job's sockets in this state. */
  private static List<String> sockets(RunningJob job, String state) {
    Set<String> owners =
        job.processes().stream().map(it -> "pid=" + it.pid() + ",").collect(Collectors.toSet());
    Result all = Job.command(Requirements.program("ss", "iproute2"), "-Htnp", "state", state).run();
    return all.lines().stream()
        .filter(line -> owners.stream().anyMatch(line::contains))
        .map(line -> line.strip().split("\\s+")[2])
        .toList();
  }

  @Test
  @LinuxOnly
  void ranksListenOnLoopbackConnectLateAndIgnoreStrays() throws IOException {
    List<Socket> strays = new ArrayList<>();
    try (RunningJob job =
        Job.of(Whereabouts.class).np(3).tcpGroupsOf(1).jvmOptions("-Dpause").start()) {
      job.awaitStdout("paused 0").awaitStdout("paused 1").awaitStdout("paused 2");
      assertEquals(List.of(), sockets(job, "established"));
      List<String> listeners = sockets(job, "listening");
      assertEquals(3, listeners.size());
      for (String listener : listeners) {
        assertTrue(listener.startsWith("127.0.0.1:"), listener);
        for (String text : List.of("", "GET /", "not the secret ".repeat(100))) {
          Socket stray =
              new Socket(
                  InetAddress.getLoopbackAddress(), Integer.parseInt(listener.split(":")[1]));
          strays.add(stray);
          stray.getOutputStream().write(text.getBytes(StandardCharsets.UTF_8));
        }
      }
      job.process().getOutputStream().close();
      assertEquals(6, job.await().assertSuccess().lines().size());
    } finally {
      for (Socket stray : strays) {
        stray.close();
      }
    }
  }

  @Test
  void whatARankSentArrivesAfterItHasExited() {
    Job.of(Farewell.class).np(2).tcpGroupsOf(1).run().assertExitCode(0).assertStdoutHas("intact");
  }

  @Test
  void unreceivedMessagesAreReported() {
    Job.of(Endings.class)
        .np(3)
        .tcpGroupsOf(1)
        .args("leftovers")
        .run()
        .assertExitCode(0)
        .assertStderrHas("tag 77", "tag 78");
  }

  @Test
  void outputIsCompleteAndItsLinesAreWhole() {
    Result result =
        Job.of(Streams.class).np(3).tcpGroupsOf(1).args("pieces").run().assertExitCode(0);
    assertEquals(3 * (Streams.LINES + 1), result.lines().size());
    assertFalse(result.lines().stream().anyMatch(line -> !line.matches("\\d:\\d+|0+|1+|2+")));
  }

  @Test
  void aBadGroupSizeIsNamed() {
    Job.of(Whereabouts.class).tcpGroupsOf(0).run().assertFailure("MPJ_TCP_GROUPS_OF is \"0\"");
  }
}
