package mpi.tests.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import mpi.tests.support.Jdks;
import mpi.tests.support.Job;
import mpi.tests.support.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code -profile}: the table, the trace, and the trace's file. */
class ProfileTest {
  private static final String DEFAULT_FILE = "mpj-profile.json";

  @TempDir Path folder;

  /** One line of a trace. */
  private record Event(String json) {
    String text(String key) {
      Matcher field = Pattern.compile("\"" + key + "\":\"?([^\",}]*)").matcher(json);
      return field.find() ? field.group(1) : "";
    }

    long nanos(String key) {
      return Long.parseLong(text(key).replace(".", ""));
    }

    boolean encloses(Event point) {
      long offset = point.nanos("ts") - nanos("ts");
      return text("tid").equals(point.text("tid")) && offset >= 0 && offset < nanos("dur");
    }
  }

  private Job job(String program) {
    return Job.of(Profiled.class).np(2).args(program).directory(folder);
  }

  private List<Event> events(String file, String phase) throws IOException {
    Stream<Event> all = Files.readAllLines(folder.resolve(file)).stream().map(Event::new);
    return all.filter(event -> event.text("ph").equals(phase)).toList();
  }

  private static Event enclosing(List<Event> slices, Event point) {
    return slices.stream().filter(slice -> slice.encloses(point)).findAny().orElseThrow();
  }

  private static Matcher row(Result result, String regex) {
    Matcher row = Pattern.compile("(?m)^ +" + regex + "$").matcher(result.stderr());
    assertTrue(row.find(), () -> "no row " + regex + " in " + result);
    return row;
  }

  @Test
  void arrowsJoinEachSendToItsOwnReceive() throws IOException {
    Result result = job("arrows").flags("-profile", "-Xcheck:jni").run().assertExitCode(0);
    result.assertStderrHas("The trace is in " + folder.toRealPath().resolve(DEFAULT_FILE));
    assertEquals("", result.stdout());
    assertFalse(result.stderr().contains("was cut"), result::toString);

    Map<Boolean, List<Event>> byIsArrival =
        events(DEFAULT_FILE, "X").stream()
            .collect(Collectors.partitioningBy(slice -> slice.text("name").equals("arrival")));
    List<Event> slices = byIsArrival.get(false);
    Map<String, Event> starts =
        events(DEFAULT_FILE, "s").stream().collect(Collectors.toMap(s -> s.text("id"), s -> s));
    List<Event> ends = events(DEFAULT_FILE, "f");
    assertEquals(Profiled.ARROWS, ends.size());
    for (Event end : ends) {
      Event start = starts.get(end.text("id"));
      Event send = enclosing(slices, start);
      Event receive = enclosing(slices, end);
      // Perfetto would turn the arrow round if the slice at its head began first.
      Event head = enclosing(byIsArrival.get(true), end);
      assertTrue(send.nanos("ts") < head.nanos("ts"), end::toString);
      assertFalse(send.text("dest").isEmpty() || receive.text("source").isEmpty(), end::toString);
      assertEquals(send.text("bytes"), receive.text("bytes"));
    }
    String escaped = "\"a \\\"quoted\\\\\\\" }],\\nname \u00e4";
    assertEquals(
        2 * Profiled.THREADS,
        events(DEFAULT_FILE, "M").stream().filter(name -> name.json.contains(escaped)).count());
  }

  @Test
  void theTableIsExactAlthoughTheTraceIsCut() throws IOException {
    Result result =
        job("counts")
            .jdk(Jdks.JDK_8)
            .tcpGroupsOf(1)
            .flags("-profile-file", "my trace.json", "-profile-limit", 100)
            .run()
            .assertExitCode(0)
            .assertStderrHas("The trace was cut after a rank's first 50 slices");
    String time = "[\\d.]+ \\w+ +";
    row(result, time + "2 +" + time + "Bcast at Profiled.java:" + result.lines().get(0));
    row(
        result,
        time + 2 * Profiled.ROUNDS + " +" + time + "Sendrecv_replace at Profiled.java:\\d+");
    row(result, "0 +- +1.00 MB");
    row(result, "1 +4.00 kB +-");
    Matcher computing = row(result, "0 +([\\d.]+) (ms|s) .*%");
    assertTrue(
        computing.group(2).equals("s") || Double.parseDouble(computing.group(1)) >= 300,
        result::toString);
    assertEquals(
        100,
        events("my trace.json", "X").stream().filter(it -> !it.text("line").isEmpty()).count());
    assertEquals(2, events("my trace.json", "i").size());
  }

  @Test
  void failedJobsHaveProfilesAndReplaceEarlierOnes() throws IOException {
    job("throw").flags("-profile").run().assertFailure("on purpose", "Barrier at Profiled.java");
    job("deadlock")
        .jdk(Jdks.JDK_25)
        .flags("-profile")
        .run()
        .assertFailure("mpjrun: deadlock", "Recv at Profiled.java", "The trace is in");
    assertEquals(
        List.of("Recv true", "Recv true"),
        events(DEFAULT_FILE, "X").stream()
            .map(slice -> slice.text("name") + " " + slice.text("unfinished"))
            .toList());
    assertEquals(List.of(DEFAULT_FILE), List.of(folder.toFile().list()));
  }

  @Test
  void aFileThatCannotTakeTheTraceIsRefusedBeforeTheJobStarts() throws IOException {
    Path own = Files.writeString(folder.resolve(DEFAULT_FILE), "{\"traceEvents\":[]}");
    job("counts")
        .flags("-profile")
        .run()
        .assertExitCode(2)
        .assertStderrHas("not a trace of mpj-rs");
    assertEquals("{\"traceEvents\":[]}", Files.readString(own));
    job("counts").flags("-profile-file", folder).run().assertFailure("it is a folder");
    job("counts").flags("-profile-file", "no/trace.json").run().assertFailure("cannot write");
    job("counts").flags("-profile-limit", "many").run().assertFailure("from 0 to 4000000");
  }
}
