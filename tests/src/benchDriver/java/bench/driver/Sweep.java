package bench.driver;

import static bench.driver.Cell.KIB;
import static bench.driver.Cell.MIB;
import static bench.driver.Cell.objects;
import static bench.driver.Cell.of;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The search for slow corners. It varies one dimension at a time around a few common cells. */
final class Sweep {
  private static final int[] SMALL_AND_LARGE = {8, 256 * KIB};
  private static final String COLLECTIVES =
      "Bcast Gather Scatter Allgather Alltoall Reduce Allreduce Reduce_scatter Scan";

  private final Set<Cell> cells = new LinkedHashSet<>();

  private Sweep() {}

  static List<Cell> cells() {
    Sweep sweep = new Sweep();
    sweep.sizes();
    sweep.operations();
    sweep.typesAndReductions();
    sweep.buffers();
    sweep.objectShapes();
    sweep.rankCounts();
    sweep.settings();
    return List.copyOf(sweep.cells);
  }

  private void sizes() {
    for (String operation : words("Send Bcast Allreduce Alltoall")) {
      for (int size : new int[] {0, 8, 104, 1000, 100_008, 1_000_008, 64 * MIB}) {
        cells.add(of(operation, size));
      }
      for (int threshold : new int[] {2 * KIB, 8 * KIB, 32 * KIB, 128 * KIB}) {
        cells.add(of(operation, threshold - 8));
        cells.add(of(operation, threshold + 8));
      }
    }
    for (int size : new int[] {1, 33, 57, 257, 4099, 65_537, 4 * MIB + 1}) {
      cells.add(of("Send", size).type("BYTE"));
    }
  }

  private void operations() {
    each("Ssend Bsend Rsend Isend Issend Ibsend Irsend Send_init Ssend_init Probe Pack", 2);
    each("Sendrecv Sendrecv_replace Gatherv Scatterv Allgatherv Alltoallv Exscan", 2);
    each("Ibcast Igather Iscatter Iallgather Ialltoall Ialltoallv", 2);
    each("Ireduce Iallreduce Ireduce_scatter Iscan", 2);
    each(COLLECTIVES, 2);
    for (int size : new int[] {8, KIB, 16 * KIB}) {
      cells.add(of("Window", size));
    }
    for (String operation : words("Isend Sendrecv Gather Scatter Allgather Reduce Scan")) {
      cells.add(of(operation, 4 * KIB));
      cells.add(of(operation, 8 * MIB));
    }
  }

  private void typesAndReductions() {
    for (String type : words("BYTE BOOLEAN CHAR SHORT INT LONG FLOAT")) {
      cells.add(of("Send", 8).type(type));
      cells.add(of("Send", 256 * KIB).type(type));
    }
    reductions("DOUBLE FLOAT", "SUM PROD MAX MIN");
    reductions("INT", "SUM PROD MAX MIN BAND BOR BXOR");
    reductions("LONG SHORT BYTE", "SUM MAX");
    reductions("BOOLEAN", "LAND LOR LXOR");
    reductions("INT2", "MAXLOC MINLOC");
    reductions("DOUBLE", "USER");
  }

  private void buffers() {
    for (String variant : words("direct heap")) {
      variants("Send Allreduce", variant, 2);
    }
    for (String variant : words("contiguous column block indexed")) {
      cells.add(of("Send", 128).variant(variant));
      cells.add(of("Bcast", 8000).variant(variant));
    }
    cells.add(of("Send", 2 * MIB).variant("block"));
    cells.add(of("Send", 256 * KIB).variant("indexed"));
    cells.add(of("Pack", 8000).variant("column"));
  }

  private void objectShapes() {
    for (int count : new int[] {1, 1000}) {
      for (String operation : words("Send Isend Bcast Gather Scatter Allgather Alltoall")) {
        cells.add(objects(operation, count, "particle"));
      }
      cells.add(objects("Send", count, "string"));
      // To be read beside the arrays above: MPJ Express takes no lists.
      cells.add(objects("Send", count, "particle").variant("list"));
    }
    cells.add(objects("Bcast", 256, "row").ranks(8));
    cells.add(objects("Alltoall", 100, "particle").ranks(8));
  }

  private void rankCounts() {
    for (int ranks : new int[] {2, 3, 4, 8, 16}) {
      for (String operation : words("Barrier Ibarrier Split clone")) {
        cells.add(of(operation, 0).ranks(ranks));
      }
    }
    each(COLLECTIVES + " Sendrecv", 3);
    each("Send Bcast Allreduce Alltoall Iallreduce Gatherv", 4);
    each(COLLECTIVES + " Sendrecv", 8);
    each("Bcast Allgather Allreduce Alltoall", 16);
    for (String operation : words("Bcast Allgather Allreduce Alltoall")) {
      cells.add(of(operation, 4 * KIB).ranks(8));
    }
  }

  private void settings() {
    variants("Send Isend", "anysource", 2);
    variants("Send Allreduce", "subcomm", 4);
    variants("Send Allreduce", "threads", 2);
    for (int jdk : new int[] {17, 25}) {
      cells.add(objects("Send", 1000, "particle").jdk(jdk));
      for (int size : SMALL_AND_LARGE) {
        cells.add(of("Send", size).jdk(jdk));
        cells.add(of("Allreduce", size).jdk(jdk));
      }
    }
  }

  private void each(String operations, int ranks) {
    variants(operations, "plain", ranks);
  }

  private void variants(String operations, String variant, int ranks) {
    for (String operation : words(operations)) {
      for (int size : SMALL_AND_LARGE) {
        cells.add(of(operation, size).variant(variant).ranks(ranks));
      }
    }
  }

  private void reductions(String types, String reductions) {
    for (String type : words(types)) {
      for (String reduction : words(reductions)) {
        cells.add(of("Allreduce", 256 * KIB).type(type).reduction(reduction));
      }
    }
  }

  private static String[] words(String text) {
    return text.split(" ");
  }
}
