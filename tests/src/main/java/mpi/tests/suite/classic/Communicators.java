package mpi.tests.suite.classic;

import java.util.stream.IntStream;
import mpi.Comm;
import mpi.Group;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import mpi.Status;
import mpi.tests.suite.Check;
import mpi.tests.suite.Checks;
import mpi.tests.suite.Expect;

/** Groups, communicators and intercommunicators. */
public final class Communicators extends Checks {
  private final Group everyone = world.Group();

  @Check(minRanks = 4)
  public void groupsCombineInTheStandardsOrder() {
    Group a = everyone.Incl(ints(3, 0, 2));
    Group b = everyone.Incl(ints(1, 2, 3));
    Expect.equal(ints(3, 0, 2, 1), members(Group.Union(a, b)));
    Expect.equal(ints(3, 2), members(Group.Intersection(a, b)));
    Expect.equal(ints(0), members(Group.Difference(a, b)));
    Expect.equal(ints(3, 2), members(a.Excl(ints(1))));
    Expect.equal(ints(2, MPI.UNDEFINED, 1), Group.Translate_ranks(a, ints(0, 1, 2), b));
    Expect.equal(rank >= 1 && rank <= 3 ? rank - 1 : MPI.UNDEFINED, b.Rank());
  }

  @Check(minRanks = 4)
  public void groupsTakeRanges() {
    Expect.equal(
        ints(3, 1, 0, 2), members(everyone.Range_incl(new int[][] {{3, 0, -2}, {0, 3, 2}})));
    Expect.equal(
        IntStream.range(0, size).filter(r -> r % 2 == 1).toArray(),
        members(everyone.Range_excl(new int[][] {{0, last, 2}})));
  }

  @Check(minRanks = 2)
  public void groupsCompare() {
    Group pair = everyone.Incl(ints(0, 1));
    Expect.equal(MPI.IDENT, Group.Compare(pair, everyone.Incl(ints(0, 1))));
    Expect.equal(MPI.SIMILAR, Group.Compare(pair, everyone.Incl(ints(1, 0))));
    Expect.equal(MPI.UNEQUAL, Group.Compare(pair, everyone.Incl(ints(0))));
    Expect.equal(MPI.IDENT, Group.Compare(MPI.GROUP_EMPTY, Group.Difference(pair, everyone)));
    Expect.equal(ints(0, MPI.UNDEFINED), ints(MPI.GROUP_EMPTY.Size(), MPI.GROUP_EMPTY.Rank()));
  }

  @Check
  public void freeingAGroupLeavesItsCommunicator() {
    world.Group().free();
    world.Group().finalize();
    Expect.equal(ints(rank, size), ints(world.Group().Rank(), world.Group().Size()));
  }

  @Check(minRanks = 2)
  public void communicatorsCompare() {
    Expect.equal(MPI.IDENT, Comm.Compare(world, world));
    Expect.equal(MPI.CONGRUENT, Comm.Compare(world, (Comm) world.clone()));
    Expect.equal(MPI.SIMILAR, Intracomm.Compare(world, world.Split(0, -rank)));
    Expect.equal(MPI.UNEQUAL, Comm.Compare(world, MPI.COMM_SELF));
  }

  @Check
  public void commSelfHoldsOnlyThisRank() {
    Intracomm self = (Intracomm) MPI.COMM_SELF;
    Expect.equal(ints(0, 1), ints(self.Rank(), self.Size()));
    Expect.equal(ints(rank), members(self));
    Expect.equal(ints(rank), members(self.Group()));
    sendInt(self, 7, 0, 0);
    Expect.equal(7, receiveInt(self, 0, 0));
  }

  @Check
  public void statusGivesTheRankWithinTheCommunicator() {
    Intracomm reversed = world.Split(0, -rank);
    sendInt(reversed, rank, (reversed.Rank() + 1) % size, 0);
    Expect.equal(last - next, reversed.Probe(MPI.ANY_SOURCE, 0).source);
    int[] sender = new int[1];
    Expect.equal(last - next, reversed.Recv(sender, 0, 1, MPI.INT, MPI.ANY_SOURCE, 0).source);
    Expect.equal(next, sender[0]);
  }

