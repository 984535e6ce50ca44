package mpi.tests.suite.classic;

import java.util.Arrays;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import mpi.tests.suite.Check;
import mpi.tests.suite.Checks;
import mpi.tests.suite.Expect;
import mpi.tests.suite.model.Element;

/** Matching, order, progress and the completion of requests. */
public final class Messages extends Checks {
  @Check
  public void messagesOfMixedSizesKeepTheirOrder() {
    int[] lengths = {70_000, 1, 0, 3_000, 2, 40_000, 9_000, 4};
    for (int i = 0; i < 40; i++) {
      int length = lengths[i % lengths.length];
      world.Isend(Element.INT.data(i, length), 0, length, MPI.INT, next, i);
    }
    int[] room = new int[70_000];
    for (int i = 0; i < 40; i++) {
      Status status = world.Recv(room, 0, room.length, MPI.INT, previous, MPI.ANY_TAG);
      Expect.equal(i, status.tag);
      Expect.equal(
          Element.INT.data(i, lengths[i % lengths.length]),
          Arrays.copyOf(room, status.Get_count(MPI.INT)));
    }
  }

  @Check
  public void tagsAreReceivedInAnyOrder() {
    for (int tag = 0; tag < 2000; tag++) {
      sendInt(world, tag + rank, next, tag);
    }
    for (int tag = 1999; tag >= 0; tag--) {
      Expect.equal(tag + previous, receiveInt(world, previous, tag));
    }
  }

