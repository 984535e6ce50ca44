package mpi.tests.load;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;

/** What Linux says of this process's memory, in bytes. */
public final class Memory {
  private Memory() {}

  /** What is resident and belongs to this process alone. */
  public static long privateBytes() throws IOException {
    return read("status", "RssAnon:");
  }

  static long peakBytes() throws IOException {
    return read("status", "VmHWM:");
  }

  /** This process's share, so that the sum over all ranks counts each page once. */
  static long sharedBytes() throws IOException {
    return read("smaps_rollup", "Pss_Shmem:");
  }

  private static long read(String file, String field) throws IOException {
    return Files.readAllLines(Paths.get("/proc/self", file)).stream()
        .filter(line -> line.startsWith(field))
        .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
        .findAny()
        .getAsLong();
  }
}
