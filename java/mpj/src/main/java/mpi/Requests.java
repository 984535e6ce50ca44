package mpi;

import java.util.Arrays;
import mpi.internal.Failure;
import mpi.internal.Native;
import mpi.internal.Operation;

/** Finishes arrays of requests. */
final class Requests {
  private static final Status[] NONE = {};

  private Requests() {}

  static Status[] waitAll(Request[] requests) {
    Status[] statuses = new Status[lengthOf(requests)];
    for (int i = 0; i < statuses.length; i++) {
      statuses[i] = requests[i] == null ? Status.empty() : requests[i].Wait();
    }
    return statuses;
  }

  static boolean allReady(Request[] requests) {
    boolean ready = true;
    // Asks each one even so, because that is what moves a user's operation on.
    for (int i = 0; i < lengthOf(requests); i++) {
      ready &= requests[i] == null || requests[i].isReady();
    }
    return ready;
  }

  /**
   * Finishes up to {@code limit} requests; if {@code block}, at least one unless none is active.
   */
  static Status[] finishSome(Request[] requests, int limit, boolean block) {
    Status[] finished = NONE;
    int count = 0;
    int first;
    do {
      first = firstReady(requests, block);
      for (int i = first; i >= 0 && i < requests.length && count < limit; i++) {
        Status status = requests[i] != null && requests[i].isReady() ? requests[i].finish() : null;
        if (status != null) {
          status.index = i;
          finished = count < finished.length ? finished : Arrays.copyOf(finished, 2 * count + 1);
          finished[count++] = status;
        }
      }
    } while (block && count == 0 && first >= 0);
    return count == finished.length ? finished : Arrays.copyOf(finished, count);
  }

  /** Where to start looking for requests that can finish, or -1 if there is none. */
  private static int firstReady(Request[] requests, boolean block) {
    long[] handles = new long[lengthOf(requests)];
    Operation[] operations = new Operation[handles.length];
    Comm comm = null;
    for (int i = 0; i < handles.length; i++) {
      if (requests[i] != null && requests[i].isActive()) {
        operations[i] = requests[i].operation();
        handles[i] = operations[i] == null ? 0 : operations[i].request();
        if (handles[i] == 0) {
          return 0;
        }
        comm = requests[i].comm;
      }
    }
    try {
      return comm == null ? -1 : Native.readyAny(handles, block);
    } catch (Failure e) {
      for (Operation operation : operations) {
        if (operation != null && operation.isTakenOver()) {
          Thread.yield();
          return 0;
        }
      }
      throw comm.failRequest(e);
    }
  }

  private static int lengthOf(Request[] requests) {
    if (requests == null) {
      throw Errors.raise("requests is null");
    }
    return requests.length;
  }
}
