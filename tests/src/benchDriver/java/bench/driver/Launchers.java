package bench.driver;

import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Knows how each library is installed and started. Everything that it makes lies in one folder. */
final class Launchers implements AutoCloseable {
  private static final Path MPJ_EXPRESS_JARS = Path.of("/usr/share/mpj/lib");

  private final Path root;
  private final Path home;
  private final String classPath;
  private final Path scratch = Files.createTempDirectory("mpj-bench");
  private boolean closed;

  /**
   * @param root the checkout
   * @param home the distribution to time
   * @param classPath the ranks' classes, without any library
   */
  Launchers(Path root, Path home, String classPath) throws IOException {
    this.root = root;
    this.home = home;
    this.classPath = classPath;
  }

  /** The command that runs a main class, or its twin in C, on the cell's ranks. */
  ProcessBuilder job(Peer peer, Cell cell, String mainClass, List<String> arguments)
      throws IOException {
    requireOpen();
    ProcessBuilder builder = peer.isC() ? inScratch(List.of()) : withJdk(cell);
    List<String> command = builder.command();
    boolean isOnOpenMpi = peer == Peer.OURS && cell.transport().isSystemMpi();
    switch (isOnOpenMpi ? Peer.OPEN_MPI : peer) {
      case OURS -> {
        Path mpjrun = home.resolve("bin/mpjrun.sh");
        require(Files.isExecutable(mpjrun), "run make dist");
        command.add(mpjrun.toString());
        if (cell.transport() == Transport.TCP) {
          builder.environment().put("MPJ_TCP_GROUPS_OF", "1");
        }
      }
      case MPJ_EXPRESS -> {
        Path express = mpjExpressHome();
        builder.environment().put("MPJ_HOME", express.toString());
        command.addAll(List.of(java(cell), "-jar", express + "/lib/starter.jar"));
      }
      case OPEN_MPI -> {
        command.addAll(List.of("mpirun.openmpi", "--oversubscribe"));
        // Jobs that share its folder for sessions can remove that under each other.
        command.addAll(List.of("--mca", "orte_tmpdir_base", scratch.toString()));
        command.addAll(cell.transport().openMpiFlags);
        if (cell.isCrowded()) {
          // It would work this out for ranks, but not for threads or under an affinity mask.
          command.addAll(List.of("--mca", "mpi_yield_when_idle", "1", "--bind-to", "none"));
        }
        if (System.getProperty("user.name").equals("root")) {
          command.add("--allow-run-as-root");
        }
      }
      case MPICH -> command.addAll(List.of("mpirun.mpich", "-bind-to", "core"));
    }
    command.addAll(List.of("-np", String.valueOf(cell.ranks())));
    if (peer.isC()) {
      command.add(twin(peer).toString());
    } else if (isOnOpenMpi) {
      builder.environment().put("MPJ_MPI_ONLY", "1");
      command.addAll(List.of(java(cell), "-cp", withLibrary(), mainClass));
    } else {
      command.addAll(cell.transport().mpjrunFlags);
      command.addAll(List.of("-cp", classPath, mainClass));
    }
    command.addAll(arguments);
    return builder;
  }

  /** The command that runs the cell's main class with no launcher. */
  ProcessBuilder plainJvm(Cell cell) throws IOException {
    return withJdk(cell).command(java(cell), "-cp", withLibrary(), cell.operation());
  }

  private String withLibrary() {
    return home.resolve("lib/mpj.jar") + File.pathSeparator + classPath;
  }

  private ProcessBuilder inScratch(List<String> command) {
    return new ProcessBuilder(new ArrayList<>(command)).directory(scratch.toFile());
  }

  private ProcessBuilder withJdk(Cell cell) throws IOException {
    ProcessBuilder builder = inScratch(List.of());
    Path jdk = jdk(cell.jdk());
    Map<String, String> environment = builder.environment();
    environment.put("JAVA_HOME", jdk.toString());
    environment.put("MPJ_HOME", home.toString());
    environment.put("PATH", jdk.resolve("bin") + File.pathSeparator + environment.get("PATH"));
    return builder;
  }

