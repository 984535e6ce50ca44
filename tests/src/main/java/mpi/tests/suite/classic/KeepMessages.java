package mpi.tests.suite.classic;

import java.nio.ByteBuffer;
import java.util.Arrays;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Status;
import mpi.tests.suite.Check;
import mpi.tests.suite.Checks;
import mpi.tests.suite.Expect;

/** Habits of MPJ Express in messages that programs rely on. A name starts with its topic. */
public final class KeepMessages extends Checks {
  @Check
  public void constantsHaveTheSameValues() {
    Expect.equal(
        ints(-1, -2, -2, -3), ints(MPI.UNDEFINED, MPI.ANY_SOURCE, MPI.ANY_TAG, MPI.PROC_NULL));
    Expect.equal(
        ints(1, 2, 3, 4),
        ints(MPI.THREAD_SINGLE, MPI.THREAD_FUNNELED, MPI.THREAD_SERIALIZED, MPI.THREAD_MULTIPLE));
    Expect.equal(ints(0, 1, 2, 3), ints(MPI.IDENT, MPI.SIMILAR, MPI.UNEQUAL, MPI.CONGRUENT));
    Expect.equal(ints(1, 2, 0), ints(MPI.GRAPH, MPI.CART, MPI.HOST));
    Expect.equal(Runtime.getRuntime().availableProcessors(), MPI.NUM_OF_PROCESSORS);
  }

  @Check
  public void constantsHostServesAsTheRoot() {
    int[] value = {rank + 5};
    world.Bcast(value, 0, 1, MPI.INT, MPI.HOST);
    Expect.equal(5, value[0]);
  }

  @Check
  public void mpiExceptionIsUnchecked() {
    Expect.that(RuntimeException.class.isAssignableFrom(MPIException.class), "unchecked");
    Throwable cause = new IllegalStateException();
    Expect.equal(cause, new MPIException(cause).getCause());
    Expect.equal("why", new MPIException("why").getMessage());
  }

  @Check
  public void isendCopiesAtTheCallAndItsRequestMayBeDropped() {
    for (int length : ints(1, 5_000, 300_000)) {
      int[] array = sequence(rank, length);
      world.Isend(array, 0, length, MPI.INT, next, 0);
      Arrays.fill(array, -1);
      System.gc();
      world.Recv(array, 0, length, MPI.INT, previous, 0);
      Expect.equal(sequence(previous, length), array);
    }
  }

  @Check
  public void isendCopiesObjectsAtTheCall() {
    int[][] rows = {{rank}};
    world.Isend(rows, 0, 1, MPI.OBJECT, next, 0);
    rows[0][0] = -1;
    world.Barrier();
    world.Recv(rows, 0, 1, MPI.OBJECT, previous, 0);
    Expect.equal(previous, rows[0][0]);
  }

  @Check
  public void isendToOneselfWorks() {
    world.Isend(sequence(3, 100_000), 0, 100_000, MPI.INT, rank, 0);
    int[] array = new int[100_000];
    Expect.equal(rank, world.Recv(array, 0, array.length, MPI.INT, rank, 0).source);
    Expect.equal(sequence(3, 100_000), array);
  }

  @Check
  public void irecvFillsTheArrayInWaitOrTest() {
    int[] values = new int[2];
    Request waited = world.Irecv(values, 0, 1, MPI.INT, previous, 0);
    Request tested = world.Irecv(values, 1, 1, MPI.INT, previous, 1);
    for (int tag = 0; tag < 3; tag++) {
      world.Isend(ints(tag + 7), 0, 1, MPI.INT, next, tag);
    }
    receiveInt(world, previous, 2);
    Expect.equal(ints(0, 0), values);
    waited.Wait();
    Expect.equal(ints(7, 0), values);
    poll(tested::Test);
    Expect.equal(ints(7, 8), values);
  }

  @Check
  public void requestsTestAndIprobeGiveNullWhilePending() {
    Request request = world.Irecv(new int[1], 0, 1, MPI.INT, previous, 0);
    Expect.equal(null, request.Test());
    Expect.equal(null, world.Iprobe(MPI.ANY_SOURCE, 0));
    Expect.that(!request.Is_null(), "a pending request is not null");
    world.Barrier();
    sendInt(world, 1, next, 0);
    Expect.equal(previous, request.Wait().source);
  }

  @Check
  public void requestsOnceFinishedGiveAnEmptyStatus() {
    Request request = world.Irecv(new int[1], 0, 1, MPI.INT, previous, 0);
    sendInt(world, 1, next, 0);
    request.Wait();
    Expect.that(request.Is_null() && MPI.REQUEST_NULL.Is_null(), "finished requests are null");
    for (Status empty : new Status[] {request.Wait(), request.Test(), MPI.EMPTY_STATUS}) {
      Expect.equal(
          ints(MPI.ANY_SOURCE, MPI.ANY_TAG, 0), ints(empty.source, empty.tag, empty.count));
    }
  }

  @Check
  public void requestsThatAreNullInArraysAreSkipped() {
    int[] value = new int[1];
    Request[] requests = {null, world.Irecv(value, 0, 1, MPI.INT, previous, 3), null};
    sendInt(world, 9, next, 3);
    Expect.equal(3, Request.Waitall(requests)[1].tag);
    Expect.equal(9, value[0]);
  }

  @Check
  public void requestsFinalizeAndFreeMayBeCalled() {
    world.Isend(ints(4), 0, 1, MPI.INT, next, 0).finalize();
    int[] value = new int[1];
    Request request = world.Irecv(value, 0, 1, MPI.INT, previous, 0);
    request.Wait().free();
    request.finalize();
    Expect.equal(4, value[0]);
  }

