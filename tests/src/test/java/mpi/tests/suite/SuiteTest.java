package mpi.tests.suite;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import mpi.tests.suite.classic.Collectives;
import mpi.tests.suite.classic.Communicators;
import mpi.tests.suite.classic.Datatypes;
import mpi.tests.suite.classic.DoNotCopy;
import mpi.tests.suite.classic.FloatingPoint;
import mpi.tests.suite.classic.KeepData;
import mpi.tests.suite.classic.KeepMessages;
import mpi.tests.suite.classic.Messages;
import mpi.tests.suite.classic.SendModes;
import mpi.tests.suite.classic.Situations;
import mpi.tests.suite.classic.Threads;
import mpi.tests.suite.classic.Topologies;
import mpi.tests.suite.extended.ApiEdges;
import mpi.tests.suite.extended.BadArguments;
import mpi.tests.suite.extended.GrowingObjects;
import mpi.tests.suite.extended.HugeMessage;
import mpi.tests.suite.extended.LongArrays;
import mpi.tests.suite.extended.ManyCommunicators;
import mpi.tests.suite.extended.MoreCollectives;
import mpi.tests.suite.extended.MpiJavaExtras;
import mpi.tests.suite.extended.NioBuffers;
import mpi.tests.suite.extended.Progress;
import mpi.tests.suite.extended.RandomPrograms;
import mpi.tests.suite.extended.SingleElements;
import mpi.tests.suite.extended.TypedCalls;
import mpi.tests.support.Jdks;
import mpi.tests.support.LinuxOnly;
import mpi.tests.support.Result;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Runs the multi-rank checks on each number of ranks, on each JDK and under strain. */
@Order(1)
public class SuiteTest {
  /** The groups that compile against MPJ Express. */
  static final List<Class<?>> CLASSIC =
      List.of(
          Collectives.class,
          Communicators.class,
          Datatypes.class,
          DoNotCopy.class,
          FloatingPoint.class,
          KeepData.class,
          KeepMessages.class,
          Messages.class,
          SendModes.class,
          Situations.class,
          Threads.class,
          Topologies.class);

  private static final List<Class<?>> EXTENDED =
      List.of(
          ApiEdges.class,
          BadArguments.class,
          GrowingObjects.class,
          LongArrays.class,
          MoreCollectives.class,
          MpiJavaExtras.class,
          NioBuffers.class,
          Progress.class,
          RandomPrograms.class,
          SingleElements.class,
          TypedCalls.class);

  public static final List<Class<?>> ALL =
      Stream.concat(CLASSIC.stream(), EXTENDED.stream()).toList();

  private static final List<Class<?>> UNBUFFERED =
      List.of(
          Collectives.class,
          LongArrays.class,
          MoreCollectives.class,
          RandomPrograms.class,
          SendModes.class);

  /** The groups in which the number of ranks picks the algorithm or the layout. */
  private static final List<Class<?>> BY_RANK_COUNT =
      List.of(
          Collectives.class,
          Communicators.class,
          FloatingPoint.class,
          GrowingObjects.class,
          LongArrays.class,
          RandomPrograms.class,
          Topologies.class,
          TypedCalls.class);

  /** Three and four ranks run on the other JDKs. */
  @TestFactory
  Stream<DynamicNode> onOneToNineRanks() {
    return IntStream.of(1, 2, 5, 6, 7, 8, 9)
        .mapToObj(
            ranks ->
                dynamicContainer(
                    ranks + " ranks",
                    Batch.run(ranks, ranks <= 5 ? ALL : BY_RANK_COUNT, job -> job)));
  }

  @TestFactory
  List<DynamicTest> onNineteenRanks() {
    return Batch.run(
        19,
        List.of(Collectives.class),
        job -> job.jvmOptions("-Dsuite.maxBytes=2100", "-Dsuite.programs=2"));
  }

  @TestFactory
  List<DynamicTest> onFortyRanks() {
    return Batch.run(
        40, List.of(RandomPrograms.class), job -> job.jvmOptions("-Dsuite.maxBytes=20000"));
  }

  @TestFactory
  List<DynamicTest> withMegabytes() {
    return Batch.run(3, UNBUFFERED, job -> job.jvmOptions("-Dsuite.maxBytes=3000000"));
  }

  @TestFactory
  List<DynamicTest> onJdk8() {
    return Batch.run(3, ALL, job -> job.jdk(Jdks.JDK_8));
  }

  @TestFactory
  List<DynamicTest> onJdk25() {
    return Batch.run(4, ALL, job -> job.jdk(Jdks.JDK_25));
  }

  @TestFactory
  List<DynamicTest> overTcp() {
    return Batch.run(3, ALL, job -> job.tcpGroupsOf(1));
  }

  @TestFactory
  List<DynamicTest> overTcpAndSharedMemory() {
    return Batch.run(5, ALL, job -> job.tcpGroupsOf(2));
  }

  @TestFactory
  List<DynamicTest> overTcpWithMegabytesAndASmallSendBudget() {
    return Batch.run(
        3,
        UNBUFFERED,
        job ->
            job.tcpGroupsOf(2)
                .jvmOptions("-Dsuite.maxBytes=3000000")
                .env("MPJ_SEND_BUDGET", "4000000"));
  }

  /** The checker copies a whole array each time that it is pinned, hence the modest sizes. */
  @TestFactory
  List<DynamicTest> underTheJniChecker() {
    return Batch.run(2, ALL, job -> job.jvmOptions("-Xcheck:jni", "-Dsuite.maxBytes=40000"));
  }

  @TestFactory
  List<DynamicTest> withATinySendBudget() {
    return Batch.run(4, UNBUFFERED, job -> job.env("MPJ_SEND_BUDGET", "64"));
  }

  @TestFactory
  @LinuxOnly
  List<DynamicTest> withManyCommunicators() {
    return Batch.run(
        2,
        List.of(ManyCommunicators.class),
        job -> job.jvmOptions("-Xms32m", "-Xmx32m", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC"));
  }

  /** Without huge pages, most of the time would go into page faults. */
  @TestFactory
  List<DynamicTest> withAHugeMessage() {
    return Batch.run(
        2,
        List.of(HugeMessage.class),
        job ->
            job.jvmOptions(
                "-Xmx4g", "-XX:+IgnoreUnrecognizedVMOptions", "-XX:+UseTransparentHugePages"));
  }

  @Test
  void floatingPointReductionsGiveTheSameBitsOnEveryRun() {
    List<String> first = digests();
    assertEquals(5, first.size());
    assertEquals(first, digests());
  }

  private static List<String> digests() {
    Result result = Batch.job(5, List.of(FloatingPoint.class)).run().assertSuccess();
    return Batch.after(FloatingPoint.DIGEST, result).stream().sorted().toList();
  }
}
