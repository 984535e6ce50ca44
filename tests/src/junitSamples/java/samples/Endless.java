package samples;

import mpi.junit.MpiTest;

/** Runs until its test JVM is killed. */
class Endless {
  @MpiTest
  void sleeps() throws InterruptedException {
    System.out.println("asleep");
    Thread.sleep(Long.MAX_VALUE);
  }
}
