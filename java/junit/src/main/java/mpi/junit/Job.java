package mpi.junit;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** A launcher and its ranks, which carry out one command at a time. */
final class Job {
  /** How long the ranks get, after a failure, to finish the test and its {@code @AfterEach}. */
  private static final Duration TO_CLEAN_UP = Duration.ofMillis(750);

  /** How long the launcher gets to end the job, and explain, once a rank's JVM is exiting. */
  private static final Duration TO_EXPLAIN = Duration.ofSeconds(3);

  /** For steps that wait for no test code. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final JobSettings settings;
  private final JobFolder folder;
  private final FileChannel locks;
  private final FileLock keepRunning;
  private final Process launcher;
  private final JobOutput output;
  private final ObjectOutputStream commands;
  private Map<String, String> propertiesSent = Collections.emptyMap();
  private boolean isStopped;

  private Job(JobSettings settings, JobFolder folder, FileChannel locks) throws IOException {
    this.settings = settings;
    this.folder = folder;
    this.locks = locks;
    keepRunning = locks.lock(JobFolder.KEEP_RUNNING, 1, false);
    locks.lock(JobFolder.IN_USE, 1, false);
    launcher = new ProcessBuilder(settings.commandLine(folder)).start();
    output = new JobOutput(launcher, folder.noticeMark());
    commands = new ObjectOutputStream(launcher.getOutputStream());
  }

  /** Returns when all ranks are ready. */
  static Job start(JobSettings settings) throws IOException, InterruptedException {
    JobFolder folder = JobFolder.create();
    FileChannel locks = folder.openLockFile();
    Job job;
    try {
      job = new Job(settings, folder, locks);
    } catch (IOException e) {
      locks.close();
      folder.delete();
      throw e;
    }
    // No class has been entered, so this only hands over the system properties.
    Failure failure = job.execute(Command.leave(""));
    if (failure != null) {
      throw new IOException("cannot start the ranks: " + failure.thrown().getMessage());
    }
    return job;
  }

  JobSettings settings() {
    return settings;
  }

  boolean isUsable() {
    return !isStopped;
  }

  /**
   * Gives null if the command succeeded on all ranks.
   *
   * @throws InterruptedException after stopping the job. Its message says where the ranks were.
   */
  Failure execute(Command command) throws IOException, InterruptedException {
    boolean isInStep = false;
    try {
      send(command);
      List<Failure> failures = new ArrayList<>();
      boolean haveAllFinished = await(failures);
      isInStep = haveAllFinished && failures.stream().allMatch(it -> it.leavesRanksInStep(command));
      return failures.isEmpty() ? null : Failure.combine(failures);
    } catch (InterruptedException e) {
      throw new InterruptedException(stop());
    } finally {
      if (!isInStep) {
        stop();
      }
    }
  }

  /** Lets the ranks exit, and prints the launcher's warnings. */
  void close() throws IOException {
    if (!isStopped) {
      send(Command.exit());
      drain();
      String warnings = stop();
      if (!warnings.isEmpty()) {
        System.err.println(warnings);
      }
    }
  }

  private void send(Command command) {
    Map<String, String> properties = settings.properties();
    command.noteChanges(propertiesSent, properties);
    propertiesSent = properties;
    try {
      commands.writeObject(command);
      commands.reset();
      commands.flush();
    } catch (IOException jobHasEnded) {
      // Its output says why.
    }
  }

  /** Collects failures, and tells whether all ranks finished. If not, there is at least one. */
  private boolean await(List<Failure> failures) throws IOException, InterruptedException {
    Deadline deadline = new Deadline();
    String exited = null;
    for (int missing = 2 * settings.ranks(); missing > 0; ) {
      Notice notice = output.next(deadline);
      if (notice == null) {
        if (failures.isEmpty()) {
          failures.add(new Failure(explainEnd(exited == null ? "a rank" : exited)));
        }
        return false;
      } else if (notice.kind == Notice.Kind.DONE) {
        missing--;
        // A rank is done only when each of the others is done too, or gone.
        deadline.within(PATIENCE);
      } else if (notice.kind == Notice.Kind.FAILED) {
        failures.add(folder.read(notice));
        deadline.within(TO_CLEAN_UP);
      } else if (exited == null) {
        exited = "rank " + notice.rank;
        deadline.within(TO_EXPLAIN);
      }
    }
    return true;
  }

  private String explainEnd(String exited) throws IOException {
    boolean endedByItself = output.hasEnded();
    String report = stop();
    return endedByItself && !report.isEmpty()
        ? report
        : (exited + " exited before the test was over, as by System.exit\n" + report).trim();
  }

  /** Ends the job, and gives what the launcher said. Shutdown hooks run, so coverage is saved. */
  private String stop() throws IOException {
    if (isStopped) {
      return "";
    }
    isStopped = true;
    try {
      keepRunning.release();
      drain();
    } finally {
      killLauncher();
      // Windows keeps a folder that has an open file.
      locks.close();
      folder.delete();
    }
    return output.takeReport();
  }

  private void killLauncher() {
    try {
      launcher.destroyForcibly().waitFor();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Waits for the end of the output, even if interrupted. */
  private void drain() {
    Deadline deadline = new Deadline().within(PATIENCE);
    boolean wasInterrupted = false;
    while (!output.hasEnded() && deadline.nanosLeft() > 0) {
      try {
        output.next(deadline);
      } catch (InterruptedException e) {
        wasInterrupted = true;
      }
    }
    if (wasInterrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
