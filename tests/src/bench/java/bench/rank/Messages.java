package bench.rank;

import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Prequest;
import mpi.Request;

/**
 * Point-to-point kernels. Ranks 0 and 1, 2 and 3, and so on take turns to send, one message an
 * iteration. Each sends what it has just received, so its buffer is freshly written.
 */
final class Messages {
  private static final int TAG = 1;

  private Messages() {}

  /** Returns null if the operation is not one of these. */
  static Kernel kernel(Spec spec, Intracomm comm, Payload payload) {
    Object data = payload.data;
    int count = payload.count;
    Datatype type = payload.type;
    int rank = comm.Rank();
    int peer = rank ^ 1;
    int source = spec.is("anysource") ? MPI.ANY_SOURCE : peer;
    int next = (rank + 1) % comm.Size();
    int previous = (rank + comm.Size() - 1) % comm.Size();
    switch (spec.operation) {
      case "Send":
        return n -> {
          for (int turn = rank; turn < rank + n; turn++) {
            if (turn % 2 == 0) {
              comm.Send(data, 0, count, type, peer, TAG);
            } else {
              comm.Recv(data, 0, count, type, source, TAG);
            }
          }
        };
      case "ByHand":
        return new ByHand(comm, (Object[]) data);
      case "Ssend":
        return n -> {
          for (int turn = rank; turn < rank + n; turn++) {
            if (turn % 2 == 0) {
              comm.Ssend(data, 0, count, type, peer, TAG);
            } else {
              comm.Recv(data, 0, count, type, source, TAG);
            }
          }
        };
      case "Bsend":
        return n -> {
          for (int turn = rank; turn < rank + n; turn++) {
            if (turn % 2 == 0) {
              comm.Bsend(data, 0, count, type, peer, TAG);
            } else {
              comm.Recv(data, 0, count, type, source, TAG);
            }
          }
        };
      case "Probe":
        return n -> {
          for (int turn = rank; turn < rank + n; turn++) {
            if (turn % 2 == 0) {
              comm.Send(data, 0, count, type, peer, TAG);
            } else {
              comm.Recv(data, 0, count, type, comm.Probe(source, TAG).source, TAG);
            }
          }
        };
      case "Isend":
        return n -> {
          for (int turn = rank; turn < rank + n; turn++) {
            if (turn % 2 == 0) {
              comm.Isend(data, 0, count, type, peer, TAG).Wait();
            } else {
              comm.Irecv(data, 0, count, type, source, TAG).Wait();
            }
          }
        };
      case "Issend":
        return n -> {
          for (int turn = rank; turn < rank + n; turn++) {
            if (turn % 2 == 0) {
              comm.Issend(data, 0, count, type, peer, TAG).Wait();
            } else {
              comm.Irecv(data, 0, count, type, source, TAG).Wait();
            }
          }
        };
      case "Ibsend":
        return n -> {
          for (int turn = rank; turn < rank + n; turn++) {
            if (turn % 2 == 0) {
              comm.Ibsend(data, 0, count, type, peer, TAG).Wait();
            } else {
              comm.Irecv(data, 0, count, type, source, TAG).Wait();
            }
          }
        };
      case "Send_init":
        return persistent(
            rank,
            comm.Send_init(data, 0, count, type, peer, TAG),
            comm.Recv_init(data, 0, count, type, source, TAG));
      case "Ssend_init":
        return persistent(
            rank,
            comm.Ssend_init(data, 0, count, type, peer, TAG),
            comm.Recv_init(data, 0, count, type, source, TAG));
      case "Rsend":
        return ready(comm, payload, false);
      case "Irsend":
        return ready(comm, payload, true);
      case "Window":
        return window(comm, payload, source);
      case "Sendrecv":
        return n -> {
          for (int i = 0; i < n; i++) {
            payload.touch(i);
            comm.Sendrecv(
                payload.send, 0, count, type, next, TAG, data, 0, count, type, previous, TAG);
          }
        };
      case "Sendrecv_replace":
        return n -> {
          for (int i = 0; i < n; i++) {
            comm.Sendrecv_replace(data, 0, count, type, next, TAG, previous, TAG);
          }
        };
      default:
        return null;
    }
  }

  private static Kernel persistent(int rank, Prequest send, Prequest receive) {
    return n -> {
      for (int turn = rank; turn < rank + n; turn++) {
        Prequest request = turn % 2 == 0 ? send : receive;
        request.Start();
        request.Wait();
      }
    };
  }

  /** Ready mode needs the receive posted first: a rank posts it before the send that prompts it. */
  private static Kernel ready(Intracomm comm, Payload p, boolean immediate) {
    int rank = comm.Rank();
    int peer = rank ^ 1;
    return n -> {
      Request posted = rank % 2 == 0 ? null : comm.Irecv(p.data, 0, p.count, p.type, peer, TAG);
      comm.Barrier();
      for (int i = 0; i < n; i++) {
        if ((rank + i) % 2 != 0) {
          posted.Wait();
          continue;
        }
        if (i + 1 < n) {
          posted = comm.Irecv(p.data, 0, p.count, p.type, peer, TAG);
        }
        p.touch(i);
        if (immediate) {
          comm.Irsend(p.send, 0, p.count, p.type, peer, TAG).Wait();
        } else {
          comm.Rsend(p.send, 0, p.count, p.type, peer, TAG);
        }
      }
    };
  }

  private static Kernel window(Intracomm comm, Payload p, int source) {
    int rank = comm.Rank();
    Request[] requests = new Request[Payload.WINDOW];
    return n -> {
      for (int turn = rank; turn < rank + n; turn++) {
        for (int slot = 0; slot < requests.length; slot++) {
          requests[slot] =
              turn % 2 == 0
                  ? comm.Isend(p.data, slot * p.span, p.count, p.type, rank ^ 1, TAG)
                  : comm.Irecv(p.data, slot * p.span, p.count, p.type, source, TAG);
        }
        Request.Waitall(requests);
      }
    };
  }
}
