package mpi;

import mpi.internal.Failure;
import mpi.internal.Native;
import mpi.internal.Receive;
import mpi.internal.Role;
import mpi.internal.Send;
import mpi.internal.Shape;

/** A persistent request: a send or receive whose arguments are fixed, to be started many times. */
public class Prequest extends Request {
  /** In place of a send mode. */
  static final int RECEIVE = -1;

  private final int mode;
  private final Object buf;
  private final int offset;
  private final int count;
  private final Shape shape;
  private final int peer;
  private final int tag;
  private boolean freed;

  Prequest(Comm comm, int mode, Object buf, int offset, int count, Shape shape, int peer, int tag) {
    super(comm);
    this.mode = mode;
    this.buf = buf;
    this.offset = offset;
    this.count = count;
    this.shape = shape;
    this.peer = peer;
    this.tag = tag;
    if (mode == RECEIVE) {
      newReceive();
    } else if (!(buf instanceof java.util.List)) {
      // A list may get its elements only before Start.
      Send.check(comm.communicator, buf, offset, count, shape, peer);
    }
  }

  private Receive newReceive() {
    return new Receive(comm.communicator, Role.RECEIVE, buf, offset, count, shape, peer, tag);
  }

  /**
   * Starts the send, with what the buffer holds now, or the receive. A receive must have been
   * finished since its last start.
   */
  public void Start() throws MPIException {
    try {
      if (freed) {
        throw new Failure("this request has been freed. Make a new one");
      } else if (mode != RECEIVE) {
        beginSend(comm.send(mode, buf, offset, count, shape, peer, tag), tag);
      } else if (isActive()) {
        throw new Failure(
            "this request is still active. Finish it with Wait before starting it again");
      } else {
        begin(newReceive().post());
      }
    } catch (Failure e) {
      throw comm.fail(e);
    }
  }

  /** Starts each request that is not null, in order. */
  public static void Startall(Prequest[] requests) throws MPIException {
    Native.beginCompoundCall();
    if (requests == null) {
      throw Errors.raise("requests is null");
    }
    for (Prequest request : requests) {
      if (request != null) {
        request.Start();
      }
    }
  }

  /** Gives up the request for good. */
  @Override
  public void Free() throws MPIException {
    freed = true;
    super.Free();
  }
}
