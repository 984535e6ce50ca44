package mpi.junit;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Jobs that wait for the next test class, so that it need not start JVMs. */
final class JobPool {
  private static final int MOST_IDLE_RANKS = 16;

  /** The longest unused comes first. */
  private final Deque<Job> idle = new ArrayDeque<>();

  private JobPool() {}

  static JobPool of(ExtensionContext root) {
    return Scoped.get(root, JobPool.class, JobPool::new, JobPool::close);
  }

  Job take(JobSettings settings) throws IOException, InterruptedException {
    synchronized (this) {
      Optional<Job> found =
          idle.stream().filter(job -> job.settings().equals(settings) && job.isUsable()).findAny();
      if (found.isPresent()) {
        idle.remove(found.get());
        return found.get();
      }
    }
    return Job.start(settings);
  }

  synchronized void giveBack(Job job) throws IOException {
    if (!job.isUsable()) {
      job.close();
      return;
    }
    idle.add(job);
    while (idle.size() > 1
        && idle.stream().mapToInt(it -> it.settings().ranks()).sum() > MOST_IDLE_RANKS) {
      idle.remove().close();
    }
  }

  private synchronized void close() throws IOException {
    while (!idle.isEmpty()) {
      idle.remove().close();
    }
  }
}
