package bench.rank;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Scanner;
import mpi.MPI;

/**
 * Obeys the driver, one line at a time, over a loopback socket. Between orders every rank sleeps in
 * a read, so the jobs of several libraries can stay warm and take turns on the same cores.
 *
 * <ul>
 *   <li>{@code cell OPERATION SIZE TYPE REDUCTION VARIANT} makes the buffers of a cell.
 *   <li>{@code time ITERATIONS BATCHES} answers with each batch's nanoseconds.
 *   <li>{@code digest} answers with a checksum of what this rank has received.
 * </ul>
 */
public final class Rank {
  private static final int BSEND_BYTES = 8 << 20;

  private Workload workload;

  private Rank() {}

  /** Takes the driver's port. */
  public static void main(String[] args) throws IOException {
    int port = Integer.parseInt(MPI.Init(args)[0]);
    MPI.Buffer_attach(ByteBuffer.allocate(BSEND_BYTES));
    try (Socket driver = new Socket(InetAddress.getByName("127.0.0.1"), port)) {
      driver.setTcpNoDelay(true);
      BufferedReader in =
          new BufferedReader(
              new InputStreamReader(driver.getInputStream(), StandardCharsets.UTF_8));
      Writer out = new OutputStreamWriter(driver.getOutputStream(), StandardCharsets.UTF_8);
      Rank rank = new Rank();
      for (String order = in.readLine(); order != null; order = in.readLine()) {
        out.write(rank.answer(new Scanner(order)) + "\n");
        out.flush();
      }
    }
    MPI.Finalize();
  }

  private String answer(Scanner order) {
    try {
      switch (order.next()) {
        case "cell":
          if (workload != null) {
            workload.free();
          }
          workload = new Workload(new Spec(order));
          return "ok";
        case "time":
          return "ok" + time(order.nextInt(), order.nextInt());
        case "digest":
          return "ok " + workload.digest();
        default:
          return "unknown order";
      }
    } catch (RuntimeException | LinkageError e) {
      return e.toString().replace('\n', ' ');
    }
  }

  private String time(int iterations, int batches) {
    long[] stamps = new long[batches + 1];
    MPI.COMM_WORLD.Barrier();
    stamps[0] = System.nanoTime();
    for (int batch = 1; batch <= batches; batch++) {
      workload.run(iterations);
      // A send that was only buffered is not done yet.
      MPI.COMM_WORLD.Barrier();
      stamps[batch] = System.nanoTime();
    }
    StringBuilder times = new StringBuilder();
    for (int batch = 1; batch <= batches; batch++) {
      times.append(' ').append(stamps[batch] - stamps[batch - 1]);
    }
    return times.toString();
  }
}
