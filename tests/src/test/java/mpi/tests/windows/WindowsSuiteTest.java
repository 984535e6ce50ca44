package mpi.tests.windows;

import java.util.List;
import mpi.tests.suite.Batch;
import mpi.tests.suite.SuiteTest;
import mpi.tests.suite.classic.Collectives;
import mpi.tests.suite.classic.Messages;
import mpi.tests.suite.classic.SendModes;
import mpi.tests.suite.classic.Threads;
import mpi.tests.suite.extended.Progress;
import mpi.tests.suite.extended.RandomPrograms;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** The multi-rank checks, over each transport. */
class WindowsSuiteTest {
  @TestFactory
  List<DynamicTest> overSharedMemory() {
    return Batch.run(4, SuiteTest.ALL, job -> job);
  }

  @TestFactory
  List<DynamicTest> overTcp() {
    return Batch.run(3, SuiteTest.ALL, job -> job.tcpGroupsOf(1));
  }

  /** One group makes a temporary file, for which the JDK's own code draws a warning on Windows. */
  @TestFactory
  List<DynamicTest> underTheJniChecker() {
    List<Class<?>> groups = SuiteTest.ALL.stream().filter(it -> it != Progress.class).toList();
    return Batch.run(2, groups, job -> job.jvmOptions("-Xcheck:jni", "-Dsuite.maxBytes=40000"));
  }

  @TestFactory
  List<DynamicTest> overBothWithMegabytesAndASmallSendBudget() {
    return Batch.run(
        3,
        List.of(Collectives.class, RandomPrograms.class, SendModes.class),
        job ->
            job.tcpGroupsOf(2)
                .jvmOptions("-Dsuite.maxBytes=3000000")
                .env("MPJ_SEND_BUDGET", "4000000"));
  }

  /** The groups that depend most on sleeping and waking. */
  @TestFactory
  @Tag("brief")
  List<DynamicTest> overBoth() {
    return Batch.run(
        3, List.of(Messages.class, Progress.class, Threads.class), job -> job.tcpGroupsOf(2));
  }
}
