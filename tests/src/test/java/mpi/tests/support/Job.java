package mpi.tests.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A run of the real launcher: {@code Job.of(Ring.class).np(4).run().assertSuccess()}. */
public final class Job {
  private final List<String> command = new ArrayList<>();
  private final List<String> program = new ArrayList<>();
  private final Map<String, String> environment = new HashMap<>();
  private String classPath;
  private byte[] input;
  private Path directory;
  private Duration limit = Duration.ofSeconds(60);

  private Job() {
    environment.put("JAVA_HOME", System.getProperty("java.home"));
  }

  public static Job of(Class<?> main) {
    return of(main.getName());
  }

  /** A main class among the test programs, the examples or the benchmark. */
  public static Job of(String main) {
    return command(Dist.MPJRUN).classPath(Dist.PROGRAMS).args(main);
  }

  /** Any command, for the other ways to launch. The word "java" is the chosen JDK's. */
  public static Job command(Object... words) {
    return new Job().flags(words);
  }

  public Job np(int ranks) {
    return flags("-np", ranks);
  }

  /** Adds launcher flags, before the main class. */
  public Job flags(Object... words) {
    Stream.of(words).map(String::valueOf).forEach(command::add);
    return this;
  }

  public Job jvmOptions(String... options) {
    return flags((Object[]) options);
  }

  /** Adds arguments, after the main class. */
  public Job args(Object... words) {
    Stream.of(words).map(String::valueOf).forEach(program::add);
    return this;
  }

  /** Replaces the class path. */
  public Job classPath(Object path) {
    classPath = path.toString();
    return this;
  }

  /** Sets a variable, or with null removes it. */
  public Job env(String name, String value) {
    environment.put(name, value);
    return this;
  }

  /** Makes a host of each so many ranks. The hosts talk over TCP on loopback. */
  public Job tcpGroupsOf(int ranks) {
    return env("MPJ_TCP_GROUPS_OF", String.valueOf(ranks));
  }

  public Job stdin(String text) {
    input = text.getBytes(StandardCharsets.UTF_8);
    return this;
  }

  public Job jdk(Jdks jdk) {
    return env("JAVA_HOME", jdk.home().toString());
  }

  public Job directory(Path folder) {
    directory = folder;
    return this;
  }

  public Job timeLimit(Duration duration) {
    limit = duration;
    return this;
  }

  /** Runs the job to its end, which must come in time and leave no process. */
  public Result run() {
    if (input == null) {
      input = new byte[0];
    }
    try (RunningJob job = start()) {
      return job.await();
    }
  }

  /** Starts the job. Its standard input stays open unless {@link #stdin} gave it. */
  public RunningJob start() {
    List<String> words = new ArrayList<>(command);
    if (words.get(0).equals("java")) {
      words.set(0, environment.get("JAVA_HOME") + "/bin/java");
    }
    if (classPath != null) {
      words.addAll(List.of("-cp", classPath));
    }
    words.addAll(program);
    ProcessBuilder builder = new ProcessBuilder(words);
    builder.directory(directory == null ? null : directory.toFile());
    // A JVM announces these on standard error.
    Stream.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
        .forEach(builder.environment()::remove);
    environment.forEach((name, value) -> builder.environment().compute(name, (key, old) -> value));
    try {
      return new RunningJob(builder, input, limit);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
