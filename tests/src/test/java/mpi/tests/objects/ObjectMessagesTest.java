package mpi.tests.objects;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;
import mpi.tests.support.Jdks;
import mpi.tests.support.Job;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Objects between two ranks of a real job. */
class ObjectMessagesTest {
  private static final String ON_BOTH_RANKS =
      """
      import java.io.*;
      abstract class Root implements Serializable { static final long serialVersionUID = 1; }
      class Same extends Root { int n = 1; public String toString() { return "Same " + n; } }
      class Painted extends Root { Paint paint = Paint.values()[0]; }
      """;
  private static final String AT_SENDER =
      """
      class OnlyAtSender extends Root {}
      class Evolved extends Root {
        static final long serialVersionUID = 1;
        double[] kept = {1.5, 2.5};
        Object dropped = new OnlyAtSender();
      }
      class GainedHook extends Root { static final long serialVersionUID = 1; int value = 3; }
      class Renumbered extends Root { static final long serialVersionUID = 1; }
      class Edited extends Root {}
      class Retyped extends Root { static final long serialVersionUID = 1; int value; }
      enum Paint { BLUE }
      """;
  private static final String AT_RECEIVER =
      """
      class Base extends Root { int base = 8; }
      class Evolved extends Base {
        static final long serialVersionUID = 1;
        double[] kept;
        int added = 9;
        public String toString() {
          return "kept " + java.util.Arrays.toString(kept) + ", added " + added + ", base " + base;
        }
      }
      class GainedHook extends Root {
        static final long serialVersionUID = 1;
        int value;
        private void readObject(ObjectInputStream in) throws Exception {
          in.defaultReadObject();
          value++;
        }
        public String toString() { return "value " + value; }
      }
      class Renumbered extends Root { static final long serialVersionUID = 2; }
      class Edited extends Root { void newMethod() {} }
      class Retyped extends Root { static final long serialVersionUID = 1; long value; }
      enum Paint { RED }
      """;

  @TempDir static Path folder;

  @BeforeAll
  static void compileEachRanksClasses() throws IOException {
    compile("sender", AT_SENDER);
    compile("receiver", AT_RECEIVER);
  }

  private static void compile(String name, String source) throws IOException {
    Path file = Files.createDirectory(folder.resolve(name)).resolve("Classes.java");
    Files.writeString(file, ON_BOTH_RANKS + source);
    String[] arguments = {"--release", "8", "-Xlint:-options", file.toString()};
    assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments));
  }

  private static void assertPasses(Job job) {
    job.np(2).run().assertSuccess().assertStdoutHas("rank 0 is done", "rank 1 is done");
  }

  @ParameterizedTest
  @EnumSource
  void mistakesAreExplainedAndLeaveTheCommunicatorUsable(Jdks jdk) {
    assertPasses(Job.of(Mistakes.class).jdk(jdk));
  }

  @ParameterizedTest
  @EnumSource
  void ranksMayHaveDifferentClasses(Jdks jdk) {
    assertPasses(
        Job.of(ClassVersions.class)
            .jdk(jdk)
            .args(folder.resolve("sender"), folder.resolve("receiver")));
  }

  @ParameterizedTest
  @EnumSource
  void theSerialFilterIsHonoured(Jdks jdk) {
    // JDK 8 logs the filter's creation on standard error, unless logging has no handlers.
    assertPasses(
        Job.of(Filtered.class)
            .jdk(jdk)
            .jvmOptions(
                "-Djdk.serialFilter=" + Filtered.PATTERN,
                "-Djava.util.logging.config.file=/dev/null"));
  }

  @Test
  void aSerialFilterFactoryIsHonoured() throws URISyntaxException {
    assertPasses(
        Job.of(Filtered.class)
            .classPath(CodecTest.classPath())
            .jvmOptions("-Djdk.serialFilterFactory=" + PatternFilterFactory.class.getName()));
  }

  @Test
  void deepChainsCross() {
    assertPasses(Job.of(DeepChains.class));
  }

  @Test
  void aLongArrayNeedsNoCopyInTheHeap() {
    assertPasses(Job.of(TightHeap.class).jvmOptions(TightHeap.HEAP, "-XX:+UseG1GC"));
  }
}
