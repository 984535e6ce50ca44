package mpi.junit;

import java.lang.reflect.Method;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;

/** One test on one number of ranks, as the test JVM sees it. */
final class RemoteTest
    implements TestTemplateInvocationContext,
        BeforeEachCallback,
        InvocationInterceptor,
        TestExecutionExceptionHandler {
  private final ExtensionContext template;
  private final int ranks;
  private final ClassJobs jobs;
  private volatile String whereRanksWere;

  RemoteTest(ExtensionContext template, int ranks) {
    this.template = template;
    this.ranks = ranks;
    jobs = ClassJobs.of(template);
  }

  @Override
  public String getDisplayName(int index) {
    return template.getDisplayName() + " on " + ranks + (ranks == 1 ? " rank" : " ranks");
  }

  @Override
  public List<Extension> getAdditionalExtensions() {
    return Collections.singletonList(this);
  }

  /** Starts the JVMs here, where it does not count against the test's time limit. */
  @Override
  public void beforeEach(ExtensionContext context) throws Exception {
    jobs.prepare(template, ranks);
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> call, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    call.skip();
    synchronized (jobs) {
      try {
        jobs.run(template, ranks);
      } catch (InterruptedException e) {
        whereRanksWere = e.getMessage();
        throw e;
      }
    }
  }

  /** JUnit's time limit interrupts the test, and then throws an exception of its own. */
  @Override
  public void handleTestExecutionException(ExtensionContext context, Throwable thrown)
      throws Throwable {
    if (thrown instanceof TimeoutException) {
      // The test may be on another thread, which is still asking the ranks.
      synchronized (jobs) {
        if (whereRanksWere != null) {
          throw new TimeoutException(thrown.getMessage() + "\n" + whereRanksWere);
        }
      }
    }
    throw thrown;
  }
}
