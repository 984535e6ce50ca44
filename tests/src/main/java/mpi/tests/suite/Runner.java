package mpi.tests.suite;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import mpi.MPI;

/**
 * Runs all checks of the named {@link Checks} classes in one job. A soak, for example:
 *
 * <pre>
 * mpjrun.sh -np 5 -Dsuite.seed=7 -Dsuite.seconds=600 -cp CLASSES mpi.tests.suite.Runner \
 *     mpi.tests.suite.extended.RandomPrograms
 * </pre>
 *
 * <p>Rank 0 prints {@code planned NAME} for every check. After a check each rank prints {@code
 * passed NAME} or lines of {@code failed NAME DETAIL}. An exception ends the job, since the other
 * ranks would wait for this one.
 */
public final class Runner {
  private Runner() {}

  public static void main(String[] args) throws Throwable {
    String[] groups = MPI.Init(args);
    List<Method> checks = find(groups, MPI.COMM_WORLD.Size());
    if (MPI.COMM_WORLD.Rank() == 0) {
      checks.forEach(check -> System.out.println("planned " + name(check)));
    }
    for (Method check : checks.subList(Settings.SKIP, checks.size())) {
      MPI.COMM_WORLD.Barrier();
      run(check);
    }
    MPI.Finalize();
  }

  private static List<Method> find(String[] groups, int ranks) throws ClassNotFoundException {
    List<Method> checks = new ArrayList<>();
    for (String group : groups) {
      Arrays.stream(Class.forName(group).getDeclaredMethods())
          .filter(method -> method.isAnnotationPresent(Check.class))
          .filter(method -> method.getAnnotation(Check.class).minRanks() <= ranks)
          .sorted(Comparator.comparing(Method::getName))
          .forEach(checks::add);
    }
    return checks;
  }

  private static void run(Method check) throws Throwable {
    String failed = "failed " + name(check) + " rank " + MPI.COMM_WORLD.Rank() + ": ";
    List<String> failures;
    try {
      check.invoke(check.getDeclaringClass().getConstructor().newInstance());
    } catch (InvocationTargetException e) {
      throw e.getCause();
    } finally {
      failures = Expect.takeFailures();
      failures.forEach(failure -> System.out.println(failed + failure.replace('\n', ' ')));
    }
    if (failures.isEmpty()) {
      System.out.println("passed " + name(check));
    }
  }

  private static String name(Method check) {
    return check.getDeclaringClass().getSimpleName() + "." + check.getName();
  }
}
