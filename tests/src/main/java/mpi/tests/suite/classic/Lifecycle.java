package mpi.tests.suite.classic;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import mpi.MPI;
import mpi.MPIException;

/** Programs about the start and the end of a job, chosen by the property {@code scenario}. */
public final class Lifecycle {
  private Lifecycle() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    String scenario = System.getProperty("scenario");
    switch (scenario) {
      case "arguments":
        System.out.println(Arrays.toString(args) + Arrays.toString(MPI.Init(args)));
        MPI.Finalize();
        break;
      case "noLauncher":
        runSerially(args);
        break;
      case "beforeInit":
        System.out.println("before " + state());
        MPI.Init(args);
        System.out.println("after " + state());
        MPI.Finalize();
        break;
      case "initThread":
        String[] own = MPI.initThread(MPI.THREAD_FUNNELED, args.length, args);
        boolean enough = MPI.queryThread() >= MPI.THREAD_FUNNELED;
        System.out.println(
            Arrays.toString(own) + " " + enough + " " + MPI.isMainThread() + " " + ranksPresent());
        MPI.Finalize();
        break;
      default:
        MPI.Init(args);
        end(scenario, args, MPI.COMM_WORLD.Rank());
    }
  }

  private static void end(String scenario, String[] args, int rank) throws InterruptedException {
    switch (scenario) {
      case "afterFinalize":
        double start = MPI.Wtime();
        MPI.Finalize();
        System.out.println(
            MPI.COMM_WORLD.Rank() + " of " + MPI.COMM_WORLD.Size() + " " + (MPI.Wtime() > start));
        MPI.Init(args);
        System.out.println("again " + ranksPresent());
        MPI.Finalize();
        break;
      case "noFinalize":
        leaveRightAfterSending(rank);
        break;
      case "unmatched":
        for (int i = 0; rank == 0 && i < 3; i++) {
          MPI.COMM_WORLD.Send(new int[1], 0, 1, MPI.INT, 1, 77);
        }
        MPI.Finalize();
        break;
      case "exitAfterFinalize":
        MPI.Finalize();
        if (rank == 0) {
          System.exit(0);
        }
        Thread.sleep(500);
        System.out.println("finished");
        break;
      case "threadOutlivesMain":
        Thread main = Thread.currentThread();
        new Thread(() -> finishAfter(main)).start();
        break;
      case "abort":
        if (rank == 1) {
          MPI.COMM_WORLD.Abort(7);
          System.out.println("survived");
        }
        MPI.COMM_WORLD.Barrier();
        break;
      case "fatalErrors":
        MPI.Errorhandler_set(MPI.ERRORS_ARE_FATAL);
        sendToNobody();
        MPI.Finalize();
        break;
      case "returnedErrors":
        MPI.Errorhandler_set(MPI.ERRORS_ARE_FATAL);
        MPI.Errorhandler_set(MPI.ERRORS_RETURN);
        sendToNobody();
        MPI.Finalize();
        break;
      default:
        throw new IllegalArgumentException(scenario);
    }
  }

  private static void runSerially(String[] args) {
    try {
      MPI.Init(args);
    } catch (MPIException e) {
      System.out.println("serial, world " + MPI.COMM_WORLD + ": " + e.getMessage());
    }
  }

  private static String state() throws IOException {
    boolean initialized = MPI.Initialized();
    boolean mapped =
        Files.readAllLines(Paths.get("/proc/self/maps")).stream()
            .anyMatch(line -> line.matches(".* r-xp .*/[^/]*mpj[^/]*"));
    return "world "
        + (MPI.COMM_WORLD != null)
        + ", initialized "
        + initialized
        + ", library "
        + mapped;
  }

  private static int ranksPresent() {
    int[] total = new int[1];
    MPI.COMM_WORLD.Allreduce(new int[] {1}, 0, total, 0, 1, MPI.INT, MPI.SUM);
    return total[0];
  }

  private static void leaveRightAfterSending(int rank) throws InterruptedException {
    int[] array = new int[2_000_000];
    if (rank == 0) {
      Arrays.fill(array, 1);
      MPI.COMM_WORLD.Isend(array, 0, array.length, MPI.INT, 1, 0);
    } else {
      Thread.sleep(300);
      MPI.COMM_WORLD.Recv(array, 0, array.length, MPI.INT, 0, 0);
      System.out.println(Arrays.stream(array).sum());
    }
  }

  private static void finishAfter(Thread main) {
    try {
      main.join();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
    System.out.println("late " + ranksPresent());
    MPI.Finalize();
  }

  private static void sendToNobody() {
    try {
      MPI.COMM_WORLD.Send(new int[1], 0, 1, MPI.INT, 99, 0);
    } catch (MPIException e) {
      System.out.println("caught");
    }
  }
}
