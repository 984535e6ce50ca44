package mpi.internal;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.Charset;
import java.nio.file.Paths;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Starts jobs from a JVM, and tells {@code Init} how this process was started. */
public final class Launch {
  private static final String RANKS = "mpj.np";

  /** Our launcher puts the rank, the number of ranks and the device before the user's arguments. */
  static String[] prefix;

  private Launch() {}

  /** The arguments without those that our launcher added, if they are still there. */
  public static String[] userArguments(String[] args) {
    if (args == null) {
      return new String[0];
    }
    if (prefix != null && Arrays.equals(prefix, Arrays.copyOf(args, prefix.length))) {
      return Arrays.copyOfRange(args, prefix.length, args.length);
    }
    return args;
  }

  /** Makes an exception from {@code main} end the job, if our launcher has not seen to that. */
  public static void watchMain() {
    if (prefix == null) {
      SystemRank.watchMainThread();
    }
  }

  /** A shell from {@code srun --pty} looks like a job of one rank, which the user does not mean. */
  public static boolean isOnlyToStartRanks() {
    return prefix == null
        && System.getProperty(RANKS) != null
        && "1".equals(System.getenv("SLURM_STEP_NUM_TASKS"));
  }

  /** Under {@code -Dmpj.np=N}, runs this program on N ranks and exits. Otherwise it returns. */
  public static void startRanksIfAsked(String[] args) {
    String ranks = System.getProperty(RANKS);
    if (ranks == null) {
      return;
    }
    String[] arguments = userArguments(args);
    List<String> words = new ArrayList<>(Arrays.asList("-np", ranks));
    words.addAll(optionsForRanks());
    Collections.addAll(words, "--", mainClassOrJar(arguments));
    Collections.addAll(words, arguments);
    System.exit(run(words.toArray(new String[0])));
  }

  /** Runs the launcher on a command line, and gives its exit code. */
  public static int run(String[] args) {
    NativeLoader.load();
    List<String> words = new ArrayList<>();
    words.add(libraryLocation());
    words.add(System.getProperty("java.home"));
    words.add(System.getProperty("java.class.path", ""));
    words.addAll(NativeLoader.optionsForRanks());
    Collections.addAll(words, args);
    System.out.flush();
    System.err.flush();
    Charset ofCommandLines = Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8"));
    return Native.launch(String.join("\0", words).getBytes(ofCommandLines));
  }

  /** Ends the job of {@link #run} from another thread. The launcher says where each rank was. */
  public static void stop() {
    NativeLoader.load();
    Native.stopLauncher();
  }

  /** The jar or folder that this class came from. */
  private static String libraryLocation() {
    CodeSource source = Launch.class.getProtectionDomain().getCodeSource();
    try {
      if (source != null && "file".equals(source.getLocation().getProtocol())) {
        URI place = source.getLocation().toURI();
        // File takes no address with a host, such as that of a network share.
        return place.getAuthority() == null
            ? new File(place).getPath()
            : Paths.get(place).toString();
      }
    } catch (URISyntaxException | IllegalArgumentException e) {
      throw new Failure("cannot make a file name of " + source.getLocation(), e);
    }
    throw new Failure("to start ranks, mpj.jar must be a file on the class path");
  }

  /**
   * This JVM's options, without those that are for one process only or that ranks inherit anyway.
   */
  public static List<String> optionsForRanks() {
    List<String> options =
        new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
    for (String name : Arrays.asList("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")) {
      for (String inherited : System.getenv().getOrDefault(name, "").split("\\s+")) {
        options.remove(inherited);
      }
    }
    options.removeIf(
        option ->
            !option.startsWith("-")
                || option.startsWith("-D" + RANKS + "=")
                || option.startsWith("-agentlib:jdwp")
                || option.startsWith("-Xrunjdwp")
                || option.startsWith("-Dcom.sun.management.jmxremote"));
    return options;
  }

  /** The JVM records its program and arguments only as one text, joined by spaces. */
  private static String mainClassOrJar(String[] arguments) {
    String command = System.getProperty("sun.java.command", "");
    String classPath = System.getProperty("java.class.path", "");
    boolean isJar = classPath.endsWith(".jar") && (command + " ").startsWith(classPath + " ");
    String program = isJar ? classPath : command.split(" ", 2)[0];
    if (!command.substring(program.length()).trim().equals(String.join(" ", arguments).trim())) {
      throw new Failure(
          "-D"
              + RANKS
              + " starts the program again on each rank, so it must be a compiled class or a jar"
              + " whose main passes its arguments to Init unchanged. This JVM runs: "
              + command);
    }
    return program;
  }
}
