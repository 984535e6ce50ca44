package mpi.tests.suite.classic;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedList;
import java.util.List;
import java.util.Vector;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Status;
import mpi.tests.suite.Check;
import mpi.tests.suite.Checks;
import mpi.tests.suite.Expect;

/** What people have got stuck on with other libraries. */
public final class Situations extends Checks {
  @Check
  public void pixelsInAnArrayOfTheWrongTypeAreExplained() {
    byte[] row = {(byte) rank, -1};
    byte[] image = new byte[2 * size];
    Expect.refused(
        () -> world.Gather(new int[2], 0, 2, MPI.BYTE, image, 0, 2, MPI.BYTE, 0),
        "Gather",
        "sendbuf",
        "int[]",
        "MPI.BYTE");
    Expect.refused(
        () -> world.Allgather(row, 0, 2, MPI.BYTE, new byte[size][2], 0, 2, MPI.BYTE),
        "Allgather",
        "recvbuf",
        "byte[][]",
        "MPI.BYTE");
    world.Gather(row, 0, 2, MPI.BYTE, image, 0, 2, MPI.BYTE, 0);
    for (int r = 0; rank == 0 && r < size; r++) {
      Expect.equal(ints(r, -1), ints(image[2 * r], image[2 * r + 1]));
    }
  }

  @Check
  public void bareObjectIsASendBufferOfOneElement() {
    BigInteger[] got = new BigInteger[size];
    world.Send(BigInteger.valueOf(rank), 0, 1, MPI.OBJECT, next, 0);
    world.Recv(got, 0, 1, MPI.OBJECT, previous, 0);
    Expect.equal(BigInteger.valueOf(previous), got[0]);
    world.Allgather(BigInteger.valueOf(rank), 0, 1, MPI.OBJECT, got, 0, 1, MPI.OBJECT);
    Expect.equal(numbers(0, size), Arrays.asList(got));
    ((Intracomm) MPI.COMM_SELF).Scatter(BigInteger.TEN, 0, 1, MPI.OBJECT, got, 0, 1, MPI.OBJECT, 0);
    Expect.equal(BigInteger.TEN, got[0]);
    Expect.refused(
        () -> world.Send(BigInteger.TEN, 0, 2, MPI.OBJECT, next, 0), "Send", "BigInteger");
  }

  @Check
  public void bareObjectToReceiveIntoShowsTheArrayToWrite() {
    BigInteger bare = BigInteger.TEN;
    Expect.refused(() -> world.Bcast(bare, 0, 1, MPI.OBJECT, 0), "Bcast", "BigInteger[");
    Expect.refused(() -> world.Recv(bare, 0, 1, MPI.OBJECT, previous, 0), "Recv", "BigInteger[");
    Expect.refused(
        () -> world.Scatter(new BigInteger[size], 0, 1, MPI.OBJECT, bare, 0, 1, MPI.OBJECT, 0),
        "Scatter",
        "BigInteger[");
  }

  @Check
  public void listIsABufferThatGrowsAsNeeded() {
    List<List<BigInteger>> targets =
        Arrays.asList(
            new Vector<>(), new LinkedList<>(numbers(50, 1)), new ArrayList<>(numbers(50, 5)));
    for (List<BigInteger> target : targets) {
      List<BigInteger> expected = numbers(previous + 1, 3);
      expected.addAll(target.subList(Math.min(3, target.size()), target.size()));
      world.Send(new Vector<>(numbers(rank, 4)), 1, 3, MPI.OBJECT, next, 0);
      Expect.equal(3, world.Recv(target, 0, 100, MPI.OBJECT, previous, 0).Get_count(MPI.OBJECT));
      Expect.equal(expected, target);
    }
  }

  @Check
  public void listGrowsInCollectivesAndUpToAnOffset() {
    List<BigInteger> all = new ArrayList<>();
    world.Allgather(numbers(rank, 1), 0, 1, MPI.OBJECT, all, 0, 1, MPI.OBJECT);
    Expect.equal(numbers(0, size), all);
    List<String> words = rank == 0 ? Arrays.asList(null, null, "a") : new ArrayList<>();
    world.Bcast(words, 2, 1, MPI.OBJECT, 0);
    Expect.equal(Arrays.asList(null, null, "a"), words);
  }

