package mpi.tests.cluster;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import mpi.MPI;

/**
 * Exchanges data between all ranks, and prints where each runs and what it was given. With {@code
 * -Dread} it adds that file's text, with {@code -Dwrite} the last rank writes to that file, and
 * with {@code -Dpause} the job waits for its input to end before any two ranks have talked.
 */
public final class Whereabouts {
  private static final int BLOCK = 100_000;

  private Whereabouts() {}

  public static void main(String[] args) throws IOException {
    String[] own = MPI.Init(args);
    int rank = MPI.COMM_WORLD.Rank();
    PrintStream out = new PrintStream(new FileOutputStream(FileDescriptor.out), true, "UTF-8");
    if (System.getProperty("pause") != null) {
      pause(rank, out);
    }
    exchange(rank, MPI.COMM_WORLD.Size());

    String line = rank + " " + MPI.Get_processor_name() + " " + Arrays.toString(own);
    String read = System.getProperty("read");
    if (read != null) {
      line += " " + new String(Files.readAllBytes(Paths.get(read)), StandardCharsets.UTF_8);
    }
    String write = System.getProperty("write");
    if (write != null && rank == MPI.COMM_WORLD.Size() - 1) {
      Files.write(Paths.get(write), line.getBytes(StandardCharsets.UTF_8));
    }
    out.println(line);
    MPI.Finalize();
  }

  private static void pause(int rank, PrintStream out) throws IOException {
    out.println("paused " + rank);
    while (System.in.read() >= 0) {
      Thread.yield();
    }
    if (rank > 0) {
      MPI.COMM_WORLD.Recv(new int[1], 0, 1, MPI.INT, rank - 1, 0);
    }
    if (rank + 1 < MPI.COMM_WORLD.Size()) {
      MPI.COMM_WORLD.Send(new int[1], 0, 1, MPI.INT, rank + 1, 0);
    }
  }

  private static void exchange(int rank, int size) {
    int[] mine = new int[BLOCK * size];
    int[] theirs = new int[BLOCK * size];
    for (int at = 0; at < mine.length; at++) {
      mine[at] = at + rank;
    }
    MPI.COMM_WORLD.Alltoall(mine, 0, BLOCK, MPI.INT, theirs, 0, BLOCK, MPI.INT);
    for (int at = 0; at < theirs.length; at++) {
      if (theirs[at] != rank * BLOCK + at % BLOCK + at / BLOCK) {
        throw new AssertionError("element " + at + " is " + theirs[at]);
      }
    }
  }
}
