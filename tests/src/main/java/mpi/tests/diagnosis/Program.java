package mpi.tests.diagnosis;

import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import mpi.Intracomm;
import mpi.MPI;

/** Runs one method of a subclass, with or without its mistake: {@code CLASS METHOD faulty|twin}. */
public abstract class Program {
  /** Longer than it takes to find a deadlock. */
  static final long PAUSE_MILLIS = 3500;

  final Intracomm world = MPI.COMM_WORLD;
  final int rank = world.Rank();
  final int size = world.Size();
  final int other = 1 - rank;
  final int[] one = new int[1];
  boolean faulty;
  boolean finalizes = true;

  /** Something that a thread does. */
  interface Work {
    void run() throws Exception;
  }

  public static void main(String[] args) throws Throwable {
    String[] words = MPI.Init(args);
    Class<?> type = Class.forName(Program.class.getPackage().getName() + "." + words[0]);
    Program program = (Program) type.getDeclaredConstructor().newInstance();
    program.faulty = Arrays.asList(words).contains("faulty");
    try {
      type.getDeclaredMethod(words[1]).invoke(program);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
    if (program.finalizes) {
      MPI.Finalize();
    }
    System.out.println("done");
  }

  final void send(int dest, int tag) {
    world.Send(one, 0, 1, MPI.INT, dest, tag);
  }

  final void receive(int source, int tag) {
    world.Recv(new int[1], 0, 1, MPI.INT, source, tag);
  }

  /** Ranks 0 and 1 exchange a message, and if faulty both receive first. */
  final void exchange() {
    if (!faulty) {
      send(other, 0);
    }
    receive(other, 0);
  }

  static void pause() throws InterruptedException {
    Thread.sleep(PAUSE_MILLIS);
  }

  static Runnable unchecked(Work work) {
    return () -> {
      try {
        work.run();
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    };
  }

  static Thread start(String name, boolean isDaemon, Work work) {
    Thread thread = new Thread(unchecked(work), name);
    thread.setDaemon(isDaemon);
    thread.start();
    return thread;
  }
}