  private static String java(Cell cell) throws IOException {
    return jdk(cell.jdk()).resolve("bin/java").toString();
  }

  private static Path jdk(int version) throws IOException {
    if (version == 0 || version == Runtime.version().feature()) {
      return Path.of(System.getProperty("java.home"));
    }
    String variable = "JDK" + version + "_HOME";
    if (System.getenv(variable) != null) {
      return Path.of(System.getenv(variable));
    }
    Pattern wanted = Pattern.compile("JAVA_VERSION=\"" + version + "[.\"]");
    File[] installed = new File("/usr/lib/jvm").listFiles();
    for (File folder : installed == null ? new File[0] : installed) {
      Path release = folder.toPath().resolve("release");
      if (Files.exists(release) && wanted.matcher(Files.readString(release)).find()) {
        return folder.toPath();
      }
    }
    throw new PeerException("JDK " + version + " is missing: set " + variable);
  }

  /** Debian scatters MPJ Express's files, and its own mpjrun does not find them. */
  private Path mpjExpressHome() throws IOException {
    require(Files.isDirectory(MPJ_EXPRESS_JARS), "install libmpj-java");
    Path express = scratch.resolve("mpj-express");
    if (Files.notExists(express)) {
      Path lib = Files.createDirectories(express.resolve("lib"));
      try (DirectoryStream<Path> jars = Files.newDirectoryStream(MPJ_EXPRESS_JARS, "*.jar")) {
        for (Path jar : jars) {
          copyInto(lib, jar);
        }
      }
      copyInto(lib, Path.of("/usr/share/java/log4j-1.2.jar"));
      copyInto(Files.createDirectory(express.resolve("conf")), Path.of("/etc/mpj/mpjexpress.conf"));
      Files.createDirectory(express.resolve("logs"));
    }
    return express;
  }

  private static void copyInto(Path folder, Path file) throws IOException {
    Files.copy(file, folder.resolve(file.getFileName()));
  }

  /** The C program, compiled when first needed. */
  private Path twin(Peer peer) throws IOException {
    Path binary = scratch.resolve("rank-" + peer.key);
    if (Files.notExists(binary)) {
      String compiler = "mpicc." + peer.key;
      require(
          Stream.of(System.getenv("PATH").split(File.pathSeparator))
              .anyMatch(folder -> Files.isExecutable(Path.of(folder, compiler))),
          peer == Peer.MPICH ? "install mpich and libmpich-dev" : "install libopenmpi-dev");
      List<String> command = new ArrayList<>(List.of(compiler, "-O3", "-flto", "-pthread"));
      command.addAll(List.of("-Wall", "-Wextra", "-Werror", "-o", binary.toString()));
      try (DirectoryStream<Path> sources =
          Files.newDirectoryStream(root.resolve("tests/src/bench/c"), "*.c")) {
        sources.forEach(source -> command.add(source.toString()));
      }
      command.add("-lm");
      try (Child compiling = new Child(inScratch(command))) {
        compiling.await(Duration.ofMinutes(2));
      }
    }
    return binary;
  }

  private static void require(boolean installed, String remedy) throws PeerException {
    if (!installed) {
      throw new PeerException("missing: " + remedy);
    }
  }

  /** Ctrl-C closes this while the main thread still runs. That thread must stop here. */
  synchronized void requireOpen() throws InterruptedIOException {
    if (closed) {
      throw new InterruptedIOException("interrupted");
    }
  }

  /** Ends every job that still runs, and removes the folder. */
  @Override
  public synchronized void close() throws IOException {
    closed = true;
    Child.end(ProcessHandle.current().children().toList());
    if (Files.exists(scratch)) {
      try (Stream<Path> files = Files.walk(scratch)) {
        files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
      }
    }
  }
}
