package mpi.tests.objects;

import mpi.MPI;
import mpi.MPIException;

/** Two ranks, of which rank 0 sends objects to rank 1. */
final class Pair {
  private static final int TAG = 4;

  private Pair() {}

  static boolean isSender() {
    return MPI.COMM_WORLD.Rank() == 0;
  }

  static void check(boolean condition, String claim) {
    if (!condition) {
      throw new AssertionError(claim);
    }
  }

  static void send(Object... values) {
    MPI.COMM_WORLD.Send(values, 0, values.length, MPI.OBJECT, 1, TAG);
  }

  static Object[] receive(Object[] into) {
    MPI.COMM_WORLD.Recv(into, 0, into.length, MPI.OBJECT, 0, TAG);
    return into;
  }

  static Object receive() {
    return receive(new Object[1])[0];
  }

  /** Both ranks call this. The send must fail with all these texts, and send nothing. */
  static void refusedBySender(Object[] values, String... texts) {
    if (isSender()) {
      fails(() -> send(values), texts);
    }
    checkStillUsable();
  }

  /** Both ranks call this. The receive must fail with all these texts, and store nothing. */
  static void refusedByReceiver(Object[] values, Object[] into, String... texts) {
    if (isSender()) {
      send(values);
    } else {
      fails(() -> receive(into), texts);
      for (Object slot : into) {
        check(slot == null, "nothing is stored");
      }
    }
    checkStillUsable();
  }

  private static void fails(Runnable call, String... texts) {
    try {
      call.run();
    } catch (MPIException e) {
      for (String text : texts) {
        check(e.getMessage().contains(text), "no \"" + text + "\" in: " + e.getMessage());
      }
      return;
    }
    throw new AssertionError("no failure with \"" + texts[0] + "\"");
  }

  private static void checkStillUsable() {
    if (isSender()) {
      send("the next message");
    } else {
      check("the next message".equals(receive()), "the next message arrives");
    }
  }

  static void finish() {
    System.out.println("rank " + MPI.COMM_WORLD.Rank() + " is done");
    MPI.Finalize();
  }
}
