package bench.driver;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A process with its output in a file. Closing it ends it and all that it started. */
final class Child implements AutoCloseable {
  private final Process process;
  private final Path log;

  /** Starts the process. Its folder takes the log. */
  Child(ProcessBuilder builder) throws IOException {
    log = Files.createTempFile(builder.directory().toPath(), "output", ".log");
    builder.redirectInput(new File("/dev/null"));
    process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  boolean isAlive() {
    return process.isAlive();
  }

  boolean endsWithin(Duration limit) {
    try {
      return process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /** Waits for a clean exit, and gives the output. */
  String await(Duration limit) throws IOException {
    if (!endsWithin(limit)) {
      throw failure("hung");
    }
    // MPJ Express exits with 0 whatever happened.
    String output = output();
    if (process.exitValue() != 0 || output.contains("\tat ")) {
      throw failure("failed");
    }
    return output;
  }

  /** What happened, with the first thing that the process said. */
  PeerException failure(String what) throws IOException {
    return new PeerException(
        output()
            .lines()
            .filter(line -> line.matches(".*\\w.*") && !line.startsWith("MPJ Express ("))
            .findFirst()
            .map(line -> what + ": " + line.strip())
            .orElse(what));
  }

  private String output() throws IOException {
    return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
  }

  @Override
  public void close() throws IOException {
    end(List.of(process.toHandle()));
    Files.deleteIfExists(log);
  }

  /** Ends launchers: the ranks first, so that each launcher can remove its files and leave. */
  static void end(List<ProcessHandle> launchers) {
    launchers.stream()
        .filter(ProcessHandle::isAlive)
        .flatMap(ProcessHandle::descendants)
        .toList()
        .forEach(ProcessHandle::destroyForcibly);
    for (ProcessHandle launcher : launchers) {
      launcher.onExit().completeOnTimeout(launcher, 4, TimeUnit.SECONDS).join().destroyForcibly();
    }
  }
}
