package mpi.tests.suite.extended;

import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Op;
import mpi.User_function;
import mpi.tests.suite.Check;
import mpi.tests.suite.Checks;
import mpi.tests.suite.Expect;

/** Collectives whose objects fit the places that a thread keeps for them, or do not. */
public final class GrowingObjects extends Checks {
  private static final Op JOIN =
      new Op(
          new User_function() {
            @Override
            public void Call(Object in, int inAt, Object out, int outAt, int count, Datatype type) {
              String[] right = (String[]) out;
              for (int i = 0; i < count; i++) {
                right[outAt + i] = ((String[]) in)[inAt + i] + right[outAt + i];
              }
            }
          },
          false);

  private static String text(int from, int to, int length) {
    char[] filler = new char[length + 100 * from];
    Arrays.fill(filler, (char) ('a' + from));
    return from + ">" + to + new String(filler);
  }

  private static String[] texts(int count, IntFunction<String> each) {
    String[] texts = new String[count];
    Arrays.setAll(texts, each);
    return texts;
  }

  private static String joined(int ranks, int to, int length) {
    return String.join("", texts(ranks, from -> text(from, to, length)));
  }

  /** Depending on the length, all blocks fit, or only the first ranks' do. */
  private static void forLengths(IntConsumer call) {
    for (int length : new int[] {3000, 16_300, 131_000}) {
      call.accept(length);
    }
  }

  @Check
  public void alltoallMayReceiveIntoWhatItSends() {
    forLengths(
        length -> {
          String[] both = texts(size, to -> text(rank, to, length));
          world.Alltoall(both, 0, 1, MPI.OBJECT, both, 0, 1, MPI.OBJECT);
          Expect.equal(texts(size, from -> text(from, rank, length)), both);
        });
  }

  @Check
  public void allgathervSkipsEmptyBlocks() {
    int[] counts = new int[size];
    int[] starts = sequence(0, size);
    Arrays.setAll(counts, from -> from % 3 == 1 ? 0 : 1);
    forLengths(
        length -> {
          String[] mine = {text(rank, 0, length)};
          String[] all = new String[size];
          world.Allgatherv(mine, 0, counts[rank], MPI.OBJECT, all, 0, counts, starts, MPI.OBJECT);
          Expect.equal(texts(size, from -> counts[from] == 0 ? null : text(from, 0, length)), all);
        });
  }

  @Check
  public void bcastMayBringFewerThanAskedFor() {
    forLengths(
        length -> {
          String[] slots = {rank == last ? text(last, 0, length) : null, "kept"};
          world.Bcast(slots, 0, rank == last ? 1 : 2, MPI.OBJECT, last);
          Expect.equal(new String[] {text(last, 0, length), "kept"}, slots);
        });
  }

  @Check
  public void aLoneOperandNeedFitOnlyTheReceiveBuffer() {
    Intracomm pair = world.Split(rank / 2, rank);
    Object[] mine = pair.Rank() == 0 ? new Integer[] {1} : new Long[] {2L};
    Object[] result = new Object[1];
    pair.Exscan(mine, 0, result, 0, 1, MPI.OBJECT, JOIN);
    Expect.equal(pair.Rank() == 0 ? null : 1, result[0]);
    pair.Free();
  }

  @Check
  public void reductionsKeepTheOrderOfTheRanks() {
    int[] ones = repeated(1, size);
    forLengths(
        length -> {
          String[] mine = texts(size, to -> text(rank, to, length));
          String[] results = new String[4];
          world.Allreduce(mine, 0, results, 0, 1, MPI.OBJECT, JOIN);
          world.Scan(mine, 0, results, 1, 1, MPI.OBJECT, JOIN);
          world.Exscan(mine, 0, results, 2, 1, MPI.OBJECT, JOIN);
          world.Reduce_scatter(mine, 0, results, 3, ones, MPI.OBJECT, JOIN);
          String[] expected = {
            joined(size, 0, length),
            joined(rank + 1, 0, length),
            rank == 0 ? null : joined(rank, 0, length),
            joined(size, rank, length)
          };
          Expect.equal(expected, results);
        });
  }
}
