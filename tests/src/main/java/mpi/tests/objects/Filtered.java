package mpi.tests.objects;

import java.io.Serializable;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import mpi.MPI;

/** Messages under a serial filter, whichever way they were written. */
public final class Filtered {
  /** The filter that the ranks must have. */
  public static final String PATTERN =
      "maxdepth=4;maxarray=100;!mpi.tests.objects.Filtered$Banned;!java.lang.Short";

  private static final class Banned implements Serializable {
    private static final long serialVersionUID = 1;
  }

  private Filtered() {}

  /** Runs on two ranks. */
  public static void main(String[] args) {
    MPI.Init(args);
    refused(new Banned());
    refused("a", new ArrayList<>(Collections.singleton(new Banned())));
    refused(BigInteger.ONE, new Banned());
    refused((short) 1);
    refused("a", new double[101]);
    refused("a", new double[100_000]);
    refused(new ArrayList<>(Collections.nCopies(101, "a")));
    refused("a", new Object[][][][][][] {{{{{{}}}}}});
    double[][] rows = new double[100][100];
    rows[99][98] = -1.5;
    Object[] allowed = {"a", 1, rows, new ArrayList<>(Arrays.asList(1, 2))};
    if (Pair.isSender()) {
      Pair.send(allowed);
    } else {
      Pair.check(Arrays.deepEquals(allowed, Pair.receive(new Object[4])), "the rest passes");
    }
    Pair.finish();
  }

  private static void refused(Object... values) {
    Pair.refusedByReceiver(values, new Object[values.length], "rank 0", "serial filter");
  }
}
