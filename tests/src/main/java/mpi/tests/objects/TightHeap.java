package mpi.tests.objects;

import mpi.MPI;

/** Passes an array in heaps that have room for it once, but not for a copy. */
public final class TightHeap {
  public static final String HEAP = "-Xmx50m";

  private static final int BYTES = 30 << 20;

  private TightHeap() {}

  /** Runs on two ranks. */
  public static void main(String[] args) {
    MPI.Init(args);
    byte[] value = MPI.COMM_WORLD.bcastObject(Pair.isSender() ? new byte[BYTES] : null, 0);
    Pair.refusedByReceiver(new Object[] {value}, new Object[1], "from rank 0", "Raise -Xmx");
    Pair.check(value.length == BYTES, "the array arrives");
    Pair.finish();
  }
}
