package mpi.tests.suite.model;

import mpi.Intracomm;

/** The calls that MPJ Express has too. They are complete when {@link #start} returns. */
public final class Blocking implements Form {
  public static final Form FORM = new Blocking();

  private Blocking() {}

  @Override
  public Runnable start(Operation o) {
    Intracomm comm = o.comm;
    Side s = o.send;
    Side r = o.recv;
    switch (o.kind) {
      case BCAST:
        Side both = o.broadcast();
        comm.Bcast(both.buffer, both.offset, both.count, both.type, o.root);
        break;
      case GATHER:
        comm.Gather(
            s.buffer, s.offset, s.count, s.type, r.buffer, r.offset, r.count, r.type, o.root);
        break;
      case GATHERV:
        comm.Gatherv(
            s.buffer, s.offset, s.count, s.type, r.buffer, r.offset, r.counts, r.displs, r.type,
            o.root);
        break;
      case SCATTER:
        comm.Scatter(
            s.buffer, s.offset, s.count, s.type, r.buffer, r.offset, r.count, r.type, o.root);
        break;
      case SCATTERV:
        comm.Scatterv(
            s.buffer, s.offset, s.counts, s.displs, s.type, r.buffer, r.offset, r.count, r.type,
            o.root);
        break;
      case ALLGATHER:
        comm.Allgather(s.buffer, s.offset, s.count, s.type, r.buffer, r.offset, r.count, r.type);
        break;
      case ALLGATHERV:
        comm.Allgatherv(
            s.buffer, s.offset, s.count, s.type, r.buffer, r.offset, r.counts, r.displs, r.type);
        break;
      case ALLTOALL:
        comm.Alltoall(s.buffer, s.offset, s.count, s.type, r.buffer, r.offset, r.count, r.type);
        break;
      case ALLTOALLV:
        comm.Alltoallv(
            s.buffer, s.offset, s.counts, s.displs, s.type, r.buffer, r.offset, r.counts, r.displs,
            r.type);
        break;
      case REDUCE:
        comm.Reduce(s.buffer, s.offset, r.buffer, r.offset, s.count, s.type, o.op, o.root);
        break;
      case ALLREDUCE:
        comm.Allreduce(s.buffer, s.offset, r.buffer, r.offset, s.count, s.type, o.op);
        break;
      case REDUCE_SCATTER:
        comm.Reduce_scatter(s.buffer, s.offset, r.buffer, r.offset, s.counts, s.type, o.op);
        break;
      case SCAN:
        comm.Scan(s.buffer, s.offset, r.buffer, r.offset, s.count, s.type, o.op);
        break;
      default:
        Ring.exchange(o);
    }
    return () -> {};
  }
}
