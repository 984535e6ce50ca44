package app;

import java.util.Arrays;
import mpi.MPI;

public final class App {
  private App() {}

  static int sumOfRanks() {
    int[] sum = {0};
    MPI.COMM_WORLD.Allreduce(new int[] {MPI.COMM_WORLD.Rank()}, 0, sum, 0, 1, MPI.INT, MPI.SUM);
    return sum[0];
  }

  public static void main(String[] args) {
    String words = Arrays.toString(MPI.Init(args));
    if (words.equals("[fail]")) {
      throw new IllegalStateException("as asked");
    }
    int sum = sumOfRanks();
    if (MPI.COMM_WORLD.Rank() == 0) {
      String java = System.getProperty("java.specification.version");
      System.out.println(System.getProperty("greeting") + " " + words + " " + sum + " on " + java);
    }
    MPI.Finalize();
  }
}
