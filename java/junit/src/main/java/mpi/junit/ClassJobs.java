package mpi.junit;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The jobs that a top-level test class has borrowed, one for each number of ranks. */
final class ClassJobs {
  private final JobPool pool;
  private final Map<Integer, Job> jobs = new TreeMap<>();

  /** Failures of {@code @BeforeAll} and the like, which hold for all tests of their class. */
  private final Map<Integer, List<Failure>> failedClasses = new HashMap<>();

  private ClassJobs(JobPool pool) {
    this.pool = pool;
  }

  /** The jobs for a test. The ranks will leave each class around it when this JVM does. */
  static ClassJobs of(ExtensionContext test) {
    List<ExtensionContext> classes = new ArrayList<>();
    for (ExtensionContext it = test.getParent().get();
        it.getTestClass().isPresent();
        it = it.getParent().get()) {
      classes.add(0, it);
    }
    ExtensionContext top = classes.get(0);
    JobPool pool = JobPool.of(test.getRoot());
    ClassJobs jobs =
        Scoped.get(top, ClassJobs.class, () -> new ClassJobs(pool), it -> it.giveBack(top));
    for (ExtensionContext nested : classes.subList(1, classes.size())) {
      Scoped.get(nested, ClassJobs.class, () -> jobs, it -> it.leave(nested));
    }
    return jobs;
  }

  synchronized void prepare(ExtensionContext test, int ranks)
      throws IOException, InterruptedException {
    Job job = jobs.get(ranks);
    if ((job == null || !job.isUsable()) && failureOfClass(test, ranks) == null) {
      jobs.put(ranks, pool.take(JobSettings.of(test, ranks)));
    }
  }

  synchronized void run(ExtensionContext test, int ranks) throws Throwable {
    prepare(test, ranks);
    Failure failure = failureOfClass(test, ranks);
    if (failure == null) {
      Command command = Command.run(test.getUniqueId());
      failure = jobs.get(ranks).execute(command);
      if (failure != null && failure.isOfClassAround(command)) {
        failedClasses.computeIfAbsent(ranks, none -> new ArrayList<>()).add(failure);
      }
    }
    if (failure != null) {
      throw failure.thrown();
    }
  }

  private Failure failureOfClass(ExtensionContext test, int ranks) {
    Command command = Command.run(test.getUniqueId());
    return failedClasses.getOrDefault(ranks, new ArrayList<>()).stream()
        .filter(failure -> failure.isOfClassAround(command))
        .findFirst()
        .orElse(null);
  }

  private synchronized void leave(ExtensionContext testClass) throws Throwable {
    List<Failure> failures = new ArrayList<>();
    for (Job job : jobs.values()) {
      Failure failure = job.isUsable() ? job.execute(Command.leave(testClass.getUniqueId())) : null;
      if (failure != null) {
        failures.add(failure);
      }
    }
    if (!failures.isEmpty()) {
      throw Failure.combine(failures).thrown();
    }
  }

  private synchronized void giveBack(ExtensionContext testClass) throws Throwable {
    try {
      leave(testClass);
    } finally {
      for (Job job : jobs.values()) {
        pool.giveBack(job);
      }
    }
  }
}
