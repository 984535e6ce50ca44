package bench.rank;

/**
 * The timed loop of one cell. Each kernel has a loop of its own, so that the JIT sees the call
 * sites that it would see in a user's program.
 */
interface Kernel {
  void run(int iterations);
}
