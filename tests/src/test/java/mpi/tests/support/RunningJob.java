package mpi.tests.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.fail;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A job that has started. Closing it kills whatever is left of it. */
public final class RunningJob implements AutoCloseable {
  private final Family family = new Family();
  private final ByteArrayOutputStream stdout = new ByteArrayOutputStream();
  private final ByteArrayOutputStream stderr = new ByteArrayOutputStream();
  private final Process process;
  private final List<Thread> readers;
  private final Instant deadline;

  RunningJob(ProcessBuilder builder, byte[] input, Duration limit) throws IOException {
    process = family.found(builder);
    deadline = Instant.now().plus(limit);
    readers =
        List.of(copy(process.getInputStream(), stdout), copy(process.getErrorStream(), stderr));
    if (input != null) {
      copy(new ByteArrayInputStream(input), process.getOutputStream());
    }
  }

  /** The launcher. Its output is already being read. */
  public Process process() {
    return process;
  }

  /** Standard output so far. */
  public String stdout() {
    return stdout.toString(UTF_8);
  }

  /** Standard error so far. */
  public String stderr() {
    return stderr.toString(UTF_8);
  }

  /** Waits until standard output has the text. */
  public RunningJob awaitStdout(String text) {
    awaitThat("\"" + text + "\" is printed", () -> stdout().contains(text) || !isReading());
    if (!stdout().contains(text)) {
      fail("the job ended without printing \"" + text + "\": " + await());
    }
    return this;
  }

  /** Waits for a condition, within the job's time limit. */
  public void awaitThat(String what, BooleanSupplier condition) {
    awaitUntil(deadline, what, condition);
  }

  /** Waits for the end, and asserts that no process of the job is left. */
  public Result await() {
    awaitThat("the job ends", () -> !process.isAlive() && !isReading());
    awaitUntil(Instant.now().plusSeconds(10), "no process is left", () -> processes().isEmpty());
    return new Result(process.exitValue(), stdout(), stderr());
  }

  /** The live processes of this job: the launcher, the ranks and all that they started. */
  public List<ProcessHandle> processes() {
    return family.alive();
  }

  @Override
  public void close() {
    processes().forEach(ProcessHandle::destroyForcibly);
  }

  private boolean isReading() {
    return readers.stream().anyMatch(Thread::isAlive);
  }

  private void awaitUntil(Instant end, String what, BooleanSupplier condition) {
    long began = System.nanoTime();
    while (!condition.getAsBoolean()) {
      family.watch();
      if (Instant.now().isAfter(end)) {
        fail("timed out waiting until " + what + ": " + new Result(-1, stdout(), stderr()));
      }
      // Some conditions are dear, so a long wait looks more rarely.
      LockSupport.parkNanos(Math.min(5_000_000 + (System.nanoTime() - began) / 50, 100_000_000));
    }
    family.watch();
  }

  private static Thread copy(InputStream from, OutputStream to) {
    Thread thread =
        new Thread(
            () -> {
              try (from;
                  to) {
                from.transferTo(to);
              } catch (IOException jobEnded) {
                // A job need not read all its input.
              }
            });
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
