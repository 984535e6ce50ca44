package samples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import mpi.Intracomm;
import mpi.MPI;
import mpi.junit.MpiTest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestWatcher;
import org.opentest4j.AssertionFailedError;

/** Each way to fail, and then a test that must pass all the same. */
@ExtendWith(Failures.Diff.class)
@TestMethodOrder(MethodOrderer.MethodName.class)
class Failures {
  /** Prints what an IDE would compare. */
  static final class Diff implements TestWatcher {
    @Override
    public void testFailed(ExtensionContext context, Throwable cause) {
      if (cause instanceof AssertionFailedError) {
        AssertionFailedError failed = (AssertionFailedError) cause;
        if (failed.isExpectedDefined()) {
          System.out.println(
              "diff " + failed.getExpected().getValue() + " " + failed.getActual().getValue());
        }
      }
    }
  }

  /** Cannot be serialized. */
  @SuppressWarnings("serial")
  static final class Unruly extends IOException {
    final Object held = new Object();

    Unruly() {
      super("the disk is on fire", new IllegalStateException("a spark"));
    }
  }

  private static void receive(Intracomm world) {
    world.Recv(new int[1], 0, 1, MPI.INT, 1 - world.Rank(), 5);
  }

  @AfterEach
  void cleanUp(TestInfo test) {
    System.out.println("cleaned up " + test.getTestMethod().get().getName());
  }

  @MpiTest
  void assertsOnOneRank(Intracomm world) throws InterruptedException {
    assertEquals("zero", world.Rank() == 0 ? "zero" : "one");
    Thread.sleep(Long.MAX_VALUE);
  }

  @MpiTest
  void assumesOnOneRank(Intracomm world) {
    assumeTrue(world.Rank() == 0, "not here");
    receive(world);
  }

  @MpiTest
  void deadlocks(Intracomm world) {
    receive(world);
  }

  @MpiTest
  void exits(Intracomm world) {
    if (world.Rank() == 1) {
      System.exit(0);
    }
  }

  @MpiTest
  void halts(Intracomm world) {
    if (world.Rank() == 1) {
      Runtime.getRuntime().halt(3);
    }
  }

  @MpiTest(ranks = 0)
  void hasNoRanks() {
    throw new IllegalStateException();
  }

  /** Gets JUnit going on the new ranks, so that the next test is in its body when time is up. */
  @MpiTest
  void isReady(Intracomm world) {
    assertEquals(2, world.Size());
  }

  @MpiTest
  @Timeout(2)
  void isSlow(Intracomm world) throws InterruptedException {
    if (world.Rank() == 1) {
      Thread.sleep(Long.MAX_VALUE);
    }
    receive(world);
  }

  @MpiTest
  void throwsEverywhere(Intracomm world) throws IOException {
    world.Send(new int[1], 0, 1, MPI.INT, 1 - world.Rank(), 5);
    throw new Unruly();
  }

  @MpiTest
  void worksAfterwards(Intracomm world) {
    world.Barrier();
    assertNull(world.Iprobe(MPI.ANY_SOURCE, MPI.ANY_TAG));
  }

  @Nested
  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  class BadSetUp {
    @BeforeAll
    void setUp(Intracomm world) {
      System.out.println("setting up");
      assertEquals(0, world.Rank(), "in setUp");
    }

    @MpiTest
    void first() {
      MPI.COMM_WORLD.Barrier();
    }

    @MpiTest
    void second() {
      MPI.COMM_WORLD.Barrier();
    }
  }

  @Nested
  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  class BadTearDown {
    @AfterAll
    void tearDown(Intracomm world) {
      assertEquals(0, world.Rank(), "in tearDown");
    }

    @MpiTest
    void third() {
      MPI.COMM_WORLD.Barrier();
    }
  }
}
