package samples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import mpi.Intracomm;
import mpi.MPI;
import mpi.junit.MpiTest;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Ordinary tests beside multi-rank ones. */
class Mixed {
  private static int setUps;
  private int size;

  @BeforeAll
  static void everywhere() {
    setUps++;
  }

  @BeforeEach
  void onlyOnRanks(Intracomm world) {
    size = world.Size();
  }

  @Test
  void ordinary() {
    assertFalse(MPI.Initialized());
    assertEquals(1, setUps);
    assertEquals(0, size);
  }

  @MpiTest
  void onRanks() {
    assertEquals(1, setUps);
    assertEquals(2, size);
  }
}
