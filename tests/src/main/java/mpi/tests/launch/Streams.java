package mpi.tests.launch;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Arrays;
import mpi.MPI;

/** Uses the standard streams in the way that its argument names. */
public final class Streams {
  public static final int LINES = 2000;
  public static final int LONG_LINE = 300_000;

  private Streams() {}

  public static void main(String[] args) throws IOException {
    String way = MPI.Init(args)[0];
    int rank = MPI.COMM_WORLD.Rank();
    switch (way) {
      case "pieces":
        printInPieces(rank);
        break;
      case "ask":
        ask(rank);
        break;
      case "copy":
        for (int next = System.in.read(); next >= 0; next = System.in.read()) {
          System.out.write(next);
        }
        System.out.flush();
        break;
      case "forever":
        printForever();
        break;
      default:
        throw new IllegalArgumentException(way);
    }
    MPI.Finalize();
  }

  private static void printInPieces(int rank) {
    MPI.COMM_WORLD.Barrier();
    for (int line = 0; line < LINES; line++) {
      System.out.print(rank);
      System.out.print(":");
      System.out.println(line);
    }
    char[] digits = new char[LONG_LINE];
    Arrays.fill(digits, (char) ('0' + rank));
    System.out.println(digits);
    System.err.print("unfinished " + rank);
  }

  private static void printForever() {
    while (true) {
      System.out.println("more");
    }
  }

  private static void ask(int rank) throws IOException {
    if (rank == 0) {
      System.out.print("name? ");
    }
    String name = new BufferedReader(new InputStreamReader(System.in, "UTF-8")).readLine();
    MPI.COMM_WORLD.Barrier();
    System.out.println("rank " + rank + " read " + name);
  }
}
