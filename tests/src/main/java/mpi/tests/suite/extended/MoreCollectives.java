package mpi.tests.suite.extended;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import mpi.MPI;
import mpi.Request;
import mpi.tests.suite.Check;
import mpi.tests.suite.Checks;
import mpi.tests.suite.Expect;
import mpi.tests.suite.model.Element;
import mpi.tests.suite.model.Kind;
import mpi.tests.suite.model.Operation;
import mpi.tests.suite.model.Payload;
import mpi.tests.suite.model.Reduction;
import mpi.tests.suite.model.Sweep;

/** {@code Exscan} and the non-blocking collectives. None of this relies on buffering. */
public final class MoreCollectives extends Checks {
  private final Sweep waited = new Sweep(NonBlocking.WAITED, Kind.BCAST, Kind.EXSCAN);

  @Check
  public void exscanMatchesTheModel() {
    Sweep exscan = new Sweep(NonBlocking.BLOCKING, Kind.EXSCAN, Kind.EXSCAN);
    exscan.elements();
    exscan.operations();
    exscan.sizes();
    exscan.derivedTypes();
  }

  @Check
  public void nonBlockingCarryEveryElementType() {
    waited.elements();
  }

  @Check
  public void nonBlockingCarryEverySize() {
    waited.sizes();
  }

  @Check
  public void nonBlockingFinishByTestAloneOnDerivedTypes() {
    new Sweep(NonBlocking.TESTED, Kind.BCAST, Kind.EXSCAN).derivedTypes();
  }

  @Check
  public void nonBlockingWithBuiltInOperationsFinishInAnyOrder() {
    finishInAnOrderOfOnesOwn(Element.LONG, Reduction.SUM);
  }

  @Check
  public void nonBlockingWithUserOperationsFinishInAnyOrder() {
    finishInAnOrderOfOnesOwn(Element.INT, Reduction.USER_ORDERED);
    finishInAnOrderOfOnesOwn(Element.OBJECT, Reduction.USER_ORDERED);
  }

  @Check
  public void nonBlockingWithAUserOperationMovesOnDuringOtherCalls() {
    for (int count : ints(2, 20_000)) {
      Payload payload = Payload.plain(Element.INT, count, Reduction.USER_ORDERED);
      Operation operation = new Operation(Kind.ALLREDUCE, world, payload, 0);
      Request request = NonBlocking.start(operation);
      if (rank != last) {
        receiveInt(world, rank + 1, 0);
      }
      request.Wait();
      if (rank != 0) {
        sendInt(world, 0, rank - 1, 0);
      }
      operation.verify();
    }
  }

  @Check
  public void nonBlockingMixWithMessagesInWaitany() {
    int[] values = new int[2];
    Request[] requests = {
      world.Ibarrier(),
      world.Iallreduce(ints(1), 0, values, 0, 1, MPI.INT, MPI.SUM),
      world.Irecv(values, 1, 1, MPI.INT, previous, 0),
      world.Issend(ints(rank), 0, 1, MPI.INT, next, 0)
    };
    int[] order = new int[requests.length];
    Arrays.setAll(order, i -> Request.Waitany(requests).index);
    Arrays.sort(order);
    Expect.equal(ints(0, 1, 2, 3), order);
    Expect.equal(ints(size, previous), values);
  }

  @Check(minRanks = 2)
  public void ibarrierIsPendingUntilTheLastRankEnters() {
    for (int r = 0; rank == last && r < last; r++) {
      receiveInt(world, r, 0);
    }
    Request barrier = world.Ibarrier();
    if (rank != last) {
      Expect.equal(null, barrier.Test());
      sendInt(world, 0, last, 0);
    }
    barrier.Wait();
  }

  private void finishInAnOrderOfOnesOwn(Element element, Reduction reduction) {
    List<Operation> operations = new ArrayList<>();
    List<Request> requests = new ArrayList<>();
    for (Kind kind : Kind.range(Kind.BCAST, Kind.EXSCAN)) {
      Payload payload = Payload.plain(element, 12_000 / element.bytes, reduction);
      Operation operation = new Operation(kind, world, payload, kind.ordinal());
      operations.add(operation);
      requests.add(NonBlocking.start(operation));
    }
    for (int i = 0; i < requests.size(); i++) {
      int index = Math.floorMod(rank % 2 == 0 ? rank + i : -rank - i, requests.size());
      requests.get(index).Wait();
      operations.get(index).verify();
    }
  }
}
