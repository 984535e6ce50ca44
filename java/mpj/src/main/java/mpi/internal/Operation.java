package mpi.internal;

import java.util.concurrent.locks.AbstractQueuedSynchronizer;

/**
 * A send, receive or collective that has started. Several threads may try to finish it: one does,
 * and the others find it over. It is its own lock, which saves an allocation on every request.
 */
@SuppressWarnings("serial") // Never serialized.
public abstract class Operation extends AbstractQueuedSynchronizer {
  /** The native request. */
  long request;

  /** Written under the lock; {@link #isOver} reads the state first to see it. */
  private boolean over;

  Operation() {}

  /** Tells whether {@link #complete} would return without waiting for another rank. */
  boolean isReady() {
    return Native.ready(request, false);
  }

  /** Waits, delivers the result and frees the native request, after a failure too. */
  abstract void complete();

  /** Asks for the operation to be withdrawn, so that finishing it waits for no other rank. */
  public abstract void cancel();

  /** The native request to wait on; 0 if {@link #finish} needs none. */
  public long request() {
    return request;
  }

  /** Whether it was finished, failed or given up. */
  public final boolean isOver() {
    // Again, because a thread that has taken the lock since sets the flag before it does the work.
    return getState() == 0 && over && getState() == 0;
  }

  /**
   * Whether another thread has finished or cancelled it, or is doing so, which explains why its
   * native request is gone. Synchronized to wait for a {@link #cancel} that is under way.
   */
  public final synchronized boolean isTakenOver() {
    return getState() != 0 || over || request() == 0;
  }

  /** Tells whether {@link #finish} would return promptly. A failure ends the operation. */
  public final boolean poll() {
    if (!tryAcquire(1)) {
      return false;
    }
    boolean failed = !over;
    try {
      boolean ready = over || isReady();
      failed = false;
      return ready;
    } finally {
      over |= failed;
      release(1);
    }
  }

  /** Waits for the result, and tells whether it was this call that delivered it. */
  public final boolean finish() {
    acquire(1);
    try {
      if (over) {
        return false;
      }
      over = true;
      complete();
      return true;
    } finally {
      release(1);
    }
  }

  /** Lets the operation go on unobserved. */
  public final void abandon() {
    if (tryAcquire(1)) {
      try {
        if (!over && request() != 0) {
          Native.release(request);
        }
      } finally {
        over = true;
        release(1);
      }
    }
  }

  @Override
  protected final boolean tryAcquire(int unused) {
    return compareAndSetState(0, 1);
  }

  @Override
  protected final boolean tryRelease(int unused) {
    setState(0);
    return true;
  }
}
