package mpi.tests.launch;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Arrays;
import mpi.MPI;

/** Prints what the launcher gave each rank, and the properties that {@code -Dshow} lists. */
public final class Echo {
  private Echo() {}

  public static void main(String[] args) throws IOException {
    String[] own = MPI.Init(args);
    PrintStream out = new PrintStream(new FileOutputStream(FileDescriptor.out), true, "UTF-8");
    StringBuilder line = new StringBuilder();
    line.append(MPI.COMM_WORLD.Rank()).append('/').append(MPI.COMM_WORLD.Size());
    line.append(' ').append(Arrays.toString(args)).append(' ').append(Arrays.toString(own));
    for (String name : System.getProperty("show", "").split(",")) {
      if (!name.isEmpty()) {
        line.append(' ').append(System.getProperty(name));
      }
    }
    out.println(line);
    MPI.Finalize();
  }
}
