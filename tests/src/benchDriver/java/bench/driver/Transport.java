package bench.driver;

import java.util.List;

/** How the ranks are connected, with the flags that ask each launcher for it. */
enum Transport {
  /** On loopback. */
  TCP(
      List.of("-dev", "niodev"),
      List.of(
          "--mca", "pml", "ob1", "--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "lo")),
  SHM(List.of("-dev", "multicore"), List.of("--mca", "pml", "ob1", "--mca", "btl", "self,vader"));

  final List<String> mpjrunFlags;
  final List<String> openMpiFlags;

  Transport(List<String> mpjrunFlags, List<String> openMpiFlags) {
    this.mpjrunFlags = mpjrunFlags;
    this.openMpiFlags = openMpiFlags;
  }
}
