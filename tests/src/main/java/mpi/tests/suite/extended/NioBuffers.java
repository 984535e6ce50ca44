package mpi.tests.suite.extended;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import mpi.MPI;
import mpi.tests.suite.Check;
import mpi.tests.suite.Checks;
import mpi.tests.suite.Expect;
import mpi.tests.suite.Settings;
import mpi.tests.suite.model.Element;
import mpi.tests.suite.model.Kind;
import mpi.tests.suite.model.Sweep;

/** Buffers of {@code java.nio}, and lists of objects, wherever an array is taken. */
public final class NioBuffers extends Checks {
  @Check
  public void heapBuffersWorkInEveryCall() {
    sweep(Storage.HEAP);
  }

  @Check
  public void viewsOfHeapBytesWorkInEveryCall() {
    sweep(Storage.HEAP_VIEW);
  }

  @Check
  public void directBuffersWorkInEveryCall() {
    sweep(Storage.DIRECT);
  }

  @Check
  public void directBuffersInTheOtherByteOrderWorkInEveryCall() {
    sweep(Storage.DIRECT_SWAPPED);
  }

  @Check
  public void buffersAndArraysMatchEachOther() {
    for (ByteOrder order : new ByteOrder[] {ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN}) {
      IntBuffer direct = ByteBuffer.allocateDirect(12).order(order).asIntBuffer();
      world.Sendrecv(ints(1, rank), 0, 2, MPI.INT, next, 0, direct, 1, 2, MPI.INT, previous, 0);
      Expect.equal(ints(0, 1, previous), ints(direct.get(0), direct.get(1), direct.get(2)));
      int[] sums = new int[2];
      world.Allreduce(direct.asReadOnlyBuffer(), 0, sums, 0, 2, MPI.INT, MPI.SUM);
      Expect.equal(ints(0, size), sums);
    }
  }

  @Check
  public void overlappingViewsOfOneMemoryWork() {
    int length = 30_000;
    IntBuffer whole =
        ByteBuffer.allocateDirect(4 * length + 4).order(ByteOrder.nativeOrder()).asIntBuffer();
    whole.duplicate().put(sequence(rank, length));
    world.Allreduce(whole.duplicate(), 0, whole, 1, length, MPI.INT, MPI.MAX);
    int[] result = new int[length];
    whole.get();
    whole.get(result);
    Expect.equal(sequence(last, length), result);

    int[] array = sequence(rank, length + 1);
    world.Allreduce(IntBuffer.wrap(array), 0, array, 1, length, MPI.INT, MPI.MAX);
    System.arraycopy(array, 1, result, 0, length);
    Expect.equal(sequence(last, length), result);
  }

  @Check
  public void unfitBuffersAreExplained() {
    IntBuffer direct = ByteBuffer.allocateDirect(8).order(ByteOrder.nativeOrder()).asIntBuffer();
    Expect.refused(() -> world.Send(direct, 1, 2, MPI.INT, next, 0), "Send", "count");
    Expect.refused(
        () -> world.Send(DoubleBuffer.allocate(2), 0, 1, MPI.INT, next, 0),
        "DoubleBuffer",
        "MPI.INT");
    for (IntBuffer buffer : new IntBuffer[] {direct, IntBuffer.allocate(2)}) {
      Expect.refused(
          () -> world.Recv(buffer.asReadOnlyBuffer(), 0, 1, MPI.INT, previous, 0),
          "Recv",
          "read-only");
    }
  }

  private void sweep(Storage storage) {
    Sweep messages = new Sweep(storage.of(NonBlocking.BLOCKING), Kind.SEND, Kind.PROBE);
    Sweep blocking = new Sweep(storage.of(NonBlocking.BLOCKING), Kind.BCAST, Kind.EXSCAN);
    Sweep started = new Sweep(storage.of(NonBlocking.WAITED), Kind.BCAST, Kind.EXSCAN);
    messages.elements();
    blocking.elements();
    started.derivedTypes();
    int large = Settings.MAX_BYTES / Element.DOUBLE.bytes;
    messages.run(Kind.SEND, Element.DOUBLE, large);
    blocking.run(Kind.ALLREDUCE, Element.DOUBLE, large);
    started.run(Kind.ALLTOALL, Element.DOUBLE, large);
  }
}
