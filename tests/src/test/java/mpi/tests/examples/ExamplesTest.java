package mpi.tests.examples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import mpi.tests.support.Job;
import mpi.tests.support.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs every example through the launcher, and checks what it computes. */
class ExamplesTest {
  @TempDir Path folder;

  private Result run(String example, int ranks, Object... args) {
    return Job.of("examples." + example)
        .np(ranks)
        .args(args)
        .directory(folder)
        .run()
        .assertSuccess();
  }

  private BufferedImage picture(String file) throws IOException {
    return ImageIO.read(folder.resolve(file).toFile());
  }

  private void assertSameFiles(String expected, String actual) throws IOException {
    assertArrayEquals(
        Files.readAllBytes(folder.resolve(expected)), Files.readAllBytes(folder.resolve(actual)));
  }

  @Test
  void everyRankSaysHello() {
    assertEquals(
        List.of("Hello from rank 0 of 2", "Hello from rank 1 of 2"), run("Hello", 2).sortedLines());
  }

  @Test
  void fourRanksTraceThePictureThatOneDoes() throws IOException {
    run("RayTracer", 1, "one.png", 160);
    run("RayTracer", 4, "four.png", 160);
    assertSameFiles("one.png", "four.png");
    BufferedImage picture = picture("four.png");
    assertEquals(List.of(160, 90), List.of(picture.getWidth(), picture.getHeight()));
    Color redBall = new Color(picture.getRGB(33, 40));
    Color blueBall = new Color(picture.getRGB(54, 60));
    assertTrue(redBall.getRed() > 2 * redBall.getBlue(), redBall::toString);
    assertTrue(blueBall.getBlue() > 2 * blueBall.getRed(), blueBall::toString);
  }

  @Test
  void heatIsConservedAndSpreadsAlikeOnAnyGrid() throws IOException {
    String start = run("Heat", 1, "start.png", 0).lines().get(0);
    String alone = run("Heat", 1, "one.png", 400).lines().get(0);
    String shared = run("Heat", 6, "six.png", 400).lines().get(0);
    assertEquals(alone, shared);
    assertEquals(start.split(",")[0], shared.split(",")[0]);
    assertSameFiles("one.png", "six.png");
    Color cold = new Color(picture("start.png").getRGB(240, 170));
    Color warmed = new Color(picture("six.png").getRGB(240, 170));
    assertTrue(warmed.getRed() > cold.getRed(), () -> cold + " became " + warmed);
  }

  @Test
  void pixelsOfTheWrongTypeAreExplainedAndTheRightOnesGathered() {
    run("GatherPixels", 3)
        .assertStdoutHas(
            "Gather", "sendbuf", "int[]", "MPI.BYTE", "Gathered [0, 0, 0, 1, 1, 1, 2, 2, 2]");
  }

  @Test
  void aSingleObjectIsSentButNotReceivedInto() {
    run("SingleObject", 2)
        .assertStdoutHas(
            "Gathered [Town 0 (40 N), Town 1 (41 N)]",
            "Bcast",
            "City[]",
            "Rank 0 shares Town 0 (40 N) and was dealt Town 0 (40 N)",
            "Rank 1 shares Town 0 (40 N) and was dealt Town 1 (41 N)");
  }

  @Test
  void listsArraysAndBytesArrive() {
    assertEquals(
        List.of(
            "A list: [Oslo (60 N), Cairo (30 N)]",
            "An array: [north, south]",
            "Bytes from rank 0: Lahore (32 N)"),
        run("SendList", 2).lines());
  }

  @Test
  void aSplitCommunicatorPrintsItsMembers() {
    List<String> lines = run("EvenAndOdd", 4).sortedLines();
    assertEquals(4, lines.size());
    for (int rank = 0; rank < 4; rank++) {
      String members = rank % 2 == 0 ? "0, 2" : "3, 1";
      String[] halves = lines.get(rank).split(" in ", 2);
      assertEquals("Rank " + rank + " heard from [" + members + "]", halves[0]);
      assertTrue(halves[1].contains(members), halves[1]);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void thePipelineSorts(int ranks) {
    assertEquals(
        List.of("Sorted [3, 7, 14, 19, 25, 42, 61, 88]"), run("SortingPipeline", ranks).lines());
  }

  @Test
  void wordsAreCounted() throws IOException {
    Files.writeString(folder.resolve("text"), "To be,\r\nor not\n\n  to BE:\nthe end\nto end");
    assertEquals(
        List.of("3 to", "2 be", "2 end", "1 not", "1 or", "1 the"),
        run("WordCount", 4, "text").lines());
  }

  @ParameterizedTest
  @ValueSource(strings = {"KMeans", "KMeansArrays"})
  void theCentresAreTheMiddlesOfTheBlobs(String example) {
    List<String> lines = run(example, 3).lines();
    assertEquals(6, lines.size());
    for (int blob = 0; blob < 6; blob++) {
      String[] words = lines.get(blob).split(" +");
      assertEquals(10 * blob, Double.parseDouble(words[1]), 0.05);
      assertEquals(10 * (blob % 2), Double.parseDouble(words[2]), 0.05);
    }
  }

  @Test
  void workersCountThePrimes() {
    assertEquals(
        List.of("78498 primes below 1000000"), run("MasterAndWorkers", 4, 1_000_000).lines());
  }

  @ParameterizedTest
  @CsvSource({"5, 100003", "3, 2"})
  void sampleSortAgreesWithASequentialSort(int ranks, int total) {
    int[] keys =
        IntStream.range(0, total).map(i -> new SplittableRandom(i).nextInt()).sorted().toArray();
    long checksum = IntStream.range(0, total).mapToLong(i -> (i + 1L) * keys[i]).sum();
    assertEquals(
        List.of("Sorted " + total + " keys, checksum " + checksum),
        run("SampleSort", ranks, total).lines());
  }
}