  @Check
  public void statusHasItsFields() {
    world.Isend(new int[6], 0, 6, MPI.INT, next, 3);
    Request[] requests = {MPI.REQUEST_NULL, world.Irecv(new int[9], 0, 9, MPI.INT, previous, 3)};
    Status status = Request.Waitany(requests);
    Expect.equal(
        ints(previous, 3, 1, 6), ints(status.source, status.tag, status.index, status.numEls));
    world.Isend(new int[6], 0, 6, MPI.INT, next, 3);
    status = world.Recv(new int[8], 0, 4, MPI.INT2, previous, 3);
    Expect.equal(ints(3, 6), ints(status.count, status.numEls));
    Expect.equal(ints(3, 6), ints(status.Get_count(MPI.INT2), status.Get_elements(MPI.INT2)));
  }

  @Check
  public void statusCountsObjectsAfterProbeToo() {
    world.Isend(new String[] {"a", null, "ccc"}, 0, 3, MPI.OBJECT, next, 0);
    Expect.equal(3, world.Probe(previous, 0).Get_count(MPI.OBJECT));
    Expect.equal(3, world.Recv(new String[5], 0, 5, MPI.OBJECT, previous, 0).Get_count(MPI.OBJECT));
  }

  @Check
  public void tagsMayBeNegativeEvenAnyTag() {
    for (int tag : ints(-1, -77, MPI.ANY_TAG, Integer.MIN_VALUE, Integer.MAX_VALUE)) {
      world.Isend(ints(tag), 0, 1, MPI.INT, next, tag);
      int[] value = new int[1];
      Expect.equal(tag, world.Recv(value, 0, 1, MPI.INT, previous, tag).tag);
      Expect.equal(tag, value[0]);
    }
  }

  @Check
  public void countsOfAReceiveMayPassTheArraysEnd() {
    int[] array = new int[3];
    String[] words = new String[2];
    world.Isend(ints(1, 2), 0, 2, MPI.INT, next, 0);
    world.Isend(ints(3), 0, 1, MPI.INT, next, 0);
    world.Isend(new String[] {"a"}, 0, 1, MPI.OBJECT, next, 0);
    world.Recv(array, 1, 1000, MPI.INT, previous, 0);
    world.Irecv(array, 0, 1000, MPI.INT, previous, 0).Wait();
    world.Recv(words, 1, 1000, MPI.OBJECT, previous, 0);
    Expect.equal(ints(3, 1, 2), array);
    Expect.equal(new String[] {null, "a"}, words);
  }

  @Check
  public void countsOfBcastMayBeLargerOffTheRoot() {
    for (int length : ints(2, 50_000)) {
      int[] array = rank == 0 ? sequence(1, length) : new int[2 * length];
      world.Bcast(array, 0, array.length, MPI.INT, 0);
      Expect.equal(Arrays.copyOf(sequence(1, length), array.length), array);
    }
    String[] words = rank == 0 ? new String[] {"a"} : new String[3];
    world.Bcast(words, 0, words.length, MPI.OBJECT, 0);
    Expect.equal(Arrays.copyOf(new String[] {"a"}, words.length), words);
  }

  @Check
  public void overlapInSendrecv() {
    for (int length : ints(3, 200_000)) {
      int[] array = sequence(rank, length);
      world.Sendrecv(array, 0, length, MPI.INT, next, 0, array, 0, length, MPI.INT, previous, 0);
      Expect.equal(sequence(previous, length), array);
    }
  }

  @Check
  public void overlapInReductions() {
    for (int length : ints(3, 70_000)) {
      int[] array = sequence(rank, length);
      world.Allreduce(array, 0, array, 0, length, MPI.INT, MPI.MAX);
      Expect.equal(sequence(last, length), array);
      array = repeated(2, length);
      world.Reduce(array, 0, array, 0, length, MPI.INT, MPI.SUM, 0);
      if (rank == 0) {
        Expect.equal(repeated(2 * size, length), array);
      }
    }
  }

  @Check
  public void overlapInScatterAndGather() {
    for (int length : ints(2, 20_000)) {
      int[] array = rank == 0 ? sequence(0, length * size) : new int[length * size];
      world.Scatter(array, 0, length, MPI.INT, array, 0, length, MPI.INT, 0);
      Expect.equal(sequence(rank * length, length), Arrays.copyOf(array, length));
      Arrays.fill(array, length, array.length, -1);
      world.Gather(array, 0, length, MPI.INT, array, 0, length, MPI.INT, 0);
      if (rank == 0) {
        Expect.equal(sequence(0, length * size), array);
      }
    }
  }

  @Check
  public void modesRsendActsAsSend() {
    Request early = world.Irsend(ints(rank), 0, 1, MPI.INT, next, 0);
    world.Barrier();
    Expect.equal(previous, receiveInt(world, previous, 0));
    early.Wait();
  }

  @Check
  public void modesBufferMayBeSizedWithoutTheOverhead() {
    MPI.Buffer_attach(ByteBuffer.allocate(400));
    int[] array = new int[100];
    Request request = world.Irecv(array, 0, 100, MPI.INT, previous, 0);
    world.Bsend(sequence(rank, 100), 0, 100, MPI.INT, next, 0);
    request.Wait();
    MPI.Buffer_detach();
    Expect.equal(sequence(previous, 100), array);
  }
}
