package pi;

import static org.junit.jupiter.api.Assertions.assertEquals;

import mpi.Intracomm;
import mpi.junit.MpiTest;

class PiTest {
  @MpiTest(ranks = {1, 3})
  void everyRankGetsPi(Intracomm world) {
    assertEquals(Math.PI, Pi.integrate(world, 1000), 1e-6);
  }

  @MpiTest(ranks = 3)
  void ranksMayOutnumberSlices(Intracomm world) {
    assertEquals(3.2, Pi.integrate(world, 1), 1e-12);
  }
}
