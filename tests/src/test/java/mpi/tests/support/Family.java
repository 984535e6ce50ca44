package mpi.tests.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.condition.OS;

/** A process and its descendants, which are found even after their parents have died. */
final class Family {
  /** Every descendant inherits this variable, but only Linux shows another process's. */
  private static final String MARK = "MPJ_TEST_JOB";

  private final String id = UUID.randomUUID().toString();
  private final Set<ProcessHandle> seen = ConcurrentHashMap.newKeySet();
  private volatile long lastLook = System.nanoTime();

  Process found(ProcessBuilder builder) throws IOException {
    builder.environment().put(MARK, id);
    Process first = builder.start();
    seen.add(first.toHandle());
    return first;
  }

  /** To be called often, as elsewhere than on Linux a member is known only by its parent. */
  void watch() {
    // Listing the machine's processes is slow.
    if (System.nanoTime() - lastLook > 100_000_000) {
      look();
    }
  }

  private void look() {
    if (!OS.LINUX.isCurrentOs()) {
      for (ProcessHandle member : aliveOfThoseSeen()) {
        if (member.parent().filter(seen::contains).isEmpty()) {
          member.descendants().forEach(seen::add);
        }
      }
    }
    lastLook = System.nanoTime();
  }

  List<ProcessHandle> alive() {
    look();
    return OS.LINUX.isCurrentOs()
        ? ProcessHandle.allProcesses().filter(this::isMarked).toList()
        : aliveOfThoseSeen();
  }

  private List<ProcessHandle> aliveOfThoseSeen() {
    seen.removeIf(member -> !member.isAlive());
    return List.copyOf(seen);
  }

  private boolean isMarked(ProcessHandle candidate) {
    try {
      Path environment = Path.of("/proc/" + candidate.pid() + "/environ");
      return Files.readString(environment, ISO_8859_1).contains(MARK + "=" + id);
    } catch (IOException goneOrNotOurs) {
      return false;
    }
  }
}
