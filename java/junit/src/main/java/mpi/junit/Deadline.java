package mpi.junit;

import java.time.Duration;

/** A time limit that can only come nearer. At first there is none. */
final class Deadline {
  private final long start = System.nanoTime();
  private long nanosAllowed = Long.MAX_VALUE;

  Deadline within(Duration fromNow) {
    nanosAllowed = Math.min(nanosAllowed, System.nanoTime() - start + fromNow.toNanos());
    return this;
  }

  long nanosLeft() {
    return nanosAllowed - (System.nanoTime() - start);
  }
}
