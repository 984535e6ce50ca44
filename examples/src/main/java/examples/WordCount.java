package examples;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import mpi.Intracomm;
import mpi.MPI;

/** Prints the ten commonest words of a text in UTF-8. Argument: [FILE]. */
public class WordCount {
  public static void main(String[] args) throws IOException {
    args = MPI.Init(args);
    String file = args.length > 0 ? args[0] : "LICENSE";
    Intracomm world = MPI.COMM_WORLD;

    List<List<String>> shares = world.Rank() == 0 ? share(file, world.Size()) : null;
    List<String> lines = world.scatterObjects(shares, 0);
    Map<String, Integer> counts = world.reduceObject(count(lines), WordCount::merge, 0);

    if (world.Rank() == 0) {
      counts.entrySet().stream()
          .sorted(
              Map.Entry.<String, Integer>comparingByValue()
                  .reversed()
                  .thenComparing(Map.Entry.comparingByKey()))
          .limit(10)
          .forEach(entry -> System.out.println(entry.getValue() + " " + entry.getKey()));
    }
    MPI.Finalize();
  }

  private static List<List<String>> share(String file, int ranks) throws IOException {
    List<List<String>> shares = new ArrayList<>();
    for (int rank = 0; rank < ranks; rank++) {
      shares.add(new ArrayList<>());
    }
    List<String> lines = Files.readAllLines(Paths.get(file));
    for (int i = 0; i < lines.size(); i++) {
      shares.get(i % ranks).add(lines.get(i));
    }
    return shares;
  }

  private static Map<String, Integer> count(List<String> lines) {
    Map<String, Integer> counts = new HashMap<>();
    for (String line : lines) {
      for (String word : line.toLowerCase(Locale.ROOT).split("[^\\p{L}\\p{M}]+")) {
        if (!word.isEmpty()) {
          counts.merge(word, 1, Integer::sum);
        }
      }
    }
    return counts;
  }

  private static Map<String, Integer> merge(Map<String, Integer> a, Map<String, Integer> b) {
    Map<String, Integer> sum = new HashMap<>(a);
    b.forEach((word, count) -> sum.merge(word, count, Integer::sum));
    return sum;
  }
}
