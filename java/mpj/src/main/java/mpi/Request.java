package mpi;

import mpi.internal.BaseType;
import mpi.internal.Failure;
import mpi.internal.Native;
import mpi.internal.Operation;
import mpi.internal.Receive;
import mpi.internal.Send;

/**
 * A non-blocking send, receive or collective. The {@code Wait} or {@code Test} that finishes it
 * fills its buffer, and leaves the request inactive. A send's request may simply be dropped.
 *
 * <p>The calls on arrays skip null and inactive entries. If several threads finish one request, one
 * of them gets its status and the others an empty one.
 */
public class Request {
  final Comm comm;

  /** What is under way, or null. */
  private Operation operation;

  /** Whether this is an active send, which needs no operation if it was complete at once. */
  private boolean sending;

  private int sendTag;

  Request(Comm comm) {
    this.comm = comm;
  }

  final Request begin(Operation started) {
    operation = started;
    return this;
  }

  /** {@code request} is what {@link Send#start} returned. */
  final Request beginSend(long request, int tag) {
    operation = request == 0 ? null : Send.pending(request);
    sending = true;
    sendTag = tag;
    return this;
  }

  /** Waits until the request is finished. An inactive one gives an empty status at once. */
  public Status Wait() throws MPIException {
    Status status = finish();
    return status == null ? Status.empty() : status;
  }

  /** Acts as {@link #Wait} if that would not block, and otherwise returns null. */
  public Status Test() throws MPIException {
    Native.beginCompoundCall();
    return isReady() ? Wait() : null;
  }

  /** Tells whether the request has been finished or freed. */
  public boolean Is_null() throws MPIException {
    return !isActive();
  }

  /**
   * Withdraws a receive that no message has matched yet. The request must still be finished, which
   * then does not block; {@link Status#Test_cancelled} tells the outcome. A send is never
   * withdrawn: it is delivered, and its {@code Wait} returns at once. A collective cannot be
   * cancelled.
   */
  public void Cancel() throws MPIException {
    Operation current = operation;
    try {
      if (current != null && !current.isOver()) {
        current.cancel();
      }
    } catch (Failure e) {
      throw comm.failRequest(e);
    }
  }

  /** Gives up the request. A send is still delivered; what a receive gets is dropped. */
  public void Free() throws MPIException {
    Operation current = operation;
    operation = null;
    sending = false;
    try {
      if (current != null && MPI.Initialized()) {
        current.abandon();
      }
    } catch (Failure e) {
      throw comm.failRequest(e);
    }
  }

  /** Does nothing: the garbage collector frees requests. */
  @Override
  public void finalize() throws MPIException {}

  /** Finishes every request, and gives their statuses in the same order. */
  public static Status[] Waitall(Request[] requests) throws MPIException {
    Native.beginCompoundCall();
    return Requests.waitAll(requests);
  }

  /**
   * Acts as {@link #Waitall} if that would not block, and otherwise finishes none and gives null.
   */
  public static Status[] Testall(Request[] requests) throws MPIException {
    Native.beginCompoundCall();
    return Requests.allReady(requests) ? Requests.waitAll(requests) : null;
  }

  /**
   * Waits until one request finishes, and gives its status with its place in {@code index}. If none
   * is active, the index is {@link MPI#UNDEFINED}.
   */
  public static Status Waitany(Request[] requests) throws MPIException {
    Native.beginCompoundCall();
    Status[] finished = Requests.finishSome(requests, 1, true);
    if (finished.length > 0) {
      return finished[0];
    }
    Status none = Status.empty();
    none.index = MPI.UNDEFINED;
    return none;
  }

  /** As {@link #Waitany}, but gives null if no request can finish now, or none is active. */
  public static Status Testany(Request[] requests) throws MPIException {
    Native.beginCompoundCall();
    Status[] finished = Requests.finishSome(requests, 1, false);
    return finished.length > 0 ? finished[0] : null;
  }

  /**
   * Waits until a request can finish, and then finishes all that can. Each status has its request's
   * place in {@code index}. If none is active, the result is empty.
   */
  public static Status[] Waitsome(Request[] requests) throws MPIException {
    Native.beginCompoundCall();
    return Requests.finishSome(requests, Integer.MAX_VALUE, true);
  }

  /** As {@link #Waitsome}, but the result is empty if no request can finish now. */
  public static Status[] Testsome(Request[] requests) throws MPIException {
    Native.beginCompoundCall();
    return Requests.finishSome(requests, Integer.MAX_VALUE, false);
  }

  final boolean isActive() {
    Operation current = operation;
    return current == null ? sending : !current.isOver();
  }

  /** What is under way, or null. */
  final Operation operation() {
    return operation;
  }

  /** Tells whether {@link #finish} would not block. */
  final boolean isReady() {
    Operation current = operation;
    try {
      return current == null || current.poll();
    } catch (Failure e) {
      throw comm.failRequest(e);
    }
  }

  /** Waits, and gives the status; or null if the request was inactive or another thread's. */
  final Status finish() {
    Operation current = operation;
    if (current != null) {
      try {
        if (!current.finish()) {
          return null;
        }
      } catch (Failure e) {
        throw comm.failRequest(e);
      } finally {
        // Lets go of the buffer, unless a persistent request has already been started again.
        if (operation == current && !sending) {
          operation = null;
        }
      }
      if (current instanceof Receive) {
        return new Status().describe((Receive) current);
      } else if (!sending) {
        return Status.empty();
      }
    } else if (!sending) {
      return null;
    }
    sending = false;
    return new Status(MPI.UNDEFINED, sendTag, BaseType.NONE, 0, 0, 1);
  }

  @Override
  public String toString() {
    Operation current = operation;
    String state = current instanceof Receive ? "receive" : sending ? "send" : "collective";
    return getClass().getSimpleName() + (isActive() ? "(active " + state + ")" : "(inactive)");
  }
}
