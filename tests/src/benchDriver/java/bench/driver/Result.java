package bench.driver;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** What the libraries made of one cell. A figure that was not measured is NaN. */
final class Result {
  private final Cell cell;
  private final Map<Peer, Double> best = new EnumMap<>(Peer.class);
  private final Map<Peer, Long> digests = new EnumMap<>(Peer.class);
  private final Map<Peer, String> failures = new EnumMap<>(Peer.class);

  Result(Cell cell) {
    this.cell = cell;
  }

  Cell cell() {
    return cell;
  }

  void add(Peer peer, double round) {
    best.merge(peer, round, Math::min);
  }

  void digest(Peer peer, long digest) {
    digests.put(peer, digest);
  }

  void fail(Peer peer, String reason) {
    failures.put(peer, reason);
    best.remove(peer);
  }

  boolean hasFailed(Peer peer) {
    return failures.containsKey(peer);
  }

  /** The best round, in microseconds or megabytes. */
  double of(Peer peer) {
    return best.getOrDefault(peer, Double.NaN);
  }

  /** Our speed as a multiple of the faster C library's. */
  double timesC() {
    return lesser(of(Peer.OPEN_MPI), of(Peer.MPICH)) / of(Peer.OURS);
  }

  double timesMpjExpress() {
    return of(Peer.MPJ_EXPRESS) / of(Peer.OURS);
  }

  /** Our speed as a multiple of the fastest peer's, and zero if ours is broken. */
  double timesFastest() {
    return isBroken() ? 0 : lesser(timesC(), timesMpjExpress());
  }

  private static double lesser(double a, double b) {
    return Double.isNaN(a) || b < a ? b : a;
  }

  boolean isBroken() {
    return hasFailed(Peer.OURS) || differsFromC(Peer.OURS);
  }

  private boolean differsFromC(Peer peer) {
    Long expected = digests.getOrDefault(Peer.OPEN_MPI, digests.get(Peer.MPICH));
    return expected != null && digests.containsKey(peer) && !expected.equals(digests.get(peer));
  }

  String target() {
    if (cell.isMemory()) {
      return "under " + Figures.exact(Target.ADDED_MEGABYTES) + " MB";
    }
    if (cell.target().microsOverC() > 0) {
      return "C + " + Figures.exact(cell.target().microsOverC()) + " us";
    }
    List<String> parts = new ArrayList<>();
    if (cell.target().timesC() > 0) {
      parts.add(Figures.exact(cell.target().timesC()) + "x C");
    }
    if (cell.target().timesMpjExpress() > 0 && cell.runsOn(Peer.MPJ_EXPRESS)) {
      parts.add(Figures.exact(cell.target().timesMpjExpress()) + "x MPJ Express");
    }
    return String.join(", ", parts);
  }

  /** "met", "MISSED", "BROKEN", or nothing when there is no yardstick. */
  String verdict() {
    if (isBroken()) {
      return "BROKEN";
    }
    double margin =
        cell.isMemory()
            ? Target.ADDED_MEGABYTES / Math.max(0, of(Peer.OURS))
            : lesser(
                margin(timesC(), cell.target().timesC()),
                margin(timesMpjExpress(), cell.target().timesMpjExpress()));
    if (cell.target().microsOverC() > 0) {
      margin = (of(Peer.OPEN_MPI) + cell.target().microsOverC()) / of(Peer.OURS);
    }
    if (Double.isNaN(margin)) {
      return "";
    }
    return margin >= 1 ? "met" : "MISSED";
  }

  private static double margin(double reached, double wanted) {
    return wanted > 0 ? reached / wanted : Double.NaN;
  }

  List<String> notes() {
    List<String> notes = new ArrayList<>();
    for (Peer peer : Peer.values()) {
      if (hasFailed(peer)) {
        notes.add(peer.title + " " + failures.get(peer));
      } else if (peer != Peer.MPJ_EXPRESS && differsFromC(peer)) {
        // MPJ Express is let off: it writes to buffers that a collective should ignore.
        notes.add(peer.title + " delivered other data than C");
      }
    }
    return notes;
  }
}
