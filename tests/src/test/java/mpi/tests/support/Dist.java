package mpi.tests.support;

import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.condition.OS;

/** Where the build put things. */
public final class Dist {
  /** The checkout. */
  public static final Path ROOT = Path.of(System.getProperty("mpj.test.root", "")).toAbsolutePath();

  /** The distribution, as a user's MPJ_HOME. */
  public static final Path HOME = ROOT.resolve(System.getProperty("mpj.test.home", "build/dist"));

  /** The name of the folder with this machine's native code. */
  public static final String PLATFORM =
      (OS.MAC.isCurrentOs() ? "macos" : OS.current().name().toLowerCase(Locale.ROOT))
          + "-"
          + System.getProperty("os.arch").replace("amd64", "x86_64");

  public static final Path MPJRUN =
      HOME.resolve(OS.WINDOWS.isCurrentOs() ? "bin/mpjrun.bat" : "bin/mpjrun.sh");
  public static final Path JAR = HOME.resolve("lib/mpj.jar");

  /** The class path of the test programs, the examples and the benchmark, without the library. */
  public static final String PROGRAMS =
      System.getProperty(
          "mpj.test.programs", ROOT.resolve("tests/build/classes/java/main").toString());

  /** Where .ci/install keeps the tools that the machine lacks. */
  public static final Path TOOLS =
      Path.of(
          System.getenv()
              .getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache"),
          "mpj-rs");

  private Dist() {}
}
