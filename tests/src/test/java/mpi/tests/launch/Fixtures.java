package mpi.tests.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import mpi.tests.support.Dist;
import mpi.tests.support.Job;
import mpi.tests.support.Result;

/** What the launcher's tests share. */
public final class Fixtures {
  public static final String ECHO = Echo.class.getName();

  private Fixtures() {}

  /** A bash script, in which {@code mpjrun} is the launcher with the programs on its class path. */
  static Job shell(String script) {
    return Job.command("bash", "-c", "mpjrun() { \"$MPJRUN\" \"$@\"; }\n" + script)
        .env("MPJRUN", Dist.MPJRUN.toString())
        .env("CLASSPATH", Dist.PROGRAMS);
  }

  /**
   * Asserts that {@link Echo} ran on these ranks, and printed {@code shown} after its arguments.
   */
  public static void assertEchoed(
      Result result, int ranks, String device, List<String> own, String shown) {
    String rest = own.isEmpty() ? "" : ", " + String.join(", ", own);
    List<String> expected =
        IntStream.range(0, ranks)
            .mapToObj(
                rank ->
                    "%d/%d [%1$d, %2$d, %s%s] %s%s"
                        .formatted(rank, ranks, device, rest, own, shown))
            .sorted()
            .toList();
    assertEquals(expected, result.assertSuccess().sortedLines());
  }

  public static void assertEchoed(Result result, int ranks, String... own) {
    assertEchoed(result, ranks, "smpdev", List.of(own), "");
  }

  /** Asserts a failure whose whole explanation is one line with this text. */
  public static void assertOneMessage(Result result, String text) {
    result.assertFailure("mpjrun: ", text);
    assertEquals(1, result.stderr().lines().count(), result::toString);
    assertEquals("", result.stdout());
  }

  public static void assertOnce(Result result, String text) {
    long count = Pattern.compile(text, Pattern.LITERAL).matcher(result.stderr()).results().count();
    assertEquals(1, count, () -> "\"" + text + "\" in " + result);
  }

  /** Writes a jar that holds {@link Echo}, with this main class if it is not null. */
  public static Path echoJar(Path file, String mainClass) throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    if (mainClass != null) {
      manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, mainClass);
    }
    try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(file), manifest)) {
      jar.putNextEntry(new JarEntry(ECHO.replace('.', '/') + ".class"));
      copyEcho(jar);
    }
    return file;
  }

  /** Puts {@link Echo} in a class path folder. */
  public static void echoFolder(Path folder) throws IOException {
    Path file = folder.resolve(ECHO.replace('.', '/') + ".class");
    Files.createDirectories(file.getParent());
    try (OutputStream out = Files.newOutputStream(file)) {
      copyEcho(out);
    }
  }

  /**
   * An argument file for the launcher, with a class path that no command line holds. Only its last
   * entry, which is given, leads anywhere.
   */
  public static String longClassPath(Path folder, String last) throws IOException {
    String missing =
        IntStream.range(0, 2000)
            .mapToObj(
                number ->
                    folder.resolve("not-there-" + "x".repeat(60) + number) + File.pathSeparator)
            .collect(Collectors.joining());
    return argumentFile(folder, "-cp", missing + last);
  }

  /** The word that makes the launcher read these, which reach it whatever they hold. */
  public static String argumentFile(Path folder, String... words) throws IOException {
    List<String> lines =
        Stream.of(words)
            .map(word -> '"' + word.replace("\\", "\\\\").replace("\"", "\\\"") + '"')
            .toList();
    Charset ofCommandLines = Charset.forName(System.getProperty("sun.jnu.encoding"));
    return "@" + Files.write(Files.createTempFile(folder, "words", ""), lines, ofCommandLines);
  }

  private static void copyEcho(OutputStream to) throws IOException {
    try (var from = Echo.class.getResourceAsStream("Echo.class")) {
      from.transferTo(to);
    }
  }
}
