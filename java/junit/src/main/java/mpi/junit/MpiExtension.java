package mpi.junit;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.stream.Stream;
import mpi.Comm;
import mpi.Intracomm;
import mpi.MPI;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.LifecycleMethodExecutionExceptionHandler;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;

/**
 * The extension behind {@link MpiTest}. It registers itself, and leaves other test classes alone.
 * Name it in a class's {@code @ExtendWith} only if JUnit's automatic detection of extensions is
 * switched off, and a {@code @BeforeAll} or {@code @AfterAll} method uses MPI.
 */
public final class MpiExtension
    implements TestTemplateInvocationContextProvider,
        ParameterResolver,
        InvocationInterceptor,
        ExecutionCondition,
        TestExecutionExceptionHandler,
        LifecycleMethodExecutionExceptionHandler,
        AfterEachCallback,
        AfterAllCallback {
  /** Null in the test JVM. */
  private final RankRunner rank = RankRunner.current();

  @Override
  public boolean supportsTestTemplate(ExtensionContext context) {
    return isMpiTest(context);
  }

  @Override
  public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(
      ExtensionContext context) {
    if (rank != null) {
      return Stream.of(new TestTemplateInvocationContext() {});
    }
    Method test = context.getRequiredTestMethod();
    return Arrays.stream(TestClass.rankCounts(test))
        .mapToObj(ranks -> new RemoteTest(context, ranks));
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return isWorld(parameter.getParameter().getType())
        && (isMpiTest(context)
            || TestClass.of(context).hasMpiTests()
                && !TestClass.isTest(parameter.getDeclaringExecutable()));
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return MPI.COMM_WORLD;
  }

  @Override
  public <T> T interceptTestClassConstructor(
      Invocation<T> invocation,
      ReflectiveInvocationContext<Constructor<T>> constructor,
      ExtensionContext context)
      throws Throwable {
    try {
      return invocation.proceed();
    } catch (RuntimeException mayNeedMpi) {
      if (rank != null || !TestClass.of(context).hasOnlyMpiTests()) {
        throw mayNeedMpi;
      }
      // No method of this instance will run, and a real fault shows again on the ranks.
      return TestClass.blankInstance(constructor.getExecutable().getDeclaringClass());
    }
  }

  @Override
  public void interceptBeforeAllMethod(
      Invocation<Void> call, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    runUnlessForRanks(call, method, context);
  }

  @Override
  public void interceptBeforeEachMethod(
      Invocation<Void> call, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    runUnlessForRanks(call, method, context);
  }

  @Override
  public void interceptAfterEachMethod(
      Invocation<Void> call, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    runUnlessForRanks(call, method, context);
  }

  @Override
  public void interceptAfterAllMethod(
      Invocation<Void> call, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    runUnlessForRanks(call, method, context);
  }

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    return rank == null || rank.isWanted(context.getUniqueId())
        ? ConditionEvaluationResult.enabled(null)
        : ConditionEvaluationResult.disabled("the test JVM has asked for another test");
  }

  @Override
  public void handleTestExecutionException(ExtensionContext context, Throwable thrown)
      throws Throwable {
    throw reported(context, thrown);
  }

  @Override
  public void handleBeforeAllMethodExecutionException(ExtensionContext context, Throwable thrown)
      throws Throwable {
    throw reported(context, thrown);
  }

  @Override
  public void handleBeforeEachMethodExecutionException(ExtensionContext context, Throwable thrown)
      throws Throwable {
    throw reported(context, thrown);
  }

  @Override
  public void handleAfterEachMethodExecutionException(ExtensionContext context, Throwable thrown)
      throws Throwable {
    throw reported(context, thrown);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    awaitOtherRanks(context);
  }

  @Override
  public void afterAll(ExtensionContext context) {
    awaitOtherRanks(context);
  }

  /** Comes before JUnit releases what the ranks share, such as a temporary folder. */
  private void awaitOtherRanks(ExtensionContext context) {
    if (rank != null) {
      context.getExecutionException().ifPresent(thrown -> reported(context, thrown));
      rank.endSession();
    }
  }

  /** Reports without delay, because the clean-up that follows may wait for a blocked rank. */
  private Throwable reported(ExtensionContext context, Throwable thrown) {
    if (rank != null) {
      rank.report(context.getUniqueId(), thrown);
    }
    return thrown;
  }

  private void runUnlessForRanks(
      Invocation<Void> call, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    TestClass testClass = TestClass.of(context);
    boolean takesWorld =
        Stream.of(method.getExecutable().getParameterTypes()).anyMatch(MpiExtension::isWorld);
    boolean isForRanks =
        isMpiTest(context) || testClass.hasOnlyMpiTests() || testClass.hasMpiTests() && takesWorld;
    if (rank == null && isForRanks) {
      call.skip();
    } else {
      call.proceed();
    }
  }

  private static boolean isMpiTest(ExtensionContext context) {
    return context.getTestMethod().filter(TestClass::isMpiTest).isPresent();
  }

  private static boolean isWorld(Class<?> type) {
    return type == Intracomm.class || type == Comm.class;
  }
}
