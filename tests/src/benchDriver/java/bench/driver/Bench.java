package bench.driver;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Times mpj-rs beside MPJ Express and MPI in C. {@code tests/bench.sh} starts it.
 *
 * <p>A machine's speed drifts for seconds at a time. So the libraries take turns on each cell, a
 * cell's rounds are spread over the whole run, and each library keeps its best round.
 */
public final class Bench {
  private static final Path ROOT = Path.of(System.getProperty("bench.root", "")).toAbsolutePath();

  private Bench() {}

  /**
   * Exits with 1 if ours failed or gave wrong data, and 2 for a bad command. A miss is no error.
   */
  public static void main(String[] args) throws IOException {
    try {
      Options options = new Options(ROOT, args);
      if (options.help) {
        System.out.print(Options.USAGE);
      } else if (options.mode.equals("report")) {
        report(options);
      } else if (options.list) {
        selected(options).forEach(result -> System.out.println(result.cell().name()));
      } else if (!run(options)) {
        System.exit(1);
      }
    } catch (InterruptedIOException e) {
      System.err.println("bench: " + e.getMessage());
    } catch (NoSuchFileException e) {
      System.err.println("bench: no such file: " + e.getMessage());
      System.exit(2);
    } catch (IllegalArgumentException e) {
      System.err.print("bench: " + e.getMessage() + "\n\n" + Options.USAGE);
      System.exit(2);
    }
  }

  private static void report(Options options) throws IOException {
    List<Tsv.Line> lines =
        Tsv.read(options.tsv).stream().filter(line -> options.selects(line.text("name"))).toList();
    System.out.print(Table.of(lines, "label"));
    if (options.svg != null) {
      Files.writeString(options.svg, Chart.of(lines));
    }
  }

  private static List<Result> selected(Options options) {
    List<Result> results =
        options.cells.stream()
            .filter(cell -> options.selects(cell.name()))
            .map(Result::new)
            .toList();
    if (results.isEmpty()) {
      throw new IllegalArgumentException("no cell's name matches " + options.only + "; see --list");
    }
    return results;
  }

  private static boolean run(Options options) throws IOException {
    List<Result> results = new ArrayList<>(selected(options));
    Map<Object, List<Result>> groups = new LinkedHashMap<>();
    for (Result result : results) {
      Object key = options.isolate ? result : result.cell().jobKey();
      groups.computeIfAbsent(key, unused -> new ArrayList<>()).add(result);
    }
    Launchers launchers = launchers();
    for (List<Result> group : groups.values()) {
      measure(group, launchers, options);
    }
    launchers.requireOpen();
    if (options.mode.equals("sweep")) {
      results.sort(Comparator.comparingDouble(Result::timesFastest));
    }
    List<Tsv.Line> lines = results.stream().map(Tsv::line).toList();
    System.out.println(Table.of(lines, "name"));
    summarize(results);
    Tsv.write(options.tsv, lines);
    System.out.println("Wrote " + options.tsv);
    return results.stream().noneMatch(Result::isBroken);
  }

  /** They are closed when the JVM ends, so that Ctrl-C leaves nothing either. */
  private static Launchers launchers() throws IOException {
    Path home = ROOT.resolve(System.getProperty("bench.home", "build/dist"));
    String classPath = System.getProperty("java.class.path");
    Launchers launchers = new Launchers(ROOT, home, classPath);
    Runnable cleanUp =
        () -> {
          try {
            launchers.close();
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        };
    Runtime.getRuntime().addShutdownHook(new Thread(cleanUp));
    return launchers;
  }

  private static void measure(List<Result> group, Launchers launchers, Options options)
      throws IOException {
    List<Timer> timers =
        options.peers.stream().map(peer -> new Timer(launchers, peer, options.effort)).toList();
    for (int round = 1; round <= options.effort.rounds(); round++) {
      for (Result result : group) {
        progress("round " + round + " of " + options.effort.rounds() + ": " + result.cell().name());
        for (Timer timer : timers) {
          timer.round(result);
        }
      }
    }
    for (Timer timer : timers) {
      timer.close();
    }
    progress("");
  }

  private static void progress(String text) {
    if (System.console() != null) {
      System.err.print("\r\033[K" + text);
    }
  }

  private static void summarize(List<Result> results) {
    Map<String, List<String>> cellsByNote = new LinkedHashMap<>();
    for (Result result : results) {
      for (String note : result.notes()) {
        cellsByNote.computeIfAbsent(note, unused -> new ArrayList<>()).add(result.cell().name());
      }
    }
    cellsByNote.forEach(
        (note, names) ->
            System.out.printf(
                "%s (%s)%n",
                note, names.size() > 8 ? names.size() + " cells" : String.join(", ", names)));
    List<String> verdicts =
        results.stream().map(Result::verdict).filter(verdict -> !verdict.isEmpty()).toList();
    System.out.printf(
        "%d of %d targets met.%n",
        verdicts.stream().filter("met"::equals).count(), verdicts.size());
  }
}
