package mpi.tests.launch;

import mpi.MPI;

/** Two ranks both send before they receive, which works only while sends are buffered. */
public final class SendsFirst {
  private SendsFirst() {}

  public static void main(String[] args) {
    MPI.Init(args);
    int other = 1 - MPI.COMM_WORLD.Rank();
    MPI.COMM_WORLD.Send(new int[1], 0, 1, MPI.INT, other, 0);
    MPI.COMM_WORLD.Recv(new int[1], 0, 1, MPI.INT, other, 0);
    System.out.println("exchanged");
    MPI.Finalize();
  }
}
