package mpi.junit;

import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** The files that the test JVM and a job share. Only their owner can enter the folder. */
final class JobFolder {
  /** The test JVM locks this byte of the lock file until the job is to be stopped. */
  static final long KEEP_RUNNING = 0;

  /** And this one for as long as it will delete the folder itself. */
  static final long IN_USE = 1;

  private final Path path;

  JobFolder(String path) {
    this.path = Paths.get(path);
  }

  static JobFolder create() throws IOException {
    return new JobFolder(Files.createTempDirectory("mpj-junit").toAbsolutePath().toString());
  }

  /** Comes before each {@link Notice}. No test prints it by chance. */
  String noticeMark() {
    return "<" + path.getFileName() + ">";
  }

  FileChannel openLockFile() throws IOException {
    return FileChannel.open(
        path.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
  }

  /** They hold the class path, which may be too long for a command line. */
  void writeLauncherWords(List<String> words) throws IOException {
    Files.write(path.resolve("words"), String.join("\0", words).getBytes(StandardCharsets.UTF_8));
  }

  String[] readLauncherWords() throws IOException {
    return new String(Files.readAllBytes(path.resolve("words")), StandardCharsets.UTF_8)
        .split("\0");
  }

  /** Where temporary folders go. Those to be kept outlive the job. */
  Path temporaryFolders(boolean kept) {
    return path.resolve(kept ? "kept" : "temporary");
  }

  void write(Notice notice, Failure failure) throws IOException {
    try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(fileOf(notice)))) {
      out.writeObject(failure);
    }
  }

  Failure read(Notice notice) throws IOException {
    try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(fileOf(notice)))) {
      return (Failure) in.readObject();
    } catch (ClassNotFoundException e) {
      throw new IOException(e);
    }
  }

  void delete() {
    File kept = temporaryFolders(true).toFile();
    for (File file : list(path.toFile())) {
      if (!file.equals(kept)) {
        deleteTree(file);
      }
    }
    // These succeed unless a test's folder is kept.
    kept.delete();
    path.toFile().delete();
  }

  /** Deletes what it can, and follows no link. */
  static void deleteTree(File file) {
    if (Files.isDirectory(file.toPath(), LinkOption.NOFOLLOW_LINKS)) {
      file.setReadable(true);
      file.setWritable(true);
      file.setExecutable(true);
      for (File child : list(file)) {
        deleteTree(child);
      }
    }
    file.delete();
  }

  @Override
  public String toString() {
    return path.toString();
  }

  private Path fileOf(Notice notice) {
    return path.resolve(notice.toString());
  }

  private static File[] list(File folder) {
    File[] files = folder.listFiles();
    return files == null ? new File[0] : files;
  }
}
