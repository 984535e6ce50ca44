package mpi.tests.suite.extended;

import java.lang.reflect.Array;
import java.nio.IntBuffer;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import mpi.Status;
import mpi.tests.suite.Check;
import mpi.tests.suite.Checks;
import mpi.tests.suite.Expect;
import mpi.tests.suite.model.Element;

/** The members of mpiJava that MPJ Express lacks. */
public final class MpiJavaExtras extends Checks {
  @Check
  public void packAndUnpackEveryElementTypeOnBytes() {
    byte[] packed = new byte[5_000];
    int position = 3;
    for (Element element : Element.values()) {
      int end = world.Pack(element.data(rank, 7), 0, 7, element.datatype, packed, position);
      if (element != Element.OBJECT) {
        Expect.that(end - position <= world.Pack_size(7, element.datatype), "Pack_size is enough");
      }
      position = end;
    }
    byte[] received = new byte[packed.length];
    Status status =
        world.Sendrecv(
            packed,
            3,
            position - 3,
            MPI.PACKED,
            next,
            0,
            received,
            0,
            received.length,
            MPI.PACKED,
            previous,
            0);
    position = 0;
    for (Element element : Element.values()) {
      Object array = element.newArray(7);
      position =
          world.Unpack(received, position, array, 0, Array.getLength(array), element.datatype);
      Expect.equal(element.data(previous, 7), array, element);
    }
    Expect.equal(position, status.Get_count(MPI.PACKED));
  }

  @Check
  public void packedDerivedTypesCanBeBroadcast() {
    Datatype column = Datatype.Vector(3, 1, 3, MPI.INT);
    byte[] packed = new byte[world.Pack_size(1, column)];
    if (rank == 0) {
      world.Pack(IntBuffer.wrap(sequence(0, 9)), 1, 1, column, packed, 0);
    }
    world.Bcast(packed, 0, packed.length, MPI.PACKED, 0);
    int[] plain = new int[4];
    int[] matrix = new int[9];
    world.Unpack(packed, 0, plain, 1, 3, MPI.INT);
    world.Unpack(packed, 0, matrix, 2, 1, column);
    Expect.equal(ints(0, 1, 4, 7), plain);
    Expect.equal(ints(0, 0, 1, 0, 0, 4, 0, 0, 7), matrix);
  }

  @Check
  public void packAndUnpackStayInsideTheBytes() {
    Expect.refused(() -> world.Pack(new int[9], 0, 9, MPI.INT, new byte[35], 0), "Pack");
    Expect.refused(
        () -> world.Pack(new int[1], 0, 1, MPI.INT, new byte[99], -1), "Pack", "position");
    Expect.refused(() -> world.Pack(new int[1], 0, 1, MPI.INT, (byte[]) null, 0), "Pack", "null");
    Expect.refused(
        () -> world.Pack(new String[] {"text"}, 0, 1, MPI.OBJECT, new byte[2], 0), "Pack");
    Expect.refused(() -> world.Unpack(new byte[35], 0, new int[9], 0, 9, MPI.INT), "Unpack");
    Expect.refused(() -> world.Unpack(new byte[99], 100, new int[1], 0, 1, MPI.INT), "Unpack");
    Expect.refused(() -> world.Unpack(new byte[99], 0, new int[1], 0, 2, MPI.INT), "Unpack");
    Expect.refused(() -> world.Unpack(new byte[99], 0, new String[1], 0, 1, MPI.OBJECT), "Unpack");
  }

  @Check
  public void bufferAttachTakesBytes() {
    MPI.Buffer_attach(new byte[4 + MPI.BSEND_OVERHEAD]);
    world.Bsend(ints(rank), 0, 1, MPI.INT, next, 0);
    Expect.equal(previous, receiveInt(world, previous, 0));
    MPI.Buffer_detach();
  }

  @Check
  public void requestFreeLetsTheSendGoOn() {
    Request request = world.Issend(ints(rank), 0, 1, MPI.INT, next, 0);
    request.Free();
    Expect.that(request.Is_null(), "a freed request is null");
    Expect.equal(previous, receiveInt(world, previous, 0));
  }

  @Check
  public void commIsNullOnceFreed() {
    Intracomm copy = (Intracomm) world.clone();
    Expect.that(!copy.Is_null(), "a new communicator is not null");
    copy.Free();
    Expect.that(copy.Is_null(), "a freed communicator is null");
    Expect.refused(copy::Barrier, "Barrier", "free");
  }

  @Check
  public void creatIsCreate() {
    int[] reversed = IntStream.range(0, size).map(r -> last - r).toArray();
    Expect.equal(reversed, members(world.Creat(world.Group().Incl(reversed))));
  }

  @Check
  public void errorHandlersBelongToACommunicatorAndAreInherited() {
    Intracomm copy = (Intracomm) world.clone();
    copy.Errhandler_set(MPI.ERRORS_ARE_FATAL);
    Expect.that(copy.Errorhandler_get() == MPI.ERRORS_ARE_FATAL, "the handler is set");
    Expect.that(copy.Split(0, 0).Errorhandler_get() == MPI.ERRORS_ARE_FATAL, "it is inherited");
    Expect.that(world.Errorhandler_get() == MPI.ERRORS_RETURN, "the world keeps its own");
    Expect.refused(() -> sendInt(world, 0, size, 0), "Send");
  }
}
