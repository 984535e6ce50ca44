package mpi.tests.suite.extended;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import mpi.Cartcomm;
import mpi.MPI;
import mpi.Request;
import mpi.Status;
import mpi.tests.suite.Check;
import mpi.tests.suite.Checks;
import mpi.tests.suite.Expect;
import mpjbuf.Buffer;

/** Requests that threads share, and buffers that grow. */
public final class ApiEdges extends Checks {
  @Check
  public void cancelFreesAThreadThatWaits() {
    for (int round = 0; round < 40; round++) {
      Request request = world.Irecv(new int[1], 0, 1, MPI.INT, previous, 0);
      boolean any = round % 2 == 0;
      CompletableFuture<Status> waiter =
          inThread(() -> any ? Request.Waitany(new Request[] {request}) : request.Wait());
      pause(round);
      request.Cancel();
      Expect.that(waiter.join().Test_cancelled(), "the receive is cancelled");
    }
  }

  @Check
  public void oneOfTwoThreadsGetsARequestsStatus() {
    for (int round = 0; round < 40; round++) {
      int[] value = {-1};
      Request request = world.Irecv(value, 0, 1, MPI.INT, rank, 0);
      boolean any = round % 2 == 0;
      CompletableFuture<Status> first = inThread(request::Wait);
      CompletableFuture<Status> second =
          inThread(() -> any ? Request.Waitany(new Request[] {request}) : request.Wait());
      pause(round);
      sendInt(world, round, rank, 0);
      Expect.equal(1, first.join().numEls + second.join().numEls);
      Expect.equal(round, value[0]);
    }
  }

  @Check
  public void packedBuffersGrowAndKeepTheirTypes() {
    int length = 200_000;
    for (int sections = 1; sections <= 2; sections++) {
      Buffer out = new Buffer(8);
      int end = 0;
      for (int i = 0; i < sections; i++) {
        end = world.Pack(sequence(rank, length), 0, length, MPI.INT, out, end);
      }
      Buffer in = new Buffer(8);
      world.Sendrecv(out, 0, end, MPI.PACKED, next, 0, in, 0, 1, MPI.PACKED, previous, 0);
      Expect.refused(() -> world.Unpack(in, 0, new float[length], 0, length, MPI.FLOAT), "INT");
      int[] numbers = new int[length];
      world.Unpack(in, 0, numbers, 0, length, MPI.INT);
      Expect.equal(sequence(previous, length), numbers);

      world.Bcast(out, 0, 1, MPI.PACKED, last);
      world.Unpack(out, 0, numbers, 0, length, MPI.INT);
      Expect.equal(sequence(last, length), numbers);
    }
  }

  @Check
  public void listsArePaddedOrExplained() {
    List<String> linked = new LinkedList<>(Arrays.asList("a", "b"));
    List<String> empty = new ArrayList<>();
    for (List<String> list : Arrays.asList(linked, empty)) {
      world.Isend(new String[] {"x", "y"}, 0, 2, MPI.OBJECT, next, 0);
      world.Recv(list, 1, 9, MPI.OBJECT, previous, 0);
    }
    Expect.equal(Arrays.asList("a", "x", "y"), linked);
    Expect.equal(Arrays.asList(null, "x", "y"), empty);
    world.sendObject("x", next, 0);
    Expect.refused(
        () -> world.Recv(Collections.emptyList(), 0, 1, MPI.OBJECT, previous, 0), "ArrayList");
  }

  @Check
  public void gridsOfManyRanksAreEven() {
    int[] dims = new int[3];
    Cartcomm.Dims_create(4620, dims);
    Expect.equal(ints(22, 15, 14), dims);
    dims = new int[2];
    Cartcomm.Dims_create(Integer.MAX_VALUE, dims);
    Expect.equal(ints(Integer.MAX_VALUE, 1), dims);
  }

  private static CompletableFuture<Status> inThread(Supplier<Status> call) {
    return CompletableFuture.supplyAsync(call, task -> new Thread(task).start());
  }

  /** Later rounds let the other threads block first. */
  private static void pause(int round) {
    java.util.concurrent.locks.LockSupport.parkNanos(round * 100_000L);
  }
}
