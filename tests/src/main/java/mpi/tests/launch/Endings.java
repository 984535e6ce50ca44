package mpi.tests.launch;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import mpi.MPI;

/** Rank 1 ends in the way that the argument names, while the other ranks wait for it. */
public final class Endings {
  private static final List<long[]> HOARD = new ArrayList<>();

  private Endings() {}

  public static void main(String[] args) throws Exception {
    if (args.length == 0) {
      sleep(600_000);
      return;
    }
    if (args[3].equals("throw-before-init")) {
      throw new IllegalStateException("everywhere");
    }
    String way = MPI.Init(args)[0];
    int rank = MPI.COMM_WORLD.Rank();
    if (way.equals("exit-after-finalize")) {
      MPI.Finalize();
      outlive(rank);
      return;
    }
    if (way.equals("stay")) {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook " + rank)));
      startSleepingChild();
    }
    MPI.COMM_WORLD.Barrier();
    if (way.equals("transfer")) {
      transferForever(rank);
    }
    if (rank == 1) {
      end(way);
    }
    MPI.COMM_WORLD.Barrier();
    MPI.Finalize();
  }

  private static void end(String way) throws InterruptedException, IOException {
    System.out.println("last words");
    switch (way) {
      case "throw":
        // Without the launcher, this thread would keep the JVM alive.
        new Thread(Endings::sleepForever).start();
        throw new IOException("the disk is on fire", new ArithmeticException("root cause"));
      case "exit":
        System.exit(3);
        break;
      case "halt":
        Runtime.getRuntime().halt(4);
        break;
      case "abort":
        MPI.COMM_WORLD.Abort(5);
        break;
      case "heap":
        fillHeap();
        break;
      case "stay":
        Runtime.getRuntime().addShutdownHook(new Thread(Endings::sleepForever));
        sleepForever();
        break;
      case "leave-child":
        startSleepingChild();
        break;
      case "spawn-jvm":
        Process child = jvm(Echo.class).start();
        System.out.println("the child's Init " + (child.waitFor() == 0 ? "joined" : "threw"));
        break;
      case "leftovers":
        MPI.COMM_WORLD.Send(new int[1], 0, 1, MPI.INT, 0, 77);
        MPI.COMM_WORLD.Send(new int[1], 0, 1, MPI.INT, 2, 78);
        break;
      default:
        throw new IllegalArgumentException(way);
    }
  }

  private static void startSleepingChild() throws IOException {
    // Windows has no program for that, so there it is this one, without arguments.
    boolean isWindows = System.getProperty("os.name").startsWith("Windows");
    (isWindows ? jvm(Endings.class) : new ProcessBuilder("sleep", "600")).inheritIO().start();
  }

  private static ProcessBuilder jvm(Class<?> main) {
    String java = System.getProperty("java.home") + "/bin/java";
    String classPath = System.getProperty("java.class.path");
    return new ProcessBuilder(java, "-XX:-UsePerfData", "-cp", classPath, main.getName());
  }

  private static void fillHeap() {
    while (true) {
      HOARD.add(new long[16]);
    }
  }

  private static void transferForever(int rank) {
    byte[] data = new byte[32 << 20];
    for (int round = 0; true; round++) {
      MPI.COMM_WORLD.Bcast(data, 0, data.length, MPI.BYTE, 1);
      if (rank == 1 && round == 0) {
        String process = ManagementFactory.getRuntimeMXBean().getName();
        System.out.println(process.substring(0, process.indexOf('@')) + " is sending");
      }
    }
  }

  private static void outlive(int rank) {
    if (rank == 1) {
      System.exit(0);
    }
    new Thread(
            () -> {
              sleep(300);
              System.out.println("thread of " + rank);
            })
        .start();
  }

  private static void sleepForever() {
    sleep(Long.MAX_VALUE);
  }

  private static void sleep(long milliseconds) {
    try {
      Thread.sleep(milliseconds);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
