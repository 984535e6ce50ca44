package mpi.tests.bench;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import mpi.tests.support.Dist;
import mpi.tests.support.Job;
import mpi.tests.support.LinuxOnly;
import mpi.tests.support.Requirements;
import mpi.tests.support.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** The benchmark runs and reports. No test here looks at a speed. */
@LinuxOnly
@Isolated("The C peers spin, and have time limits")
class BenchTest {
  @TempDir Path folder;

  private static Job bench(Object... args) {
    return Job.command(Dist.ROOT.resolve("tests/bench.sh"))
        .timeLimit(Duration.ofMinutes(3))
        .args(args);
  }

  private Result briefly(Object... args) {
    return bench(args).args("--rounds", 1, "--warm", 0, "--tsv", folder.resolve("out.tsv")).run();
  }

  private List<String> column(String name) throws IOException {
    List<List<String>> rows =
        Files.readAllLines(folder.resolve("out.tsv")).stream()
            .map(line -> List.of(line.split("\t", -1)))
            .toList();
    return rows.stream().skip(1).map(row -> row.get(rows.get(0).indexOf(name))).toList();
  }

  private static void requireOpenMpi() {
    Requirements.program("mpicc.openmpi", "libopenmpi-dev");
  }

  @Test
  void timesARowOnEveryKindOfPeer() throws IOException {
    requireOpenMpi();
    Requirements.file("/usr/share/java/mpj.jar", "libmpj-java");
    briefly("--only", "^Send 8B$|Start-up", "--peers", "ours,mpje,openmpi").assertSuccess();
    assertEquals(List.of("Send 8B", "Start-up np4"), column("name"));
    for (String figure : List.of("ours", "mpje", "openmpi", "times_c", "times_mpje")) {
      assertTrue(column(figure).stream().allMatch(text -> Double.parseDouble(text) > 0), figure);
    }
  }

  @Test
  void everyKernelDeliversWhatItsTwinInCDoes() throws IOException {
    requireOpenMpi();
    briefly("sweep", "--only", "^\\w+ 8B$|^Send 128B|^\\w+$", "--peers", "ours,openmpi")
        .assertSuccess();
    assertTrue(column("name").size() > 40);
    assertEquals(List.of(""), column("notes").stream().distinct().toList());
    assertFalse(column("times_c").contains(""));
  }

  @Test
  void aFailingCellIsNamedAndTheNextStillRuns() throws IOException {
    briefly("--cell", "Nonsense 8 2", "--cell", "Send 8 2", "--peers", "ours")
        .assertExitCode(1)
        .assertStdoutHas("mpj-rs failed", "no operation is named Nonsense");
    assertEquals(List.of("BROKEN", ""), column("verdict"));
    assertTrue(Double.parseDouble(column("ours").get(1)) > 0);
  }

  @Test
  void drawsATableAndAChartFromResults() throws Exception {
    Path tsv = folder.resolve("in.tsv");
    Path svg = folder.resolve("chart.svg");
    Files.writeString(
        tsv,
        "name\tlabel\tunit\tours\tmpje\topenmpi\tmpich\ttimes_c\ttimes_mpje\ttarget\tverdict\r\n"
            + "a\ta < b\tus\t2\t2468\t1\t\t0.5\t1234\t1x C\tMISSED\r\n\r\n");
    List<String> table = bench("report", tsv, "--svg", svg).run().assertSuccess().lines();
    assertEquals(
        "| a < b | 2.00 | 2,470 | 1.00 | 0.50 | 1,230 | 1x C | MISSED |",
        table.get(2).replaceAll(" +", " "));
    String text =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(svg.toFile())
            .getDocumentElement()
            .getTextContent();
    assertTrue(text.lines().toList().containsAll(List.of("a < b", "0.50", "1,230")), text);
  }

  @Test
  void aBadCommandIsExplained() {
    bench("--peers", "lam").run().assertFailure("no peer is named lam", "Usage");
    bench("--only", "no such cell").run().assertFailure("--list");
  }
}
