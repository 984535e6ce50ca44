package mpi.junit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.extension.AnnotatedElementContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.io.TempDirFactory;

/** Gives all ranks the same folder for a {@code @TempDir}. */
final class SharedTempDir implements TempDirFactory {
  static final String CLEANUP = "junit.jupiter.tempdir.cleanup.mode.default";

  /** It would announce each folder that JUnit leaves to us. Held, or its level is forgotten. */
  private static final Logger JUNIT_LOG = Logger.getLogger("org.junit.jupiter.engine.extension");

  private final Names names = RankRunner.current().temporaryFolders();
  private Path toDelete;

  /** Ranks agree on a name without a message, because they ask in the same order. */
  static final class Names {
    private final JobFolder folder;
    private final boolean deletes;
    private final List<Path> released = new ArrayList<>();
    private int command;
    private int withinCommand;

    Names(JobFolder folder, boolean deletes) {
      this.folder = folder;
      this.deletes = deletes;
    }

    void beginCommand() {
      command++;
      withinCommand = 0;
    }

    void deleteReleased() {
      if (deletes) {
        released.forEach(path -> JobFolder.deleteTree(path.toFile()));
      }
      released.clear();
    }

    private Path next(boolean kept) {
      return folder.temporaryFolders(kept).resolve(command + "-" + withinCommand++);
    }
  }

  /** Left to JUnit, all ranks would delete the folder at once. */
  static Map<String, String> configuration() {
    JUNIT_LOG.setLevel(Level.WARNING);
    Map<String, String> parameters = new HashMap<>();
    parameters.put("junit.jupiter.tempdir.factory.default", SharedTempDir.class.getName());
    parameters.put(CLEANUP, CleanupMode.NEVER.name());
    return parameters;
  }

  @Override
  public Path createTempDirectory(AnnotatedElementContext element, ExtensionContext context)
      throws IOException {
    CleanupMode own = element.findAnnotation(TempDir.class).get().cleanup();
    String mode = own == CleanupMode.DEFAULT ? System.getProperty(CLEANUP, "always") : own.name();
    boolean kept = mode.trim().matches("(?i)never|on_success");
    Path path = Files.createDirectories(names.next(kept));
    toDelete = kept ? null : path;
    return path;
  }

  @Override
  public void close() {
    if (toDelete != null) {
      names.released.add(toDelete);
    }
  }
}
