package bench.driver;

import static bench.driver.Cell.KIB;
import static bench.driver.Cell.MIB;
import static bench.driver.Cell.objects;
import static bench.driver.Cell.of;
import static bench.driver.Target.c;
import static bench.driver.Target.mpjExpress;

import java.util.ArrayList;
import java.util.List;

/** The cells that have targets of their own. */
final class Rows {
  private Rows() {}

  static List<Cell> headline() {
    return List.of(
        of("Send", 8).target(c(0.9)),
        of("Send", KIB).target(c(1)),
        of("Send", 64 * KIB).target(c(2)),
        of("Send", MIB).target(c(2)),
        of("Send", 16 * MIB).target(c(1.5)),
        of("Window", 8).target(c(0.7)),
        of("Barrier", 0).target(c(1)),
        of("Allreduce", 8).target(c(1)),
        of("Allreduce", MIB).target(c(1.7)),
        of("Bcast", MIB).target(c(2)),
        of("Gather", 64 * KIB).target(c(2)),
        of("Alltoall", KIB).target(c(1)),
        of("Alltoall", MIB).target(c(1.5)),
        of("Send", 8).transport(Transport.TCP).target(c(0.9)),
        of("Send", MIB).transport(Transport.TCP).target(c(0.8)),
        of("Barrier", 0).ranks(8).target(c(1.5)),
        of("Allreduce", 8).ranks(8).target(c(1.5)),
        of("Allreduce", MIB).ranks(8).target(c(1)),
        of("Send", 8).transport(Transport.MPI_SHM).target(Target.overC(0.3)),
        of("Send", 8).transport(Transport.MPI_TCP).target(Target.overC(0.3)),
        of("Send", MIB).transport(Transport.MPI_TCP).target(c(0.8)),
        objects("Send", 1, "particle").target(mpjExpress(50)),
        objects("Send", 1, "string").target(mpjExpress(50)),
        objects("Send", 1000, "particle").target(mpjExpress(5)),
        objects("Send", 10, "map").target(mpjExpress(5)),
        objects("Send", 256, "row").target(mpjExpress(8)),
        objects("Bcast", 1, "particle").target(mpjExpress(50)),
        objects("Gather", 1, "string").target(mpjExpress(50)),
        objects("Allgather", 1, "particle").target(mpjExpress(50)),
        objects("Scatter", 1000, "particle").target(mpjExpress(5)),
        objects("Alltoall", 10, "map").target(mpjExpress(5)),
        objects("Reduce", 1000, "particle").reduction("MERGE").target(mpjExpress(5)),
        objects("Allreduce", 1, "particle").reduction("MERGE").target(mpjExpress(50)),
        objects("Bcast", 256, "row").target(mpjExpress(8)),
        objects("Allgather", 256, "row").target(mpjExpress(8)),
        Cell.program("bench.rank.Empty").ranks(4).target(mpjExpress(2)),
        of("Send", 8000).variant("column").target(c(0.5)),
        of("Send", 128 * KIB).variant("block").target(c(0.5)),
        of("Send_init", 8).target(c(0.5)),
        of("Send_init", 64 * KIB).target(c(0.5)),
        of("Allreduce", 8).reduction("USER").target(c(0.5)),
        of("Allreduce", MIB).reduction("USER").target(c(0.5)),
        of("Pack", 64).target(c(0.5)),
        of("Pack", 64 * KIB).target(c(0.5)),
        of("Split", 0).target(c(0.5)),
        objects("Send", 1, "tree"),
        objects("Send", 1, "records"),
        objects("Send", 100, "wide"),
        objects("Send", 1, "hooked"),
        objects("Send", 1000, "hooked"),
        objects("Bcast", 1000, "particle").ranks(4),
        objects("Gather", 1000, "particle").ranks(4),
        objects("Allgather", 1, "particle").ranks(4),
        // These two are compared with each other.
        objects("Send", 1, "particle").variant("first").target(Target.NONE),
        objects("ByHand", 1, "particle").variant("first").target(Target.NONE));
  }

  static List<Cell> programs() {
    List<Cell> cells = new ArrayList<>();
    for (int ranks : new int[] {2, 8}) {
      for (String example : List.of("RayTracer", "KMeansArrays", "Heat", "SampleSort")) {
        cells.add(Cell.program("examples." + example).ranks(ranks));
      }
      cells.add(of("bench.rank.Footprint", 0).variant("memory").ranks(ranks));
    }
    return cells;
  }
}