  @Check
  public void listThatCannotChangeIsExplained() {
    world.Send(numbers(0, 2), 0, 2, MPI.OBJECT, next, 0);
    Expect.refused(
        () -> world.Recv(Collections.emptyList(), 0, 2, MPI.OBJECT, previous, 0), "Recv", "list");
    world.Barrier();
    if (world.Iprobe(previous, 0) != null) {
      world.Recv(new Object[2], 0, 2, MPI.OBJECT, previous, 0);
    }
  }

  @Check
  public void handSerializedBytesArriveFromAnIsendThatIsNeverWaitedFor()
      throws IOException, ClassNotFoundException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(numbers(rank, 3));
    }
    world.Isend(bytes.toByteArray(), 0, bytes.size(), MPI.BYTE, next, 0);
    byte[] room = new byte[10_000];
    Status status = world.Recv(room, 0, room.length, MPI.BYTE, MPI.ANY_SOURCE, 0);
    ByteArrayInputStream received = new ByteArrayInputStream(room, 0, status.Get_count(MPI.BYTE));
    Expect.equal(numbers(previous, 3), new ObjectInputStream(received).readObject());
  }

  @Check
  public void communicatorsPrintTheirRankSizeAndMembers() {
    Intracomm half = world.Split(rank % 2, rank % 2 == 0 ? rank : -rank);
    int[] members = members(half);
    Expect.equal(
        IntStream.range(0, size)
            .map(r -> rank % 2 == 0 ? r : last - r)
            .filter(r -> r % 2 == rank % 2)
            .toArray(),
        members);
    String numbers =
        IntStream.concat(IntStream.of(half.Rank(), half.Size()), IntStream.of(members))
            .mapToObj(Integer::toString)
            .collect(Collectors.joining("\\D+"));
    Expect.that(Pattern.compile(numbers).matcher(half.toString()).find(), half + " has " + numbers);
  }

  @Check
  public void statusDatatypeAndOpPrintUsefully() {
    Status status = world.Sendrecv_replace(new int[13], 0, 13, MPI.INT, next, 77, previous, 77);
    Expect.mentions(status, "source", "" + previous, "tag", "77", "13");
    Expect.mentions(MPI.DOUBLE2, "DOUBLE2");
    Expect.mentions(Datatype.Vector(3, 2, 47, MPI.LONG), "Vector", "47", "LONG");
    Expect.mentions(MPI.MAXLOC, "MAXLOC");
  }

  /** Each stage keeps the smallest number that it sees, and stages go round the ranks. */
  @Check
  public void pipelineWithSeveralStagesOnARankFinishes() {
    int stages = 3 * size;
    inThreads(
        4,
        thread -> {
          if (thread < 3) {
            int stage = thread * size + rank;
            Expect.equal(stage, keepSmallest(stage, stages));
            return;
          }
          for (int value = stages - 1; rank == 0 && value >= 0; value--) {
            world.Ssend(ints(value), 0, 1, MPI.INT, 0, 0);
            if (value < 3) {
              // Returns only if the stages that are blocked let the collector run.
              System.gc();
            }
          }
        });
  }

  private int keepSmallest(int stage, int stages) {
    int source = stage == 0 ? 0 : previous;
    int smallest = receiveInt(world, source, stage);
    for (int i = stage + 1; i < stages; i++) {
      int value = receiveInt(world, source, stage);
      world.Ssend(ints(Math.max(smallest, value)), 0, 1, MPI.INT, next, stage + 1);
      smallest = Math.min(smallest, value);
    }
    return smallest;
  }

  private static List<BigInteger> numbers(int first, int count) {
    return IntStream.range(first, first + count)
        .mapToObj(BigInteger::valueOf)
        .collect(Collectors.toCollection(ArrayList::new));
  }
}
