package mpi;

/** What {@link Cartcomm#Shift} returns. Either rank may be {@link MPI#PROC_NULL}. */
public class ShiftParms {
  /** The rank to receive from. */
  public int rank_source;

  /** The rank to send to. */
  public int rank_dest;

  ShiftParms(int source, int dest) {
    rank_source = source;
    rank_dest = dest;
  }

  @Override
  public String toString() {
    return "ShiftParms(source " + rank_source + ", dest " + rank_dest + ")";
  }
}
