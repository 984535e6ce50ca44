package mpi;

import java.util.Arrays;

/** What {@link Graphcomm#Get} returns. */
public class GraphParms {
  /** For each node, the number of edges of it and all earlier nodes. */
  public int[] index;

  /** The neighbours of node 0, then those of node 1, and so on. */
  public int[] edges;

  /** Creates one whose arrays are null. */
  public GraphParms() {}

  @Override
  public String toString() {
    return "GraphParms(index " + Arrays.toString(index) + ", edges " + Arrays.toString(edges) + ")";
  }
}
