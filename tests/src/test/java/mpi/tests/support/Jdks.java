package mpi.tests.support;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The JDKs that the jar must run on. */
public enum Jdks {
  JDK_8(8),
  JDK_17(17),
  JDK_25(25);

  private final int version;

  Jdks(int version) {
    this.version = version;
  }

  /** The JDK's folder: $JDK8_HOME and so on, the system's, or the one that .ci/install installs. */
  public Path home() {
    Path installed = Dist.TOOLS.resolve("jdk" + version);
    Stream<Path> named = Stream.ofNullable(System.getenv("JDK" + version + "_HOME")).map(Path::of);
    Stream<Path> system =
        Stream.of("/usr/lib/jvm", "/Library/Java/JavaVirtualMachines")
            .flatMap(folder -> Stream.ofNullable(new File(folder).listFiles()))
            .flatMap(Stream::of)
            .map(File::toPath)
            .flatMap(folder -> Stream.of(folder, folder.resolve("Contents/Home")))
            .filter(this::hasThisVersion);
    Optional<Path> found =
        Stream.of(named, system, Stream.of(installed.resolve("lib/jvm"), installed))
            .flatMap(homes -> homes)
            .filter(home -> Files.isExecutable(home.resolve("bin/java")))
            .findFirst();
    return Requirements.present(found, "JDK " + version);
  }

  private boolean hasThisVersion(Path home) {
    try {
      return Pattern.compile("JAVA_VERSION=\"(1\\.)?" + version + "[.\"]")
          .matcher(Files.readString(home.resolve("release")))
          .find();
    } catch (IOException noJdkHere) {
      return false;
    }
  }
}
