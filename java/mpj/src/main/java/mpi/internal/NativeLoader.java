package mpi.internal;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;

/** Finds and loads the Rust library. */
public final class NativeLoader {
  /** The version in Cargo.toml. Nothing loads if the two differ. */
  private static final String VERSION = "0.1.0";

  private static final String OVERRIDE = "mpj.library";

  /** Set by the launcher, where the jar's library also lies beside it. */
  private static final String UNPACKED = "mpj.unpacked";

  private static final String LOADED_PREFIX = "mpj-loaded-";

  private static boolean loaded;

  /** The unpacked copy, if it could not be deleted. */
  private static File lastingCopy;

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
    String platform = platform();
    String resource = "native/" + platform + "/" + System.mapLibraryName("mpj");
    if (NativeLoader.class.getResource(resource) == null) {
      throw noLibraryFor(platform);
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
    // Asked only now, since that is slow and a layer for glibc's programs may be installed.
    if (isOnMusl()) {
      throw noLibraryFor(platform + " with musl");
    }
    throw new Failure(
        "cannot unpack and load the native library. Name a folder that has room and allows programs"
            + " to run with -Djava.io.tmpdir=FOLDER. Tried:"
            + reasons);
  }

  private static void loadCopy(String resource, Path folder) throws IOException {
    Path copy = createPrivateFile(folder);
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
        leaveBehind(copy.toFile().getAbsoluteFile());
      }
    }
  }

  /**
   * Like {@code createTempFile}, but without its {@code SecureRandom}, which is slow to start: on
   * Windows it first lists the network adapters.
   */
  private static Path createPrivateFile(Path folder) throws IOException {
    while (true) {
      long number = ThreadLocalRandom.current().nextLong();
      Path file = folder.resolve(System.mapLibraryName("mpj" + Long.toHexString(number)));
      try {
        // Elsewhere the temporary folder is the user's own.
        return folder.getFileSystem().supportedFileAttributeViews().contains("posix")
            ? Files.createFile(
                file,
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))
            : Files.createFile(file);
      } catch (FileAlreadyExistsException taken) {
        // Another number is tried.
      }
    }
  }

  /**
   * Windows deletes no library that is loaded, but lets it be renamed. So each process marks its
   * own copy, and deletes those marked copies whose processes have ended.
   */
  private static void leaveBehind(File copy) {
    File folder = copy.getParentFile();
    String[] names = folder.list();
    for (String name : names == null ? new String[0] : names) {
      if (name.startsWith(LOADED_PREFIX)) {
        new File(folder, name).delete();
      }
    }
    File marked = new File(folder, LOADED_PREFIX + copy.getName());
    lastingCopy = copy.renameTo(marked) ? marked : copy;
  }

  /** The options with which a rank loads the file that this JVM did, if that still exists. */
  static synchronized List<String> optionsForRanks() {
    String override = System.getProperty(OVERRIDE);
    if (override != null) {
      return Collections.singletonList(
          "-D" + OVERRIDE + "=" + new File(override).getAbsolutePath());
    }
    return lastingCopy == null
        ? Collections.<String>emptyList()
        : Collections.singletonList("-D" + UNPACKED + "=" + lastingCopy);
  }

  private static Failure noLibraryFor(String platform) {
    return new Failure(
        "this jar has no native library for "
            + platform
            + ". Build one with `cargo build --release` in the source of mpj-rs "
            + VERSION
            + ", and name it with -D"
            + OVERRIDE
            + "=target/release/"
            + System.mapLibraryName("mpj"));
  }

  /** Spelled as Rust spells its systems and processors. */
  private static String platform() {
    String system = System.getProperty("os.name").toLowerCase(Locale.ROOT).split(" ")[0];
    String processor = System.getProperty("os.arch");
    return (system.equals("mac") || system.equals("darwin") ? "macos" : system)
        + "-"
        + processor.replace("amd64", "x86_64").replace("arm64", "aarch64");
  }

  private static boolean isOnMusl() {
    try {
      byte[] mappings = Files.readAllBytes(Paths.get("/proc/self/maps"));
      return new String(mappings, StandardCharsets.ISO_8859_1).contains("/ld-musl-");
    } catch (IOException notLinux) {
      return false;
    }
  }
}