  @Check
  public void splitTakesNegativeColoursAsMpjExpressDoes() {
    Expect.equal(parity(rank % 2), members(world.Split(-5 - rank % 2, rank)));
  }

  @Check
  public void requestsOutliveTheirCommunicator() {
    Intracomm copy = (Intracomm) world.clone();
    int[] array = new int[100_000];
    Request[] requests = {
      copy.Irecv(array, 0, array.length, MPI.INT, previous, 0),
      copy.Issend(sequence(rank, array.length), 0, array.length, MPI.INT, next, 0)
    };
    copy.Free();
    Request.Waitall(requests);
    Expect.equal(sequence(previous, array.length), array);
  }

  @Check
  public void messagesMayArriveBeforeTheirCommunicatorExists() {
    for (int round = 0; round < 100; round++) {
      Intracomm copy = (Intracomm) world.clone();
      sendInt(copy, round, next, 0);
      Expect.equal(round, receiveInt(copy, previous, 0));
      copy.Free();
    }
  }

  @Check(minRanks = 2)
  public void intercommunicatorsAddressTheOtherGroup() {
    Intercomm inter = bridge();
    int[] others = parity(1 - rank % 2);
    Expect.that(inter.Test_inter() && !world.Test_inter(), "only one is an intercommunicator");
    Expect.equal(parity(rank % 2), members(inter.Group()));
    Expect.equal(others, members(inter.Remote_group()));
    Expect.equal(
        ints(rank / 2, size - others.length, others.length),
        ints(inter.Rank(), inter.Size(), inter.Remote_size()));
    Comm copy = (Intercomm) inter.clone();
    Expect.equal(MPI.CONGRUENT, Comm.Compare(inter, copy));
    for (int dest = 0; dest < others.length; dest++) {
      sendInt(copy, -rank, dest, 0);
      sendInt(inter, rank, dest, 0);
    }
    int[] sender = new int[1];
    for (int i = 0; i < others.length; i++) {
      Status status = inter.Recv(sender, 0, 1, MPI.INT, MPI.ANY_SOURCE, 0);
      Expect.equal(others[status.source], sender[0]);
      Expect.equal(-others[i], receiveInt(copy, i, 0));
    }
    copy.Free();
    inter.Free();
  }

  @Check(minRanks = 2)
  public void mergePutsTheHighGroupLast() {
    Intercomm inter = bridge();
    int[] oddFirst = IntStream.concat(IntStream.of(parity(1)), IntStream.of(parity(0))).toArray();
    Expect.equal(oddFirst, members(inter.Merge(rank % 2 == 0)));
    Intracomm tied = inter.Merge(true);
    Expect.equal(sequence(0, size), IntStream.of(members(tied)).sorted().toArray());
    Expect.equal(rank, members(tied)[tied.Rank()]);
  }

  @Check(minRanks = 2)
  public void intercommunicatorLeadersNeedNotBeFirst() {
    Intracomm half = world.Split(rank % 2, rank);
    int[] others = parity(1 - rank % 2);
    Intercomm inter = world.Create_intercomm(half, half.Size() - 1, others[others.length - 1], 9);
    Expect.equal(others, members(inter.Remote_group()));
  }

  @Check
  public void environmentAnswersQueries() {
    Expect.that(MPI.Initialized() && MPI.isMainThread(), "initialized by this thread");
    Expect.equal(MPI.THREAD_MULTIPLE, MPI.queryThread());
    inThreads(1, thread -> Expect.that(!MPI.isMainThread(), "another thread is not the main one"));
    Expect.that(!MPI.Get_processor_name().trim().isEmpty(), "the machine has a name");
    Expect.that(MPI.Errorhandler_get() == MPI.ERRORS_RETURN, "errors are thrown by default");
  }

  private Intercomm bridge() {
    return world.Create_intercomm(world.Split(rank % 2, rank), 0, 1 - rank % 2, 5);
  }

  private int[] parity(int remainder) {
    return IntStream.range(0, size).filter(r -> r % 2 == remainder).toArray();
  }
}
