package mpi.tests.suite.model;

import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import mpi.tests.suite.Expect;

/** Passes a message round a ring in each send mode, in ways that need no buffering. */
final class Ring {
  private Ring() {}

  static void exchange(Operation o) {
    Status status = transfer(o);
    Expect.equal(o.source(), status.source, o);
    Expect.equal(o.tag, status.tag, o);
    Expect.equal(o.recv.count, status.Get_count(o.recv.type), o);
  }

  private static Status transfer(Operation o) {
    Comm comm = o.comm;
    Side s = o.send;
    Side r = o.recv;
    switch (o.kind) {
      case SEND:
        return receiveFirst(o, comm::Send);
      case SSEND:
        return receiveFirst(o, comm::Ssend);
      case RSEND:
        return receiveFirst(o, comm::Rsend);
      case BSEND:
        return receiveFirst(o, comm::Bsend);
      case ISEND:
      case PROBE:
        return sendFirst(o, comm::Isend);
      case ISSEND:
        return sendFirst(o, comm::Issend);
      case IRSEND:
        return sendFirst(o, comm::Irsend);
      case IBSEND:
        return sendFirst(o, comm::Ibsend);
      case SEND_INIT:
        return persistent(o, comm::Send_init);
      case SSEND_INIT:
        return persistent(o, comm::Ssend_init);
      case RSEND_INIT:
        return persistent(o, comm::Rsend_init);
      case BSEND_INIT:
        return persistent(o, comm::Bsend_init);
      case SENDRECV:
        return comm.Sendrecv(
            s.buffer,
            s.offset,
            s.count,
            s.type,
            o.dest(),
            o.tag,
            r.buffer,
            r.offset,
            r.count,
            r.type,
            o.source(),
            o.tag);
      default:
        throw new IllegalArgumentException(o.kind + " is not a ring");
    }
  }

  private static Status receiveFirst(Operation o, BlockingSend send) {
    Request receive = call(o.comm::Irecv, o.recv, o.source(), o.tag);
    send.call(o.send.buffer, o.send.offset, o.send.count, o.send.type, o.dest(), o.tag);
    return receive.Wait();
  }

  private static Status sendFirst(Operation o, Call<Request> send) {
    Request sent = call(send, o.send, o.dest(), o.tag);
    if (o.kind == Kind.PROBE) {
      Status probed = o.comm.Probe(MPI.ANY_SOURCE, o.tag);
      Expect.equal(o.source(), probed.source, o);
      Expect.equal(o.recv.count, probed.Get_count(o.recv.type), o);
    }
    Status status = call(o.comm::Recv, o.recv, o.source(), o.tag);
    sent.Wait();
    return status;
  }

  private static Status persistent(Operation o, Call<Prequest> send) {
    Prequest[] both = {
      call(o.comm::Recv_init, o.recv, o.source(), o.tag), call(send, o.send, o.dest(), o.tag)
    };
    Prequest.Startall(both);
    return Request.Waitall(both)[0];
  }

  private static <T> T call(Call<T> call, Side side, int peer, int tag) {
    return call.call(side.buffer, side.offset, side.count, side.type, peer, tag);
  }

  private interface BlockingSend {
    void call(Object buffer, int offset, int count, Datatype type, int dest, int tag);
  }

  private interface Call<T> {
    T call(Object buffer, int offset, int count, Datatype type, int peer, int tag);
  }
}
