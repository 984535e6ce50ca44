package mpi;

import java.util.Arrays;
import mpi.internal.Check;
import mpi.internal.Communicator;
import mpi.internal.Failure;

/** A communicator whose ranks are the nodes of a graph. */
public class Graphcomm extends Intracomm {
  private final int[] index;
  private final int[] edges;

  private Graphcomm(Communicator communicator, Errhandler handler, int[] index, int[] edges) {
    super(communicator, handler);
    this.index = index;
    this.edges = edges;
  }

  static Graphcomm create(Intracomm parent, int[] index, int[] edges) {
    int edgeCount = countEdges(parent, index, edges);
    Communicator graph = parent.firstRanks(index.length);
    return graph == null
        ? null
        : new Graphcomm(graph, parent.handler, index.clone(), Arrays.copyOf(edges, edgeCount));
  }

  /** Checks the graph too. */
  private static int countEdges(Comm comm, int[] index, int[] edges) {
    try {
      if (Check.notNull(index, "index").length > comm.Size()) {
        throw new Failure(
            "index has "
                + index.length
                + " nodes, but the communicator has only "
                + comm.Size()
                + " ranks");
      }
      int count = 0;
      for (int total : index) {
        if (total < count) {
          throw new Failure(
              "index is "
                  + Arrays.toString(index)
                  + ", but must be running totals of the nodes' edges, which never fall");
        }
        count = total;
      }
      Check.entries(edges, "edges", count, "edges that index counts");
      for (int i = 0; i < count; i++) {
        Check.rank(edges[i], index.length, "an entry of edges");
      }
      return count;
    } catch (Failure e) {
      throw comm.fail(e);
    }
  }

  /** A new {@code Graphcomm} like this one, with its own space of messages. Collective. */
  @Override
  public Object clone() throws MPIException {
    return super.clone();
  }

  @Override
  Comm like(Communicator duplicate) {
    return new Graphcomm(duplicate, handler, index, edges);
  }

  /** Gives {@link MPI#GRAPH}. */
  @Override
  public int Topo_test() throws MPIException {
    unfreed();
    return MPI.GRAPH;
  }

  /** The graph, as {@link Intracomm#Create_graph} took it. */
  public GraphParms Get() throws MPIException {
    unfreed();
    GraphParms graph = new GraphParms();
    graph.index = index.clone();
    graph.edges = edges.clone();
    return graph;
  }

  /** The neighbours of a rank. */
  public int[] Neighbours(int rank) throws MPIException {
    try {
      Check.rank(rank, Size(), "rank");
      return Arrays.copyOfRange(edges, rank == 0 ? 0 : index[rank - 1], index[rank]);
    } catch (Failure e) {
      throw fail(e);
    }
  }

  /** The rank that this process would have in such a graph, or {@link MPI#UNDEFINED}. */
  public int Map(int[] index, int[] edges) throws MPIException {
    countEdges(this, index, edges);
    return Rank() < index.length ? Rank() : MPI.UNDEFINED;
  }

  @Override
  String details() {
    return ", index " + Arrays.toString(index) + ", edges " + Arrays.toString(edges);
  }
}