  @Check
  public void wildcardsKeepEachSendersOrder() {
    for (int i = 0; i < 50; i++) {
      sendInt(world, i, 0, rank + 10);
    }
    int[] seen = new int[size];
    int[] value = new int[1];
    for (int i = 0; rank == 0 && i < 50 * size; i++) {
      Status status = world.Recv(value, 0, 1, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
      Expect.equal(status.source + 10, status.tag);
      Expect.equal(seen[status.source]++, value[0]);
    }
  }

  @Check
  public void receivesMatchInTheOrderTheyWerePosted() {
    int[] values = new int[4];
    Request[] requests = {
      world.Irecv(values, 0, 1, MPI.INT, MPI.ANY_SOURCE, 5),
      world.Irecv(values, 1, 1, MPI.INT, previous, 5),
      world.Irecv(values, 2, 1, MPI.INT, previous, MPI.ANY_TAG)
    };
    world.Barrier();
    for (int i = 1; i <= 4; i++) {
      sendInt(world, i, next, 5);
    }
    world.Recv(values, 3, 1, MPI.INT, previous, 5);
    for (int i = 2; i >= 0; i--) {
      requests[i].Wait();
    }
    Expect.equal(ints(1, 2, 3, 4), values);
  }

  @Check
  public void wildcardsSeeNeitherCollectivesNorOtherCommunicators() {
    Intracomm other = (Intracomm) world.clone();
    int[] value = new int[1];
    Request any = world.Irecv(value, 0, 1, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
    sendInt(other, 1, next, 0);
    Expect.equal(size, sum(world, 1));
    Expect.equal(1, receiveInt(other, previous, 0));
    Expect.equal(null, any.Test());
    world.Barrier();
    sendInt(world, 2, next, 0);
    any.Wait();
    Expect.equal(2, value[0]);
    other.Free();
  }

  @Check
  public void probingLeavesTheMessage() {
    world.Send(new double[7], 0, 7, MPI.DOUBLE, next, 4);
    Status polled = poll(() -> world.Iprobe(MPI.ANY_SOURCE, MPI.ANY_TAG));
    for (Status status : new Status[] {polled, world.Probe(previous, 4)}) {
      Expect.equal(
          ints(previous, 4, 7), ints(status.source, status.tag, status.Get_count(MPI.DOUBLE)));
    }
    world.Recv(new double[7], 0, 7, MPI.DOUBLE, previous, 4);
    Expect.equal(null, world.Iprobe(previous, 4));
  }

  @Check
  public void issendCompletesOnlyOnceReceived() {
    Request request = world.Issend(ints(rank), 0, 1, MPI.INT, next, 0);
    world.Probe(previous, 0);
    world.Barrier();
    Expect.equal(null, request.Test());
    world.Barrier();
    Expect.equal(previous, receiveInt(world, previous, 0));
    request.Wait();
  }

  @Check(minRanks = 2)
  public void ssendReturnsOnlyOnceReceived() throws InterruptedException {
    if (rank == 0) {
      world.Ssend(ints(7), 0, 1, MPI.INT, 1, 0);
      sendInt(world, 8, 1, 1);
    } else if (rank == 1) {
      world.Probe(0, 0);
      Thread.sleep(30);
      Expect.equal(null, world.Iprobe(0, 1));
      Expect.equal(ints(7, 8), ints(receiveInt(world, 0, 0), receiveInt(world, 0, 1)));
    }
  }

  @Check(minRanks = 2)
  public void barrierWaitsForTheLastRank() throws InterruptedException {
    if (rank == last) {
      Thread.sleep(30);
      Expect.equal(null, world.Iprobe(MPI.ANY_SOURCE, 0));
    }
    world.Barrier();
    sendInt(world, rank, last, 0);
    for (int source = 0; rank == last && source < size; source++) {
      Expect.equal(source, receiveInt(world, source, 0));
    }
  }

  @Check
  public void waitanyAndTestanyGiveTheIndex() {
    int[] values = new int[3];
    Request[] requests = receiveEachTag(values);
    Expect.equal(null, Request.Testany(requests));
    release(2);
    Status status = Request.Waitany(requests);
    Expect.equal(ints(2, 2, previous), ints(status.index, status.tag, status.source));
    release(0);
    Expect.equal(0, poll(() -> Request.Testany(requests)).index);
    release(1);
    Expect.equal(1, Request.Waitany(requests).index);
    Expect.equal(ints(10, 11, 12), values);
  }

  @Check
  public void waitsomeAndTestsomeGiveWhatHasFinished() {
    int[] values = new int[3];
    Request[] requests = receiveEachTag(values);
    Expect.equal(ints(), indices(Request.Testsome(requests)));
    release(1);
    Expect.equal(ints(1), indices(Request.Waitsome(requests)));
    release(2);
    release(0);
    // The marker follows both messages, so they have arrived once it has.
    release(3);
    receiveInt(world, previous, 3);
    Expect.equal(ints(0, 2), indices(Request.Testsome(requests)));
    Expect.equal(ints(10, 11, 12), values);
  }

  @Check
  public void testallFinishesAllOrNothing() {
    int[] values = new int[3];
    Request[] requests = receiveEachTag(values);
    release(0);
    release(2);
    Expect.equal(null, Request.Testall(requests));
    Expect.that(!requests[0].Is_null(), "the request is still active");
    release(1);
    Status[] statuses = poll(() -> Request.Testall(requests));
    Expect.equal(ints(0, 1, 2), Arrays.stream(statuses).mapToInt(s -> s.tag).toArray());
    Expect.equal(ints(10, 11, 12), values);
  }

  @Check
  public void persistentRequestsReadTheArrayAtEachStart() {
    int[] out = new int[2];
    String[] in = new String[1];
    String[] word = new String[1];
    int[] got = new int[2];
    Prequest[] requests = {
      world.Recv_init(got, 1, 1, MPI.INT, previous, 0),
      world.Recv_init(in, 0, 1, MPI.OBJECT, previous, 1),
      world.Send_init(out, 1, 1, MPI.INT, next, 0),
      world.Ssend_init(word, 0, 1, MPI.OBJECT, next, 1)
    };
    for (int round = 1; round <= 20; round++) {
      out[1] = round * rank;
      word[0] = "round " + round;
      for (Prequest request : requests) {
        request.Start();
      }
      Request.Waitall(requests);
      Expect.equal(ints(0, round * previous), got);
      Expect.equal("round " + round, in[0]);
    }
    Expect.equal(MPI.ANY_TAG, requests[0].Wait().tag);
  }

  @Check
  public void specialValuesKeepTheirBits() {
    long[] bits = {0x7ff8_0000_0000_0abcL, Long.MIN_VALUE, 1, 0xfff0_0000_0000_0000L};
    double[] values = Arrays.stream(bits).mapToDouble(Double::longBitsToDouble).toArray();
    world.Sendrecv_replace(values, 0, values.length, MPI.DOUBLE, next, 0, previous, 0);
    Expect.equal(bits, Arrays.stream(values).mapToLong(Double::doubleToRawLongBits).toArray());
  }

  private Request[] receiveEachTag(int[] values) {
    Request[] requests = new Request[values.length];
    Arrays.setAll(requests, tag -> world.Irecv(values, tag, 1, MPI.INT, previous, tag));
    return requests;
  }

  /** Sends one tag, once all ranks have seen what there was before. */
  private void release(int tag) {
    world.Barrier();
    sendInt(world, 10 + tag, next, tag);
  }

  private static int[] indices(Status[] statuses) {
    return Arrays.stream(statuses).mapToInt(status -> status.index).sorted().toArray();
  }
}
