package mpi.tests.suite;

import static mpi.tests.support.SystemMpi.MPICH_4;
import static mpi.tests.support.SystemMpi.MPICH_5;
import static mpi.tests.support.SystemMpi.OPEN_MPI_4;
import static mpi.tests.support.SystemMpi.OPEN_MPI_5;
import static mpi.tests.support.SystemMpi.STANDARD_ABI;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import mpi.tests.suite.classic.Lifecycle;
import mpi.tests.suite.classic.Messages;
import mpi.tests.suite.classic.SendModes;
import mpi.tests.support.Job;
import mpi.tests.support.LinuxOnly;
import mpi.tests.support.SystemMpi;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The suite, with all of its traffic sent through the system's MPI. */
@LinuxOnly
class SystemMpiSuiteTest {
  private static final List<Class<?>> BRIEF = List.of(Messages.class, SendModes.class);

  @TestFactory
  List<DynamicTest> inFullOverOpenMpisTcp() {
    return Batch.run(
        3,
        SuiteTest.ALL,
        job ->
            through(OPEN_MPI_4, job)
                .env("OMPI_MCA_btl", "self,tcp")
                .timeLimit(Duration.ofMinutes(3)));
  }

  @TestFactory
  Stream<DynamicNode> brieflyOnTheOthers() {
    return Stream.of(MPICH_4, OPEN_MPI_5, MPICH_5, STANDARD_ABI)
        .map(mpi -> dynamicContainer(mpi.name(), Batch.run(2, BRIEF, job -> through(mpi, job))));
  }

  @ParameterizedTest
  @CsvSource({
    "afterFinalize, 0 of 2 true/1 of 2 true/again 2/again 2",
    "noFinalize, 2000000",
    "exitAfterFinalize, finished",
    "threadOutlivesMain, late 2/late 2"
  })
  void mpiIsFinalizedOnlyAsTheProcessesEnd(String scenario, String lines) {
    Job job = MPICH_4.job(2, Lifecycle.class).jvmOptions("-Dscenario=" + scenario);
    List<String> printed = job.env("MPJ_MPI_ONLY", "1").run().assertSuccess().sortedLines();
    assertEquals(lines, String.join("/", printed));
  }

  private static Job through(SystemMpi mpi, Job job) {
    return mpi.asNativeDevice(job).env("MPJ_MPI_ONLY", "1");
  }
}
