package mpi;

import java.util.Arrays;
import mpi.internal.Communicator;
import mpi.internal.Failure;

/** A communicator between two groups. Sources and destinations are ranks of the remote group. */
public class Intercomm extends Comm {
  Intercomm(Communicator communicator, Errhandler handler) {
    super(communicator, handler);
  }

  /** The number of ranks in the remote group. */
  public int Remote_size() throws MPIException {
    return unfreed().remote.length;
  }

  /** The remote group. */
  public Group Remote_group() throws MPIException {
    return new Group(unfreed().remote);
  }

  /**
   * Both groups as one, each in its own order. The group that passes {@code high} comes last; if
   * both pass the same, the one whose rank 0 has the higher world rank. Collective over both.
   */
  public Intracomm Merge(boolean high) throws MPIException {
    try {
      return new Intracomm(communicator.merge(high), handler);
    } catch (Failure e) {
      throw fail(e);
    }
  }

  /** A new {@code Intercomm} like this one, with its own space of messages. Collective. */
  @Override
  public Object clone() throws MPIException {
    return super.clone();
  }

  @Override
  Comm like(Communicator duplicate) {
    return new Intercomm(duplicate, handler);
  }

  @Override
  String details() {
    return ", remote world ranks " + Arrays.toString(communicator.remote);
  }
}
