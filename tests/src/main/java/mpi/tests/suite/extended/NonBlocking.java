package mpi.tests.suite.extended;

import mpi.Intracomm;
import mpi.Request;
import mpi.tests.suite.model.Blocking;
import mpi.tests.suite.model.Form;
import mpi.tests.suite.model.Kind;
import mpi.tests.suite.model.Operation;
import mpi.tests.suite.model.Side;

/** The forms of the calls that MPJ Express lacks. */
final class NonBlocking {
  /** Completed by {@code Wait}. */
  static final Form WAITED = o -> o.kind.isCollective() ? start(o)::Wait : Blocking.FORM.start(o);

  /** Completed by a loop of {@code Test}, which alone must move the collective on. */
  static final Form TESTED =
      o -> o.kind.isCollective() ? testing(start(o)) : Blocking.FORM.start(o);

  /** The blocking calls, with {@code Exscan}. */
  static final Form BLOCKING = o -> o.kind == Kind.EXSCAN ? exscan(o) : Blocking.FORM.start(o);

  private NonBlocking() {}

  private static Runnable testing(Request request) {
    return () -> {
      while (request.Test() == null) {
        Thread.yield();
      }
    };
  }

  private static Runnable exscan(Operation o) {
    Side s = o.send;
    o.comm.Exscan(s.buffer, s.offset, o.recv.buffer, o.recv.offset, s.count, s.type, o.op);
    return () -> {};
  }

  static Request start(Operation o) {
    Intracomm comm = o.comm;
    Side s = o.send;
    Side r = o.recv;
    switch (o.kind) {
      case BCAST:
        Side both = o.broadcast();
        return comm.Ibcast(both.buffer, both.offset, both.count, both.type, o.root);
      case GATHER:
        return comm.Igather(
            s.buffer, s.offset, s.count, s.type, r.buffer, r.offset, r.count, r.type, o.root);
      case GATHERV:
        return comm.Igatherv(
            s.buffer, s.offset, s.count, s.type, r.buffer, r.offset, r.counts, r.displs, r.type,
            o.root);
      case SCATTER:
        return comm.Iscatter(
            s.buffer, s.offset, s.count, s.type, r.buffer, r.offset, r.count, r.type, o.root);
      case SCATTERV:
        return comm.Iscatterv(
            s.buffer, s.offset, s.counts, s.displs, s.type, r.buffer, r.offset, r.count, r.type,
            o.root);
      case ALLGATHER:
        return comm.Iallgather(
            s.buffer, s.offset, s.count, s.type, r.buffer, r.offset, r.count, r.type);
      case ALLGATHERV:
        return comm.Iallgatherv(
            s.buffer, s.offset, s.count, s.type, r.buffer, r.offset, r.counts, r.displs, r.type);
      case ALLTOALL:
        return comm.Ialltoall(
            s.buffer, s.offset, s.count, s.type, r.buffer, r.offset, r.count, r.type);
      case ALLTOALLV:
        return comm.Ialltoallv(
            s.buffer, s.offset, s.counts, s.displs, s.type, r.buffer, r.offset, r.counts, r.displs,
            r.type);
      case REDUCE:
        return comm.Ireduce(s.buffer, s.offset, r.buffer, r.offset, s.count, s.type, o.op, o.root);
      case ALLREDUCE:
        return comm.Iallreduce(s.buffer, s.offset, r.buffer, r.offset, s.count, s.type, o.op);
      case REDUCE_SCATTER:
        return comm.Ireduce_scatter(s.buffer, s.offset, r.buffer, r.offset, s.counts, s.type, o.op);
      case SCAN:
        return comm.Iscan(s.buffer, s.offset, r.buffer, r.offset, s.count, s.type, o.op);
      case EXSCAN:
        return comm.Iexscan(s.buffer, s.offset, r.buffer, r.offset, s.count, s.type, o.op);
      default:
        throw new IllegalArgumentException(o.kind + " is not a collective");
    }
  }
}
