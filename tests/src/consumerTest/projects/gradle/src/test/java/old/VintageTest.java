package old;

import static org.junit.Assert.assertFalse;

import mpi.MPI;
import org.junit.Test;

public class VintageTest {
  @Test
  public void stillRuns() {
    assertFalse(MPI.Initialized());
  }
}
