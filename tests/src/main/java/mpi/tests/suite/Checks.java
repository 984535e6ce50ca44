package mpi.tests.suite;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import mpi.Comm;
import mpi.Group;
import mpi.Intracomm;
import mpi.MPI;

/** A group of checks, with what most of them need. Each check gets a new instance. */
public abstract class Checks {
  protected final Intracomm world = MPI.COMM_WORLD;
  protected final int rank = world.Rank();
  protected final int size = world.Size();
  protected final int last = size - 1;
  protected final int next = (rank + 1) % size;
  protected final int previous = (rank + last) % size;

  protected static int[] ints(int... values) {
    return values;
  }

  /** The numbers from {@code first} on. */
  protected static int[] sequence(int first, int length) {
    return IntStream.range(first, first + length).toArray();
  }

  protected static int[] repeated(int value, int length) {
    return IntStream.range(0, length).map(i -> value).toArray();
  }

  protected static void sendInt(Comm comm, int value, int dest, int tag) {
    comm.Send(ints(value), 0, 1, MPI.INT, dest, tag);
  }

  protected static int receiveInt(Comm comm, int source, int tag) {
    int[] value = new int[1];
    comm.Recv(value, 0, 1, MPI.INT, source, tag);
    return value[0];
  }

  protected static int sum(Intracomm comm, int value) {
    int[] total = new int[1];
    comm.Allreduce(ints(value), 0, total, 0, 1, MPI.INT, MPI.SUM);
    return total[0];
  }

  /** The world ranks of the members in rank order, learnt by communicating. */
  protected int[] members(Intracomm comm) {
    int[] members = new int[comm.Size()];
    comm.Allgather(ints(rank), 0, 1, MPI.INT, members, 0, 1, MPI.INT);
    return members;
  }

  protected int[] members(Group group) {
    return Group.Translate_ranks(group, sequence(0, group.Size()), world.Group());
  }

  /** Repeats a call until it gives something. */
  protected static <T> T poll(Supplier<T> call) {
    T result;
    while ((result = call.get()) == null) {
      Thread.yield();
    }
    return result;
  }

  /** Runs the body on new threads, and throws as soon as one of them does. */
  protected static void inThreads(int count, IntConsumer body) {
    CompletableFuture<Void> outcome = new CompletableFuture<>();
    List<CompletableFuture<Void>> all = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int index = i;
      CompletableFuture<Void> one =
          CompletableFuture.runAsync(() -> body.accept(index), task -> new Thread(task).start());
      one.exceptionally(
          failure -> {
            outcome.completeExceptionally(failure);
            return null;
          });
      all.add(one);
    }
    CompletableFuture.allOf(all.toArray(new CompletableFuture<?>[0]))
        .thenRun(() -> outcome.complete(null));
    outcome.join();
  }
}
