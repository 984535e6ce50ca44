package bench.driver;

import static java.util.Map.entry;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Spells out a cell's name, which is made for typing, for the readers of a table or chart. */
final class Label {
  private static final Map<String, String> PHRASES =
      Map.ofEntries(
          entry("Window", "64 Isends and Waitall"),
          entry("ByHand", "java.io and Send"),
          entry("Send_init", "Persistent send"),
          entry("Start-up", "Start and end"),
          entry("Footprint", "One rank"),
          entry("memory", "added memory"),
          entry("KMeansArrays", "KMeans"),
          entry("USER", "user's operation"),
          entry("MERGE", "user's operation"),
          entry("column", "matrix column"),
          entry("block", "2-D block"),
          entry("first", "first message"),
          entry("1xparticle", "one small object"),
          entry("1xstring", "one string"),
          entry("1000xparticle", "1,000 small objects"),
          entry("10xmap", "10 HashMaps of 100 entries"),
          entry("256xrow", "double[256][256] as objects"),
          entry("1xtree", "a tree of 1,023 nodes"),
          entry("1xrecords", "a list of 1,000 records"),
          entry("100xwide", "100 objects of 24 fields"),
          entry("1xhooked", "one object with writeObject"),
          entry("1000xhooked", "1,000 objects with writeObject"));

  private Label() {}

  static String of(Cell cell) {
    return Stream.of(cell.name().split(" "))
        .map(word -> PHRASES.getOrDefault(word, word))
        .map(word -> word.replaceFirst("^(\\d+)(B|KiB|MiB)$", "$1 $2"))
        .map(word -> word.replaceFirst("^np(\\d+)$", "$1 ranks"))
        .collect(Collectors.joining(", "));
  }
}
