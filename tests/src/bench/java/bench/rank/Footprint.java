package bench.rank;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import mpi.MPI;

/** Prints its resident memory: after {@code Init} under a launcher, else as an empty JVM. */
public final class Footprint {
  private Footprint() {}

  /** Takes only the arguments that a launcher adds. */
  public static void main(String[] args) throws IOException {
    boolean launched = args.length > 0;
    if (launched) {
      MPI.Init(args);
    }
    for (String line : Files.readAllLines(Paths.get("/proc/self/status"))) {
      if (line.startsWith("VmRSS:")) {
        System.out.println(line);
      }
    }
    if (launched) {
      MPI.Finalize();
    }
  }
}
