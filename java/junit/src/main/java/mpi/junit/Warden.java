package mpi.junit;

import java.io.IOException;
import java.nio.channels.FileChannel;
import mpi.internal.Launch;

/**
 * The main class of a job's launcher. It stops the job when the test JVM gives up a file lock, as
 * it also does by dying. A thread that watched from inside a rank would hide deadlocks.
 */
final class Warden {
  private Warden() {}

  /** Takes the job's folder, which has the launcher's command line. */
  public static void main(String[] args) throws IOException {
    JobFolder folder = new JobFolder(args[0]);
    FileChannel locks = folder.openLockFile();
    Thread watcher = new Thread(() -> stopWhenReleased(locks));
    watcher.setDaemon(true);
    watcher.start();
    int code = Launch.run(folder.readLauncherWords());
    if (locks.tryLock(JobFolder.IN_USE, 1, false) != null) {
      folder.delete();
    }
    Runtime.getRuntime().halt(code);
  }

  private static void stopWhenReleased(FileChannel locks) {
    try {
      locks.lock(JobFolder.KEEP_RUNNING, 1, false);
      Launch.stop();
    } catch (IOException e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }
}
