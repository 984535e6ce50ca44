package examples;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Vector;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Status;

/** Three ways to get objects from rank 0 to rank 1. */
public class SendList {
  private static final int TAG = 0;

  public static void main(String[] args) throws IOException, ClassNotFoundException {
    MPI.Init(args);
    if (MPI.COMM_WORLD.Rank() == 0) {
      send(MPI.COMM_WORLD);
    } else if (MPI.COMM_WORLD.Rank() == 1) {
      receive(MPI.COMM_WORLD);
    }
    MPI.Finalize();
  }

  private static void send(Intracomm world) throws IOException {
    List<City> cities = new Vector<>();
    cities.add(new City("Oslo", 60));
    cities.add(new City("Cairo", 30));
    world.Send(cities, 0, cities.size(), MPI.OBJECT, 1, TAG);

    String[] words = {"north", "south"};
    world.Send(words, 0, words.length, MPI.OBJECT, 1, TAG);

    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(new City("Lahore", 32));
    }
    // Isend takes its copy at once, so the message arrives although nobody waits for the request.
    world.Isend(bytes.toByteArray(), 0, bytes.size(), MPI.BYTE, 1, TAG);
  }

  private static void receive(Intracomm world) throws IOException, ClassNotFoundException {
    // The count is the most to accept. The list grows to hold what comes.
    List<City> cities = new Vector<>();
    world.Recv(cities, 0, 100, MPI.OBJECT, 0, TAG);
    System.out.println("A list: " + cities);

    String[] words = new String[2];
    world.Recv(words, 0, words.length, MPI.OBJECT, 0, TAG);
    System.out.println("An array: " + Arrays.toString(words));

    byte[] bytes = new byte[10_000];
    Status status = world.Recv(bytes, 0, bytes.length, MPI.BYTE, MPI.ANY_SOURCE, TAG);
    int length = status.Get_count(MPI.BYTE);
    try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes, 0, length))) {
      System.out.println("Bytes from rank " + status.source + ": " + in.readObject());
    }
  }
}
