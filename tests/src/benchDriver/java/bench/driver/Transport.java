package bench.driver;

import java.util.List;

/** How the ranks are connected, with the flags that ask each launcher for it. */
enum Transport {
  /** On loopback. */
  TCP(
      List.of("-dev", "niodev"),
      List.of(
          "--mca", "pml", "ob1", "--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "lo")),
  SHM(List.of("-dev", "multicore"), List.of("--mca", "pml", "ob1", "--mca", "btl", "self,vader")),
  /** Ours runs on top of Open MPI, which is then its only yardstick. */
  MPI_SHM(List.of(), SHM.openMpiFlags),
  MPI_TCP(List.of(), TCP.openMpiFlags);

  final List<String> mpjrunFlags;
  final List<String> openMpiFlags;

  Transport(List<String> mpjrunFlags, List<String> openMpiFlags) {
    this.mpjrunFlags = mpjrunFlags;
    this.openMpiFlags = openMpiFlags;
  }

  boolean isSystemMpi() {
    return this == MPI_SHM || this == MPI_TCP;
  }
}
