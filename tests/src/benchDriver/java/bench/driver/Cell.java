package bench.driver;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * One thing to time.
 *
 * @param size the bytes that one rank sends to one other, or the objects if the type is a shape
 * @param type a datatype in upper case, or a shape of object in lower case
 * @param jdk a feature release, or 0 for the driver's own
 */
record Cell(
    String operation,
    int size,
    String type,
    String reduction,
    String variant,
    int ranks,
    Transport transport,
    int jdk,
    Target target) {
  static final int KIB = 1 << 10;
  static final int MIB = 1 << 20;

  private static final String PLAIN = "plain";
  private static final int THREADS = 4;

  /** An operation on doubles between two ranks. */
  static Cell of(String operation, int size) {
    return new Cell(operation, size, "DOUBLE", "SUM", PLAIN, 2, Transport.SHM, 0, Target.FLOOR);
  }

  /** A main class, timed from launch to exit. */
  static Cell program(String mainClass) {
    return of(mainClass, 0).variant("program").target(Target.mpjExpress(1));
  }

  static Cell objects(String operation, int count, String shape) {
    return of(operation, count).type(shape).target(Target.mpjExpress(1));
  }

  Cell type(String type) {
    return new Cell(operation, size, type, reduction, variant, ranks, transport, jdk, target);
  }

  Cell reduction(String reduction) {
    return new Cell(operation, size, type, reduction, variant, ranks, transport, jdk, target);
  }

  Cell variant(String variant) {
    return new Cell(operation, size, type, reduction, variant, ranks, transport, jdk, target);
  }

  Cell ranks(int ranks) {
    return new Cell(operation, size, type, reduction, variant, ranks, transport, jdk, target);
  }

  Cell transport(Transport transport) {
    return new Cell(operation, size, type, reduction, variant, ranks, transport, jdk, target);
  }

  Cell jdk(int jdk) {
    return new Cell(operation, size, type, reduction, variant, ranks, transport, jdk, target);
  }

  Cell target(Target target) {
    return new Cell(operation, size, type, reduction, variant, ranks, transport, jdk, target);
  }

  boolean isProgram() {
    return variant.equals("program");
  }

  /** Whether the figure is added resident memory, not time. */
  boolean isMemory() {
    return variant.equals("memory");
  }

  /** Whether only a new job's first round trip counts. */
  boolean isFirstMessage() {
    return variant.equals("first");
  }

  boolean isThreaded() {
    return variant.equals("threads");
  }

  boolean hasObjects() {
    return Character.isLowerCase(type.charAt(0));
  }

  boolean isStartUp() {
    return operation.equals("bench.rank.Empty");
  }

  boolean isCrowded() {
    return ranks * (isThreaded() ? THREADS : 1) > Runtime.getRuntime().availableProcessors();
  }

  boolean runsOn(Peer peer) {
    if (transport.isSystemMpi()) {
      return peer == Peer.OURS || peer == Peer.OPEN_MPI;
    }
    boolean hasTwin = isProgram() ? isStartUp() : !hasObjects();
    boolean needsExtensions =
        operation.matches("Pack|Exscan|I(?![bsr]?send).*") || variant.matches("list|direct|heap");
    return switch (peer) {
      case OURS -> true;
      // Over TCP it needs its daemons.
      case MPJ_EXPRESS -> !needsExtensions && !isMemory() && transport == Transport.SHM;
      case OPEN_MPI -> hasTwin && !isMemory();
      // MPICH never yields, so that a crowded barrier takes whole time slices.
      case MPICH -> hasTwin && !isMemory() && !isCrowded() && transport == Transport.SHM;
    };
  }

  /** Cells with equal keys can take turns in one job. */
  List<Object> jobKey() {
    return List.of(ranks, transport, jdk, isThreaded());
  }

  /** The order that makes the ranks set this cell up. */
  String order() {
    return String.join(" ", "cell", operation, String.valueOf(size), type, reduction, variant);
  }

  /** The operation and size, then whatever is not the default. */
  String name() {
    List<String> words = new ArrayList<>();
    words.add(isStartUp() ? "Start-up" : operation.substring(operation.lastIndexOf('.') + 1));
    if (hasObjects()) {
      words.add(size + "x" + type);
    } else if (!isProgram() && !isMemory() && !operation.matches("I?[Bb]arrier|Split|clone")) {
      words.add(sizeText());
    }
    if (!hasObjects() && !type.equals("DOUBLE")) {
      words.add(type);
    }
    if (!reduction.equals("SUM")) {
      words.add(reduction);
    }
    if (!variant.equals(PLAIN) && !isProgram()) {
      words.add(variant);
    }
    if (transport != Transport.SHM) {
      words.add(transport.name().toLowerCase(Locale.ROOT));
    }
    if (jdk != 0) {
      words.add("jdk" + jdk);
    }
    if (ranks != 2) {
      words.add("np" + ranks);
    }
    return String.join(" ", words);
  }

  private String sizeText() {
    if (size == 0 || size % KIB != 0) {
      return size + "B";
    }
    return size % MIB == 0 ? size / MIB + "MiB" : size / KIB + "KiB";
  }
}
