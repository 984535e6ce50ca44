package mpi.tests.support;

import java.io.File;
import java.nio.file.Path;
import java.util.Map;

/** The MPI installations that jobs must run on. */
public enum SystemMpi {
  OPEN_MPI_4("libmpi.so.40"),
  MPICH_4("libmpich.so.12"),
  OPEN_MPI_5("openmpi5/lib/libmpi.so.40"),
  MPICH_5("mpich5/lib/libmpi.so.12"),
  /** MPICH 5's second library, which has to be named. */
  STANDARD_ABI("mpich5/lib/libmpi_abi.so.1");

  /** What a plain {@code java} needs to run the test programs. */
  public static final String CLASS_PATH = Dist.JAR + File.pathSeparator + Dist.PROGRAMS;

  /** Allows root and crowded cores, and keeps each library's own traffic on loopback. */
  private static final Map<String, String> SETTINGS =
      Map.ofEntries(
          Map.entry("OMPI_ALLOW_RUN_AS_ROOT", "1"),
          Map.entry("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
          Map.entry("OMPI_MCA_rmaps_base_oversubscribe", "1"),
          Map.entry("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"),
          Map.entry("OMPI_MCA_pml", "ob1"),
          Map.entry("OMPI_MCA_oob_tcp_if_include", "lo"),
          Map.entry("OMPI_MCA_btl_tcp_if_include", "lo"),
          Map.entry("HYDRA_IFACE", "lo"),
          Map.entry("UCX_TLS", "self,sm"),
          Map.entry("FI_TCP_IFACE", "lo"));

  private final String library;

  SystemMpi(String library) {
    this.library = library;
  }

  /** A part of the path of the library that goes with this installation. */
  public String library() {
    return library;
  }

  public Path mpiexec() {
    return switch (this) {
      case OPEN_MPI_4 -> Requirements.program("mpiexec.openmpi", "openmpi-bin");
      case MPICH_4 -> Requirements.program("mpiexec.mpich", "mpich");
      case OPEN_MPI_5, MPICH_5, STANDARD_ABI -> {
        String tool = library.substring(0, library.indexOf('/'));
        yield Requirements.file(Dist.TOOLS.resolve(tool + "/bin/mpiexec").toString(), tool);
      }
    };
  }

  /** {@code mpiexec -n RANKS java -cp ... MAIN}, where further flags go to the JVM. */
  public Job job(int ranks, Class<?> main) {
    return configure(Job.command(mpiexec(), "-n", ranks, java()))
        .classPath(CLASS_PATH)
        .args(main.getName());
  }

  /** Makes a job of our launcher use this installation. */
  public Job asNativeDevice(Job job) {
    return configure(job).flags("-dev", "native").env("MPJ_MPIEXEC", mpiexec().toString());
  }

  public Job configure(Job job) {
    SETTINGS.forEach(job::env);
    return job.env(
        "MPJ_MPI_LIBRARY", this == STANDARD_ABI ? Dist.TOOLS.resolve(library).toString() : null);
  }

  public static String java() {
    return System.getProperty("java.home") + "/bin/java";
  }
}
