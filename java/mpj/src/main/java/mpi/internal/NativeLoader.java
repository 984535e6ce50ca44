package mpi.internal;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Locale;

/** Finds and loads the Rust library. */
public final class NativeLoader {
  /** The version in Cargo.toml. Nothing loads if the two differ. */
  private static final String VERSION = "0.1.0";

  static final String OVERRIDE = "mpj.library";

  /** Set by the launcher, where the jar's library also lies beside it. */
  private static final String UNPACKED = "mpj.unpacked";

  private static boolean loaded;

  private NativeLoader() {}

  /**
   * Loads the library that {@code -Dmpj.library} names, or else the jar's own, once. Call it before
   * the first use of {@link Native}, whose initializer would hide the reason of a failure.
   *
   * @throws Failure if that cannot be done
   */
  public static synchronized void load() {
    if (loaded) {
      return;
    }
    String override = System.getProperty(OVERRIDE);
    if (override != null) {
      loadFile(override);
    } else if (!loadUnpacked()) {
      loadFromJar();
    }
    // Set first, because asking for the version initializes Native, which comes back here.
    loaded = true;
    String version = Native.version();
    if (!VERSION.equals(version)) {
      loaded = false;
      throw new Failure(
          "the jar is mpj-rs "
              + VERSION
              + " but its native library is "
              + version
              + ". Use both from one release.");
    }
  }

  private static void loadFile(String path) {
    try {
      System.load(new File(path).getAbsolutePath());
    } catch (UnsatisfiedLinkError e) {
      throw new Failure("cannot load -D" + OVERRIDE + "=" + path + ": " + e.getMessage(), e);
    }
  }

  private static boolean loadUnpacked() {
    String path = System.getProperty(UNPACKED);
    try {
      if (path != null) {
        System.load(path);
      }
      return path != null;
    } catch (UnsatisfiedLinkError mountedNoexec) {
      return false;
    }
  }

  private static void loadFromJar() {
    String resource = "native/" + platform() + "/" + System.mapLibraryName("mpj");
    if (NativeLoader.class.getResource(resource) == null) {
      throw new Failure(
          "this jar has no native library for "
              + platform()
              + ". Build one with `cargo build --release` in the source of mpj-rs "
              + VERSION
              + ", and name it with -D"
              + OVERRIDE
              + "=FILE.");
    }
    // The temporary folder may be full, or mounted noexec.
    String[] folders = {
      System.getProperty("java.io.tmpdir"),
      System.getProperty("user.home"),
      System.getProperty("user.dir")
    };
    StringBuilder reasons = new StringBuilder();
    for (String folder : folders) {
      try {
        loadCopy(resource, Paths.get(folder));
        return;
      } catch (IOException | InvalidPathException | UnsatisfiedLinkError e) {
        reasons.append("\n  ").append(folder).append(": ").append(e);
      }
    }
    throw new Failure(
        "cannot unpack and load the native library. Name a folder that has room and allows programs"
            + " to run with -Djava.io.tmpdir=FOLDER. Tried:"
            + reasons);
  }

  private static void loadCopy(String resource, Path folder) throws IOException {
    // Only its owner can open this file, and no other process has its name.
    Path copy = Files.createTempFile(folder, "mpj", System.mapLibraryName(""));
    try {
      try (InputStream from = NativeLoader.class.getResourceAsStream(resource);
          OutputStream to = Files.newOutputStream(copy)) {
        byte[] chunk = new byte[1 << 16];
        for (int length = from.read(chunk); length >= 0; length = from.read(chunk)) {
          to.write(chunk, 0, length);
        }
      }
      System.load(copy.toAbsolutePath().toString());
    } finally {
      if (!copy.toFile().delete()) {
        copy.toFile().deleteOnExit();
      }
    }
  }

  private static String platform() {
    String system = System.getProperty("os.name").toLowerCase(Locale.ROOT).split(" ")[0];
    String processor = System.getProperty("os.arch");
    return system + "-" + (processor.equals("amd64") ? "x86_64" : processor);
  }
}
