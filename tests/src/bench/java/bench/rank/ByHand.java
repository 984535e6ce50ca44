package bench.rank;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import mpi.Intracomm;
import mpi.MPI;

/** A ping-pong of one object that the program serializes itself: the yardstick for java.io. */
final class ByHand implements Kernel {
  private final Intracomm comm;
  private final Object[] objects;
  private final byte[] received = new byte[4096];

  ByHand(Intracomm comm, Object[] objects) {
    this.comm = comm;
    this.objects = objects;
  }

  @Override
  public void run(int iterations) {
    int rank = comm.Rank();
    try {
      for (int turn = rank; turn < rank + iterations; turn++) {
        if (turn % 2 == 0) {
          ByteArrayOutputStream bytes = new ByteArrayOutputStream();
          try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(objects[0]);
          }
          comm.Send(bytes.toByteArray(), 0, bytes.size(), MPI.BYTE, rank ^ 1, 0);
        } else {
          comm.Recv(received, 0, received.length, MPI.BYTE, rank ^ 1, 0);
          objects[0] = new ObjectInputStream(new ByteArrayInputStream(received)).readObject();
        }
      }
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }
}
