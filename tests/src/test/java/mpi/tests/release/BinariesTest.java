package mpi.tests.release;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.ZipFile;
import mpi.tests.support.Dist;
import mpi.tests.support.Job;
import mpi.tests.support.Requirements;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What can be told of the release's native code without running it. */
class BinariesTest {
  private static final Path NATIVE = Dist.HOME.resolve("lib/native");
  private static final int MACH_O_HEADER_BYTES = 32;
  private static final int LC_CODE_SIGNATURE = 0x1d;

  @ParameterizedTest
  @CsvSource({
    "linux-x86_64, libmpj.so, mpjrun",
    "linux-aarch64, libmpj.so, mpjrun",
    "macos-x86_64, libmpj.dylib, mpjrun",
    "macos-aarch64, libmpj.dylib, mpjrun",
    "windows-x86_64, mpj.dll, mpjrun.exe"
  })
  void eachPlatformHasALauncherAndALibraryWithEveryEntryPoint(
      String platform, String library, String launcher) throws IOException {
    assertTrue(Files.size(NATIVE.resolve(platform + "/" + launcher)) > 0);
    byte[] bytes = Files.readAllBytes(NATIVE.resolve(platform + "/" + library));
    assertEquals(
        entryPoints(NATIVE.resolve("linux-x86_64/libmpj.so")),
        entryPoints(NATIVE.resolve(platform + "/" + library)));
    try (ZipFile jar = new ZipFile(Dist.JAR.toFile())) {
      String entry = "mpi/internal/native/" + platform + "/" + library;
      assertArrayEquals(bytes, jar.getInputStream(jar.getEntry(entry)).readAllBytes());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "linux-x86_64/libmpj.so, 4096",
    "linux-x86_64/mpjrun, 4096",
    "linux-aarch64/libmpj.so, 65536",
    "linux-aarch64/mpjrun, 65536"
  })
  void linuxNeedsOnlyAnOldGlibcAndAllowsAnyPageSize(String file, int largestPage) {
    Path readelf = Requirements.program("readelf", "binutils");
    String facts =
        Job.command(
                readelf,
                "--wide",
                "--dynamic",
                "--version-info",
                "--segments",
                NATIVE.resolve(file))
            .run()
            .assertSuccess()
            .stdout();
    for (String minor : all("GLIBC_2\\.(\\d+)", facts)) {
      assertTrue(Integer.parseInt(minor) <= 17, "needs glibc 2." + minor);
    }
    for (String library : all("Shared library: \\[(.*)]", facts)) {
      assertTrue(library.matches("(lib(c|m|dl|rt|pthread|util)|ld-linux.*)\\.so\\.\\d"), library);
    }
    for (String alignment : all("LOAD .* 0x(\\w+)\n", facts)) {
      assertTrue(Integer.parseInt(alignment, 16) >= largestPage, alignment);
    }
  }

  /** macOS on Arm runs no code whose pages differ from the hashes in its signature. */
  @ParameterizedTest
  @ValueSource(strings = {"libmpj.dylib", "mpjrun"})
  void armCodeForMacOsIsSigned(String file) throws Exception {
    byte[] bytes = Files.readAllBytes(NATIVE.resolve("macos-aarch64/" + file));
    ByteBuffer view = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    int command = MACH_O_HEADER_BYTES;
    while (view.getInt(command) != LC_CODE_SIGNATURE) {
      command += view.getInt(command + 4);
      assertTrue(command < MACH_O_HEADER_BYTES + view.getInt(20), "there is no signature");
    }
    int signature = view.getInt(command + 8);
    view.order(ByteOrder.BIG_ENDIAN);
    int directory = signature + view.getInt(signature + 16);
    assertEquals(signature, view.getInt(directory + 32), "how much is signed");
    int hash = directory + view.getInt(directory + 16);
    int page = 1 << view.get(directory + 39);
    for (int start = 0; start < signature; start += page, hash += 32) {
      byte[] code = Arrays.copyOfRange(bytes, start, Math.min(start + page, signature));
      assertArrayEquals(
          MessageDigest.getInstance("SHA-256").digest(code),
          Arrays.copyOfRange(bytes, hash, hash + 32),
          "the page at " + start);
    }
  }

  private static List<String> entryPoints(Path library) throws IOException {
    String text = Files.readString(library, ISO_8859_1);
    return all("Java_mpi_internal_Native_([a-zA-Z]+)\0", text).stream()
        .distinct()
        .sorted()
        .toList();
  }

  /** The first group of each match, of which there must be some. */
  private static List<String> all(String pattern, String text) {
    List<String> found =
        Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1)).toList();
    assertFalse(found.isEmpty(), pattern);
    return found;
  }
}
