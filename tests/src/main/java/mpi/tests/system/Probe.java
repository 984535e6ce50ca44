package mpi.tests.system;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import mpi.MPI;

/** Tells how a rank is connected, and shows what its process is still fit for. */
public final class Probe {
  private static final int LENGTH = 300_000;

  private Probe() {}

  public static void main(String[] args) throws Exception {
    String[] own = MPI.Init(args);
    int rank = MPI.COMM_WORLD.Rank();
    int size = MPI.COMM_WORLD.Size();
    passAround(rank, size);
    switch (System.getProperty("scenario", "")) {
      case "idle":
        idle(rank);
        break;
      case "die":
        die(rank);
        break;
      case "stay":
        stay(rank, size);
        break;
      default:
        overflowTheStack();
        describe(rank, size, Arrays.toString(args) + Arrays.toString(own));
    }
    MPI.Finalize();
  }

  private static void stay(int rank, int size) throws InterruptedException {
    MPI.COMM_WORLD.Barrier();
    System.out.println("staying");
    while (true) {
      passAround(rank, size);
      Thread.sleep(50);
    }
  }

  private static void passAround(int rank, int size) {
    int[] sent = new int[LENGTH];
    int[] received = new int[LENGTH];
    int left = (rank + size - 1) % size;
    Arrays.setAll(sent, i -> i + rank);
    MPI.COMM_WORLD.Sendrecv(
        sent, 0, LENGTH, MPI.INT, (rank + 1) % size, 0, received, 0, LENGTH, MPI.INT, left, 0);
    Arrays.setAll(sent, i -> i + left);
    if (!Arrays.equals(sent, received)) {
      throw new AssertionError("wrong data from rank " + left);
    }
  }

  /** The JVM notices this by a SIGSEGV, so it crashes if a library has taken that signal. */
  private static int overflowTheStack() {
    try {
      return descend();
    } catch (StackOverflowError expected) {
      return 0;
    }
  }

  private static int descend() {
    return descend() + 1;
  }

  private static void describe(int rank, int size, String arguments) throws IOException {
    List<String> maps = Files.readAllLines(Paths.get("/proc/self/maps"));
    Object[] memory = {field(maps, ".*/memfd:mpj .*", 4)};
    Object[] memories = new Object[size];
    MPI.COMM_WORLD.Gather(memory, 0, 1, MPI.OBJECT, memories, 0, 1, MPI.OBJECT, 0);
    if (rank == 0) {
      System.out.println(
          size + " ranks, " + new TreeSet<>(Arrays.asList(memories)).size() + " memories");
      System.out.println(field(maps, ".*/libmpi(ch|_abi)?\\.so.*", 5));
      System.out.println(arguments);
    }
  }

  private static String field(List<String> maps, String pattern, int index) {
    return maps.stream()
        .filter(line -> line.matches(pattern))
        .map(line -> line.split(" +")[index])
        .findFirst()
        .orElse("none");
  }

  /** Rank 1 counts how often its threads wake up in a second, in which it waits for rank 0. */
  private static void idle(int rank) throws IOException, InterruptedException {
    if (rank == 0) {
      Thread.sleep(1000);
    }
    long before = wakeUps();
    long start = System.nanoTime();
    MPI.COMM_WORLD.Bcast(new int[1], 0, 1, MPI.INT, 0);
    if (rank == 1) {
      System.out.println((wakeUps() - before) * 1_000_000_000 / (System.nanoTime() - start));
    }
  }

  private static long wakeUps() throws IOException {
    long sum = 0;
    for (File thread : new File("/proc/self/task").listFiles()) {
      try {
        List<String> status = Files.readAllLines(thread.toPath().resolve("status"));
        if (status.get(0).contains("mpj-")) {
          sum += Long.parseLong(field(status, "voluntary.*", 0).split("\t")[1]);
        }
      } catch (IOException threadHasEnded) {
        continue;
      }
    }
    return sum;
  }

  /** Rank 1 is killed, as by the kernel when memory runs out. */
  private static void die(int rank) throws IOException, InterruptedException {
    if (rank == 1) {
      new ProcessBuilder("sh", "-c", "kill -9 $PPID").start().waitFor();
    }
  }
}
