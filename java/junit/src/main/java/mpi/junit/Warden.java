package mpi.junit;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import mpi.internal.Launch;

/**
 * The main class of a job's launcher. It stops the job when the test JVM gives up a file lock, as
 * it also does by dying. A thread that watched from inside a rank would hide deadlocks.
 */
final class Warden {
  private Warden() {}

  /** Takes the job's folder, and then the launcher's command line. */
  public static void main(String[] args) throws IOException {
    JobFolder folder = new JobFolder(args[0]);
    FileChannel locks = folder.openLockFile();
    Thread watcher = new Thread(() -> stopWhenReleased(locks));
    watcher.setDaemon(true);
    watcher.start();
    int code = Launch.run(Arrays.copyOfRange(args, 1, args.length));
    if (locks.tryLock(JobFolder.IN_USE, 1, false) != null) {
      folder.delete();
    }
    Runtime.getRuntime().halt(code);
  }

  private static void stopWhenReleased(FileChannel locks) {
    try {
      locks.lock(JobFolder.KEEP_RUNNING, 1, false);
      // The launcher answers a signal by saying where each rank is. Java has no call to send one.
      new ProcessBuilder("/bin/sh", "-c", "kill -TERM $PPID").start();
    } catch (IOException e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }
}
