package mpi.junit;

import java.io.IOException;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Set;
import mpi.MPI;
import mpi.MPIException;
import mpi.internal.Native;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.reporting.ReportEntry;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.opentest4j.TestAbortedException;

/**
 * The main class of a rank. It runs JUnit over a whole class, skips the tests that are not wanted,
 * and after each wanted one waits for the next command. So {@code @BeforeAll} runs once.
 */
final class RankRunner implements TestExecutionListener {
  static final String ORDER_SEED = "junit.jupiter.execution.order.random.seed";

  private static final EngineFilter JUPITER = EngineFilter.includeEngines("junit-jupiter");

  private static RankRunner current;

  private final String name = "rank " + MPI.COMM_WORLD.Rank() + " of " + MPI.COMM_WORLD.Size();
  private final RankChannel channel;
  private final SharedTempDir.Names temporaryFolders;
  private final Set<String> entered = new HashSet<>();
  private final Set<Throwable> reported = Collections.newSetFromMap(new IdentityHashMap<>());
  private Command command;

  private RankRunner(JobFolder folder) throws IOException {
    channel = new RankChannel(folder);
    temporaryFolders = new SharedTempDir.Names(folder, MPI.COMM_WORLD.Rank() == 0);
  }

  /** Takes the job's folder. */
  public static void main(String[] args) throws IOException {
    current = new RankRunner(new JobFolder(MPI.Init(args)[0]));
    Runtime.getRuntime().addShutdownHook(new Thread(current.channel::sendExiting));
    current.serve();
    // A test may have left a thread behind.
    System.exit(0);
  }

  /** Null unless this JVM is a rank. */
  static RankRunner current() {
    return current;
  }

  SharedTempDir.Names temporaryFolders() {
    return temporaryFolders;
  }

  /** Whether this is the commanded test, a class around it, or its invocation. */
  boolean isWanted(String id) {
    return command.kind == Command.Kind.RUN
        && (Command.isWithin(command.id, id) || Command.isWithin(id, command.id));
  }

  void report(String id, Throwable thrown) {
    if (reported.add(thrown)) {
      channel.sendFailure(new Failure(id, name, thrown));
    }
  }

  /** Waits for the other ranks, and drops all communicators and stray messages. */
  void endSession() {
    try {
      if (MPI.Initialized()) {
        MPI.Finalize();
      }
    } catch (MPIException e) {
      report(command.id, e);
    }
  }

  @Override
  public void executionStarted(TestIdentifier node) {
    orAbort(
        () -> {
          entered.add(node.getUniqueId());
          if (isCommanded(node) && command.kind == Command.Kind.RUN) {
            renewSession();
          }
        });
  }

  @Override
  public void executionSkipped(TestIdentifier node, String reason) {
    orAbort(
        () -> {
          if (isWanted(node.getUniqueId())) {
            report(node.getUniqueId(), new TestAbortedException(reason));
            finishIfCommanded(node);
          }
        });
  }

  @Override
  public void executionFinished(TestIdentifier node, TestExecutionResult result) {
    orAbort(
        () -> {
          entered.remove(node.getUniqueId());
          result.getThrowable().ifPresent(thrown -> report(node.getUniqueId(), thrown));
          if (node.isContainer()) {
            renewSession();
          }
          finishIfCommanded(node);
        });
  }

  @Override
  public void reportingEntryPublished(TestIdentifier node, ReportEntry entry) {
    entry.getKeyValuePairs().forEach((key, value) -> System.out.println(key + " = " + value));
  }

  private void serve() {
    // Listeners that write reports or start servers belong to the test JVM.
    Launcher junit =
        LauncherFactory.create(
            LauncherConfig.builder()
                .enableTestExecutionListenerAutoRegistration(false)
                .enableLauncherSessionListenerAutoRegistration(false)
                .enablePostDiscoveryFilterAutoRegistration(false)
                .build());
    // Loads JUnit now, so that the first test's time limit does not pay for it.
    junit.execute(
        LauncherDiscoveryRequestBuilder.request()
            .filters(JUPITER)
            .configurationParameter(AutoRegistration.ENABLED, "false")
            .build());
    awaitCommand();
    while (command.kind == Command.Kind.RUN) {
      Command first = command;
      junit.execute(request(first.topClass()), this);
      if (command == first && reported.isEmpty()) {
        report(command.id, new IllegalStateException("JUnit does not find " + command.id));
      }
      // Otherwise the wanted test is in another class, or was passed over, and JUnit starts again.
      if (!reported.isEmpty()) {
        finishCommand();
      }
    }
    endSession();
  }

  private boolean isCommanded(TestIdentifier node) {
    return node.getUniqueId().equals(command.id);
  }

  private void finishIfCommanded(TestIdentifier node) {
    if (isCommanded(node)) {
      finishCommand();
    }
  }

  private void finishCommand() {
    reported.clear();
    temporaryFolders.deleteReleased();
    channel.sendDone();
    awaitCommand();
  }

  private void awaitCommand() {
    command = channel.receive();
    command.applyProperties();
    temporaryFolders.beginCommand();
    if (command.kind == Command.Kind.LEAVE && !entered.contains(command.id)) {
      finishCommand();
    }
  }

  private void renewSession() {
    endSession();
    MPI.Init(new String[0]);
  }

  /** JUnit only logs what a listener throws, and the test JVM would wait for ever. */
  private static void orAbort(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException | Error e) {
      Native.abort(1, "cannot go on with the tests: " + e);
    }
  }

  private static LauncherDiscoveryRequest request(String testClass) {
    return LauncherDiscoveryRequestBuilder.request()
        .selectors(DiscoverySelectors.selectUniqueId(testClass))
        .filters(
            JUPITER, (PostDiscoveryFilter) node -> FilterResult.includedIf(!isOrdinaryTest(node)))
        // The test JVM has already applied JUnit's conditions, and it keeps the time.
        .configurationParameter("junit.jupiter.conditions.deactivate", "org.junit.*")
        .configurationParameter("junit.jupiter.execution.timeout.mode", "disabled")
        .configurationParameter("junit.jupiter.execution.parallel.enabled", "false")
        .configurationParameter("junit.platform.output.capture.stdout", "false")
        .configurationParameter("junit.platform.output.capture.stderr", "false")
        .configurationParameter(ORDER_SEED, System.getProperty(ORDER_SEED, "0"))
        .configurationParameters(SharedTempDir.configuration())
        .build();
  }

  private static boolean isOrdinaryTest(TestDescriptor node) {
    return node.getSource()
        .filter(source -> source instanceof MethodSource)
        .filter(source -> !TestClass.isMpiTest(((MethodSource) source).getJavaMethod()))
        .isPresent();
  }
}
