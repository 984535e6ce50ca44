package mpi.tests.diagnosis;

import static mpi.tests.support.Jdks.JDK_25;
import static mpi.tests.support.Jdks.JDK_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.ThreadReference;
import com.sun.jdi.VirtualMachine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import mpi.tests.support.Jdks;
import mpi.tests.support.Job;
import mpi.tests.support.LinuxOnly;
import mpi.tests.support.Result;
import mpi.tests.support.RunningJob;
import mpi.tests.support.SystemMpi;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.function.Executable;

/** Every faulty program is explained once, and every correct one is left alone. */
@Order(3)
class DiagnosisTest {
  private static final Path SOURCES =
      Path.of(System.getProperty("mpj.test.root"), "tests/src/main/java/mpi/tests/diagnosis");
  private static final Pattern CALL_AND_PLACE =
      Pattern.compile("(?:: |in )([A-Z]\\w+)(?:[( ][^:\\n]*)? at (\\w+\\.java):(\\d+)");
  private static final String SAME_ORDER = "the same collectives in the same order";

  /** The jobs mostly sleep, so several run side by side. */
  private static final ExecutorService POOL = Executors.newFixedThreadPool(8);

  /** In {@code texts}, {@code @} stands for a file and line. */
  private record Case(
      String program,
      int ranks,
      UnaryOperator<Job> setup,
      String variant,
      int code,
      String... texts) {
    Case with(String name, UnaryOperator<Job> otherSetup) {
      return new Case(program, ranks, otherSetup, " " + name, code, texts);
    }

    Case on(Jdks jdk) {
      return with("on " + jdk, job -> job.jdk(jdk));
    }

    Case overTcp() {
      return with("over TCP", job -> job.tcpGroupsOf(1));
    }

    Case exiting(int otherCode) {
      return new Case(program, ranks, setup, variant, otherCode, texts);
    }

    Job job(String mode) {
      Job job = Job.of(Program.class).np(ranks);
      job.jvmOptions("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
      return setup.apply(job).args((Object[]) program.split("\\.")).args(mode);
    }

    DynamicTest explained() {
      return started(
          program + variant + " is explained",
          () -> assertExplains(job("faulty").run().assertExitCode(code), texts));
    }

    DynamicTest silent() {
      return started(
          program + variant + " is silent when correct",
          () -> assertEquals(ranks, job("twin").run().assertSuccess().lines().size()));
    }
  }

  private static Case program(String name, int ranks, String... texts) {
    return new Case(name, ranks, job -> job, "", 1, texts);
  }

  private static Case deadlock(String method, int ranks, String stuck, String... texts) {
    String headline = ": deadlock: " + stuck + " can never go on";
    String[] all = Stream.concat(Stream.of(headline), Stream.of(texts)).toArray(String[]::new);
    return program("Deadlocks." + method, ranks, all);
  }

  private static Case mismatch(String method, String... texts) {
    return program("Mismatches." + method, 2, texts);
  }

  private static Stream<DynamicTest> withTwins(Case... cases) {
    return Stream.of(cases).flatMap(it -> Stream.of(it.explained(), it.silent())).toList().stream();
  }

  @AfterAll
  static void stopPool() {
    POOL.shutdownNow();
  }

  @TestFactory
  Stream<DynamicTest> deadlocks() {
    Case idlePools =
        deadlock("idlePools", 2, "ranks 0-1", "thread \"main\": waiting for a thread at @");
    return withTwins(
        deadlock(
            "ring",
            3,
            "ranks 0-2",
            "rank 0: Recv(1 MPI.INT, source 2, tag 4) at @ waits for rank 2",
            "0 -> 2 -> 1 -> 0",
            "fix: Let one of them send"),
        deadlock("ring", 7, "ranks 0-6", "ranks 4-6: likewise in Recv at @")
            .with("abridged", job -> job),
        deadlock("ring", 3, "ranks 0-2", "0 -> 2 -> 1 -> 0")
            .with("over TCP", job -> job.tcpGroupsOf(2)),
        deadlock("self", 1, "rank 0", "waits for itself"),
        deadlock(
            "wildcards",
            3,
            "ranks 0-2",
            "ranks 0-2: Recv(1 MPI.INT, ANY_SOURCE, ANY_TAG) at @ waits for any other rank"),
        deadlock("tag", 2, "ranks 0-1", "rank 0 sent tag 77; rank 1 waits for tag 4"),
        deadlock("source", 3, "ranks 0-2", "rank 2 sent tag 4 to rank 0; rank 0 waits for rank 1"),
        deadlock(
            "destination", 3, "ranks 0-2", "rank 0 sent tag 4 to rank 2, which never received"),
        deadlock(
            "communicator",
            2,
            "ranks 0-1",
            "on COMM_WORLD; rank 1 waits on a communicator of world ranks 1, 0"),
        deadlock(
            "synchronous",
            2,
            "ranks 0-1",
            "rank 0: Ssend(1 MPI.INT, dest 1, tag 0) at @",
            "as it is synchronous"),
        deadlock("strict", 2, "ranks 0-1", "under -strict", "relies on buffering")
            .with("with -strict", job -> job.flags("-strict")),
        deadlock("budget", 2, "ranks 0-1", "Send(100000 MPI.INT, dest 1, tag 0)", "MPJ_SEND_BUDGET")
            .with("when small", job -> job.env("MPJ_SEND_BUDGET", "1000")),
        deadlock("waitForSynchronous", 2, "ranks 0-1", "Wait for Issend(1 MPI.INT, dest 1, tag 0)"),
        deadlock(
            "waitany",
            2,
            "ranks 0-1",
            "Waitany for Irecv(1 MPI.INT, source 1, tag 1) or Irecv(1 MPI.INT, source 1, tag 2)"),
        deadlock(
            "waitall",
            2,
            "ranks 0-1",
            "Waitall for Irecv(1 MPI.INT, source 1, tag 1) at @",
            "rank 0: also has pending Irecv(1 MPI.INT, source 1, tag 2)"),
        deadlock("probe", 2, "ranks 0-1", "rank 0: Probe(source 1, tag 3) at @"),
        deadlock(
            "skippedCollective",
            3,
            "ranks 0-2",
            "ranks 0-1: Allreduce(1 MPI.INT, MPI.SUM) at @ waits for rank 2",
            "rank 2 has not called Allreduce",
            SAME_ORDER),
        deadlock("nonBlockingCollective", 2, "ranks 0-1", "rank 0: Wait for Barrier at @"),
        deadlock("objectCollective", 2, "ranks 0-1", "rank 1: Bcast(1 MPI.OBJECT, root 0) at @"),
        deadlock(
            "noRoot",
            2,
            "ranks 0-1",
            "rank 0 called Bcast(1 MPI.INT, root 1), but rank 1 called Bcast(1 MPI.INT, root 0)"),
        deadlock(
            "finalized", 2, "ranks 0-1", "rank 1: Finalize at @", "rank 1 has called Finalize"),
        deadlock("left", 2, "rank 0", "rank 1 has exited without calling Finalize"),
        deadlock("halted", 2, "rank 0", "rank 1 has exited without calling Finalize"),
        deadlock("whileOthersCompute", 3, "ranks 0-1", "0 -> 1 -> 0"),
        deadlock("finalizedWhileOthersCompute", 3, "ranks 1-2", "rank 2 has called Finalize"),
        deadlock("joined", 2, "ranks 0-1", "rank 0, thread \"worker\": Recv(")
            .with("with -Xcheck:jni", job -> job.jvmOptions("-Xcheck:jni")),
        deadlock("latchAndLock", 2, "ranks 0-1", "thread \"main\": waiting for a lock at @"),
        deadlock("tag", 2, "ranks 0-1", "rank 0 sent tag 77").overTcp(),
        deadlock("left", 2, "rank 0", "rank 1 has exited").overTcp(),
        idlePools,
        idlePools.on(JDK_8),
        idlePools.on(JDK_25),
        deadlock("afterMainHasEnded", 2, "ranks 0-1"),
        deadlock("afterAThreadHasEnded", 2, "ranks 0-1"));
  }

  @TestFactory
  @LinuxOnly
  Stream<DynamicTest> onTheSystemsMpi() {
    UnaryOperator<Job> through =
        job -> SystemMpi.MPICH_4.asNativeDevice(job).env("MPJ_MPI_ONLY", "1");
    return withTwins(
        deadlock("ring", 3, "ranks 0-2", "0 -> 2 -> 1 -> 0").with("on MPICH", through),
        mismatch("skippedWithoutFinalize", "rank 1 made no such call").with("on MPICH", through));
  }

  @TestFactory
  Stream<DynamicTest> mismatches() {
    return withTwins(
        mismatch("datatype", "Recv at @: rank 0 sent 1 MPI.INT", "rank 1 receives MPI.FLOAT"),
        mismatch(
            "datatypeInWait", "Wait at @: rank 0 sent 1 MPI.OBJECT", "rank 1 receives MPI.INT"),
        mismatch("tooLong", "Recv at @: rank 0 sent 10 MPI.INT", "rank 1 has room for 4"),
        mismatch(
            "kind", " at @: ", "rank 0 called Bcast(1 MPI.INT, root 0)", "rank 1 called Barrier"),
        mismatch(
            "twoRoots",
            " at @: ",
            "rank 0 called Bcast(1 MPI.INT, root 0)",
            "rank 1 called Bcast(1 MPI.INT, root 1)"),
        mismatch(
            "twoRootsWithoutFinalize",
            "rank 0 called Bcast(1 MPI.INT, root 0)",
            "rank 1 called Bcast(1 MPI.INT, root 1)"),
        mismatch(
            "operation",
            "rank 0 called Allreduce(1 MPI.INT, MPI.SUM)",
            "rank 1 called Allreduce(1 MPI.INT, MPI.MAX)"),
        mismatch(
            "collectiveDatatype",
            "rank 0 called Bcast(1 MPI.INT",
            "rank 1 called Bcast(1 MPI.FLOAT"),
        mismatch("count", "rank 0 called Gather(2 MPI.INT", "rank 1 called Gather(3 MPI.INT"),
        mismatch(
            "countOfReduction", "rank 0 called Allreduce(2 ", "rank 1 called Allreduce(500000 "),
        mismatch(
            "skipped", " at @: ", "rank 0 called Bcast(", "rank 1 called Finalize", SAME_ORDER),
        mismatch(
            "skippedOnAnotherCommunicator",
            "Finalize at @: rank 0 called Bcast(",
            "rank 1 made no such call"),
        mismatch("skippedWithoutFinalize", "rank 0 called Bcast(", "rank 1 made no such call"),
        mismatch("skippedByARankThatHasLeft", "called Bcast(", "rank 1 ", SAME_ORDER),
        mismatch("skippedWithAnExitCode", "rank 1 exited with code 7").exiting(7),
        mismatch("afterFinalize", "rank 1: Barrier at @: called after MPI.Finalize"),
        mismatch("freed", "rank 1: Barrier at @: this communicator has been freed"),
        mismatch(
                "forgottenReceive",
                "warning",
                "rank 1: never waited for its Irecv (1 MPI.INT, source 0, tag 6)")
            .exiting(0));
  }

  @TestFactory
  Stream<DynamicTest> noFalseAlarms() {
    Stream<Case> plain =
        Stream.of(
                "slowRank",
                "testLoop",
                "sleepingDaemon",
                "timedWait",
                "childProcess",
                "threadsThatTakeTurns",
                "scheduledPool",
                "timer",
                "poolThatRunsOut",
                "slowShutdownHook",
                "collectiveInShutdownHook",
                "caughtMismatch")
            .map(method -> program("Patience." + method, 2));
    Stream<Case> special =
        Stream.of(
            program("Patience.virtualThread", 2).on(JDK_25),
            program("Patience.childProcess", 2).on(JDK_8),
            program("Patience.budgetHeldByASlowRank", 3)
                .with("of 100,000", job -> job.env("MPJ_SEND_BUDGET", "100000")),
            program("Patience.wildcardWithASlowRank", 3));
    return Stream.concat(plain, special).map(Case::silent).toList().stream();
  }

  @TestFactory
  @LinuxOnly
  List<DynamicTest> noFalseAlarmForAStoppedRank() {
    Case stopped = program("Patience.stoppedRank", 2);
    return List.of(stopped.silent(), stopped.overTcp().silent());
  }

  @TestFactory
  List<DynamicTest> pictures() {
    return List.of(
        started("a doubt gets one warning, and Ctrl-C the same picture", this::warnsAndDescribes),
        started("-timeout shows computing ranks too", this::describesAtTheTimeLimit),
        started("a thread that a debugger has suspended may yet send", this::waitsForTheDebugger));
  }

  private void warnsAndDescribes() {
    try (RunningJob job =
        program("Deadlocks.unprovable", 2).job("faulty").env("MPJ_WARN_AFTER", "2").start()) {
      job.awaitThat("it warns", () -> job.stderr().contains("fix: "));
      assertTrue(job.process().isAlive());
      job.process().toHandle().destroy();
      Result result = job.await().assertExitCode(143);
      String[] reports = result.stderr().split("(?=mpjrun: )");
      assertEquals(2, reports.length, result::toString);
      result.assertStderrHas("mpjrun: warning: every rank has a blocked thread", "got SIGTERM");
      for (String report : reports) {
        assertExplains(
            new Result(0, "", report),
            "rank 1, thread \"main\": Recv(1 MPI.INT, source 0, tag 4) at @ waits for rank 0",
            "ranks 0-1, thread \"sleeper\": sleeping or in a timed wait at @",
            "possible cause: rank 0 sent tag 77; rank 1 waits for tag 4");
      }
    }
  }

  private void describesAtTheTimeLimit() {
    assertExplains(
        program("Deadlocks.busy", 2).job("faulty").flags("-timeout", 5).run().assertExitCode(124),
        "rank 0: running at @",
        "rank 1: Recv(1 MPI.INT, source 0, tag 0) at @ waits for rank 0");
  }

  private void waitsForTheDebugger() throws Exception {
    String agent = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0";
    Job debugged = program("Patience.debugged", 1).job("twin").jvmOptions(agent);
    try (RunningJob job = debugged.env("MPJ_WARN_AFTER", "3").start()) {
      String port = job.awaitStdout("waiting").stdout().replaceAll("\\D", "");
      var connector =
          Bootstrap.virtualMachineManager().attachingConnectors().stream()
              .filter(it -> it.name().equals("com.sun.jdi.SocketAttach"))
              .findFirst()
              .orElseThrow();
      var arguments = connector.defaultArguments();
      arguments.get("hostname").setValue("127.0.0.1");
      arguments.get("port").setValue(port);
      VirtualMachine debuggee = connector.attach(arguments);
      debuggee.allThreads().stream()
          .filter(thread -> thread.name().equals("sender"))
          .forEach(ThreadReference::suspend);
      job.process().getOutputStream().write('\n');
      job.process().getOutputStream().flush();
      job.awaitThat("it warns", () -> job.stderr().contains("mpjrun: "));
      assertFalse(job.stderr().contains("deadlock:"), job::stderr);
      debuggee.dispose();
      job.await().assertExitCode(0).assertStderrHas("thread \"sender\": ");
    }
  }

  /** Asserts one report with these texts, in which each call stands on the line that is named. */
  private static void assertExplains(Result result, String... texts) {
    String report = result.stderr();
    assertEquals(1, report.split("mpj(run)?: ", -1).length - 1, result::toString);
    assertFalse(result.stdout().contains("WARNING"), result::toString);
    new Result(result.exitCode(), result.stdout(), report.replaceAll("\\w+\\.java:\\d+", "@"))
        .assertStderrHas(texts);
    CALL_AND_PLACE
        .matcher(report)
        .results()
        .forEach(it -> assertTrue(sourceLine(it).contains("." + it.group(1) + "("), it.group()));
  }

  private static String sourceLine(MatchResult place) {
    try {
      return Files.readAllLines(SOURCES.resolve(place.group(2)))
          .get(Integer.parseInt(place.group(3)) - 1);
    } catch (IOException e) {
      throw new AssertionError(place.group(), e);
    }
  }

  /** Starts a check now, and gives the test that waits for it. */
  private static DynamicTest started(String name, Executable check) {
    CompletableFuture<Throwable> failure =
        CompletableFuture.supplyAsync(() -> failureOf(check), POOL);
    return DynamicTest.dynamicTest(
        name,
        () -> {
          if (failure.join() != null) {
            throw failure.join();
          }
        });
  }

  private static Throwable failureOf(Executable check) {
    try {
      check.execute();
      return null;
    } catch (Throwable failure) {
      return failure;
    }
  }
}
