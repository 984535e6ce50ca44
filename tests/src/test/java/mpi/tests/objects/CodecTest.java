package mpi.tests.objects;

import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Path;
import mpi.tests.support.Dist;
import mpi.tests.support.Jdks;
import mpi.tests.support.Job;
import mpi.tests.support.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The codec alone, from the real jar, in a JVM of each version. */
class CodecTest {
  /** The test programs, and the classes beside this one, which may use Java 17. */
  static String classPath() throws URISyntaxException {
    Path drivers =
        Path.of(CodecTest.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    return Dist.PROGRAMS + File.pathSeparator + drivers;
  }

  private static Result run(Jdks jdk, String program, int seeds) throws URISyntaxException {
    return Job.command(
            "java",
            "-Xmx200m",
            "-XX:TieredStopAtLevel=1",
            "-XX:+IgnoreUnrecognizedVMOptions",
            "--enable-native-access=ALL-UNNAMED",
            "-cp",
            Dist.JAR + File.pathSeparator + classPath(),
            "mpi.internal.objects." + program,
            0,
            seeds)
        .jdk(jdk)
        .run()
        .assertSuccess();
  }

  @ParameterizedTest
  @EnumSource
  void randomGraphsArriveAsThroughJavaIo(Jdks jdk) throws URISyntaxException {
    run(jdk, "SameAsJavaIo", 3000).assertStdoutHas("3000 graphs agree");
  }

  @ParameterizedTest
  @EnumSource
  void damagedBlocksOnlyFail(Jdks jdk) throws URISyntaxException {
    run(jdk, "DamagedBlocks", 1000).assertStdoutHas("25000 damaged blocks did no harm");
  }

  @Test
  void staysWithinItsLimits() throws URISyntaxException {
    run(Jdks.JDK_17, "Limits", 0).assertStdoutHas("the limits hold");
  }
}
