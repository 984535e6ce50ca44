package bench.driver;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The command line. */
final class Options {
  static final String USAGE =
      """
      Usage: tests/bench.sh [rows|sweep|programs] [OPTION...]
             tests/bench.sh report FILE.tsv [--only PATTERN] [--svg FILE.svg]

        --only PATTERN  the cells whose names contain this regular expression
        --cell TEXT     one cell of your own: "OPERATION BYTES RANKS [TYPE [REDUCTION [VARIANT]]]"
        --list          name the cells and stop
        --peers LIST    some of ours,mpje,openmpi,mpich
        --rounds N      how often the libraries take turns
        --warm MILLIS   how long the JIT gets for each cell
        --isolate       a new job for each cell
        --tsv FILE      where the results go (default: build/bench/MODE.tsv, with options trial.tsv)
      """;

  final String mode;
  List<Cell> cells;
  Effort effort = Effort.THOROUGH;
  Pattern only = Pattern.compile("");
  List<Peer> peers = List.of(Peer.values());
  Path tsv;
  Path svg;
  boolean list;
  boolean isolate;
  boolean help;

  Options(Path root, String[] args) {
    Deque<String> words = new ArrayDeque<>(List.of(args));
    mode = words.isEmpty() || words.peek().startsWith("-") ? "rows" : words.pop();
    switch (mode) {
      case "rows" -> cells = Rows.headline();
      case "programs" -> {
        cells = Rows.programs();
        effort = effort.rounds(5);
      }
      case "sweep" -> {
        cells = Sweep.cells();
        effort = Effort.BRISK;
      }
      case "report" -> tsv = Path.of(value(mode, words));
      default -> throw new IllegalArgumentException("no mode is named " + mode);
    }
    boolean plain = words.isEmpty();
    List<Cell> own = List.of();
    while (!words.isEmpty()) {
      String option = words.pop();
      switch (option) {
        case "--only" -> only = Pattern.compile(value(option, words));
        case "--cell" ->
            own = Stream.concat(own.stream(), Stream.of(cell(value(option, words)))).toList();
        case "--list" -> list = true;
        case "--peers" ->
            peers = Stream.of(value(option, words).split(",")).map(Options::peer).toList();
        case "--rounds" -> effort = effort.rounds(number(value(option, words), 1));
        case "--warm" -> effort = effort.warmMillis(number(value(option, words), 0));
        case "--isolate" -> isolate = true;
        case "--tsv" -> tsv = Path.of(value(option, words));
        case "--svg" -> svg = Path.of(value(option, words));
        case "-h", "--help" -> help = true;
        default -> throw new IllegalArgumentException("no option is named " + option);
      }
    }
    if (!own.isEmpty()) {
      cells = own;
    }
    if (tsv == null) {
      // A quick trial must not replace the results of a whole run.
      tsv = root.resolve("build/bench/" + (plain ? mode : "trial") + ".tsv");
    }
  }

  boolean selects(String name) {
    return only.matcher(name).find();
  }

  private static String value(String option, Deque<String> words) {
    if (words.isEmpty()) {
      throw new IllegalArgumentException(option + " needs a value");
    }
    return words.pop();
  }

  private static int number(String text, int least) {
    if (!text.matches("\\d{1,9}") || Integer.parseInt(text) < least) {
      throw new IllegalArgumentException(text + " is not a whole number of at least " + least);
    }
    return Integer.parseInt(text);
  }

  private static Peer peer(String key) {
    return Arrays.stream(Peer.values())
        .filter(peer -> peer.key.equalsIgnoreCase(key.strip()))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("no peer is named " + key));
  }

  private static Cell cell(String text) {
    String[] words = text.strip().split("\\s+");
    if (words.length < 3) {
      throw new IllegalArgumentException("a cell needs an operation, a size and ranks: " + text);
    }
    Cell cell = Cell.of(words[0], number(words[1], 0)).ranks(number(words[2], 1));
    return cell.type(words.length > 3 ? words[3] : cell.type())
        .reduction(words.length > 4 ? words[4] : cell.reduction())
        .variant(words.length > 5 ? words[5] : cell.variant());
  }
}
