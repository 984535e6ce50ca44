package mpi.junit;

import java.io.IOException;
import java.nio.channels.ClosedChannelException;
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
    // The request to stop may come just before or after the job.
    Runtime.getRuntime().addShutdownHook(new Thread(() -> leave(folder, locks)));
    int code = Launch.run(folder.readLauncherWords());
    leave(folder, locks);
    Runtime.getRuntime().halt(code);
  }

  /** Deletes the folder if the test JVM will not. Windows keeps one that has an open file. */
  private static synchronized void leave(JobFolder folder, FileChannel locks) {
    try {
      if (locks.isOpen() && locks.tryLock(JobFolder.IN_USE, 1, false) != null) {
        locks.close();
        folder.delete();
      }
    } catch (IOException e) {
      e.printStackTrace();
    }
  }

  private static void stopWhenReleased(FileChannel locks) {
    try {
      locks.lock(JobFolder.KEEP_RUNNING, 1, false);
      Launch.stop();
    } catch (ClosedChannelException jobHasEnded) {
      // There is nothing left to stop.
    } catch (IOException e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }
}
