package app;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import mpi.Intracomm;
import mpi.MPI;
import mpi.junit.MpiTest;
import org.junit.jupiter.api.BeforeAll;

class AppTest {
  private static int size;

  @BeforeAll
  static void setUp() {
    size = MPI.COMM_WORLD.Size();
  }

  @MpiTest(ranks = {1, 2})
  void sums() {
    assertEquals(size * (size - 1) / 2, App.sumOfRanks());
    assertEquals("two words", System.getProperty("from.build"));
    assertTrue(App.class.desiredAssertionStatus());
  }

  @MpiTest
  void fails(Intracomm world) {
    System.out.println("about to fail");
    assertEquals(0, world.Rank());
  }
}
