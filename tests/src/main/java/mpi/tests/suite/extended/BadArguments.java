package mpi.tests.suite.extended;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import mpi.Comm;
import mpi.Datatype;
import mpi.Group;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Op;
import mpi.Prequest;
import mpi.Request;
import mpi.tests.suite.Check;
import mpi.tests.suite.Checks;
import mpi.tests.suite.Expect;

/** Every argument of every call, made wrong in turn. The message must name both. */
public final class BadArguments extends Checks {
  private static final String SEND = "buf offset count type ";
  private static final String RECV = "buf offset room type ";
  private static final String BLOCKS = "buf offset counts displs type ";
  private static final String REDUCE = "buf offset buf offset count type op";

  /** From the names of calls to the roles of their parameters. */
  private static final Map<String, String> CALLS = new LinkedHashMap<>();

  static {
    CALLS.put("Send Ssend Bsend Rsend Isend Issend Ibsend Irsend", SEND + "dest tag");
    CALLS.put("Send_init Ssend_init Bsend_init Rsend_init", SEND + "dest tag");
    CALLS.put("Recv Irecv Recv_init", RECV + "source tag");
    CALLS.put("Probe Iprobe", "source tag");
    CALLS.put("Sendrecv", SEND + "dest tag " + RECV + "source tag");
    CALLS.put("Sendrecv_replace", SEND + "dest tag source tag");
    CALLS.put("Bcast Ibcast", SEND + "root");
    CALLS.put("Gather Igather Scatter Iscatter", SEND + RECV + "root");
    CALLS.put("Gatherv Igatherv", SEND + BLOCKS + "root");
    CALLS.put("Scatterv Iscatterv", BLOCKS + RECV + "root");
    CALLS.put("Allgather Iallgather Alltoall Ialltoall", SEND + RECV);
    CALLS.put("Allgatherv Iallgatherv", SEND + BLOCKS);
    CALLS.put("Alltoallv Ialltoallv", BLOCKS + BLOCKS);
    CALLS.put("Reduce Ireduce", REDUCE + " root");
    CALLS.put("Allreduce Iallreduce Scan Iscan", REDUCE);
    CALLS.put("Reduce_scatter Ireduce_scatter", "buf offset buf offset counts type op");
  }

  /** Each rank names itself as the root and as the partner, so that it uses every argument. */
  @Check
  public void eachIsRefusedByNameAndTheCommunicatorStaysUsable() {
    CALLS.forEach(
        (names, signature) -> {
          for (String name : names.split(" ")) {
            spoilEachArgument(name, signature.split(" "));
          }
        });
    Expect.equal(size, sum(world, 1));
    Expect.equal(null, world.Iprobe(MPI.ANY_SOURCE, MPI.ANY_TAG));
  }

  @Check
  public void messagesThatDoNotFitTheArrayAreRefused() {
    Intracomm self = (Intracomm) MPI.COMM_SELF;
    int[] small = new int[2];
    world.Send(sequence(1, 3), 0, 3, MPI.INT, next, 0);
    Expect.refused(() -> world.Recv(small, 0, 3, MPI.INT, previous, 0), "Recv", "3");
    world.Send(sequence(1, 3), 0, 3, MPI.INT, next, 0);
    Expect.refused(() -> world.Irecv(small, 0, 3, MPI.INT, previous, 0).Wait(), "3");
    Expect.refused(() -> self.Gather(new int[3], 0, 3, MPI.INT, small, 0, 3, MPI.INT, 0), "Gather");
    Expect.refused(
        () -> self.Scatter(new int[3], 0, 3, MPI.INT, small, 0, 3, MPI.INT, 0), "Scatter");
    Expect.refused(() -> self.Allreduce(new int[3], 0, small, 0, 3, MPI.INT, MPI.SUM), "Allreduce");
    Expect.refused(
        () ->
            world.Alltoall(new int[2 * size - 1], 0, 2, MPI.INT, new int[2 * size], 0, 2, MPI.INT),
        "Alltoall",
        "sendbuf");
  }

  @Check
  public void derivedTypesThatReachOutsideTheArrayAreRefused() {
    int[] array = new int[6];
    Datatype[] types = {
      Datatype.Vector(3, 1, 3, MPI.INT),
      Datatype.Vector(2, 1, -1, MPI.INT),
      Datatype.Hindexed(ints(1), ints(Integer.MAX_VALUE - 1), MPI.INT)
    };
    for (Datatype type : types) {
      Expect.refused(() -> world.Send(array, 0, 1, type, next, 0), "Send");
      world.Send(array, 0, type.Size(), MPI.INT, next, 0);
      Expect.refused(() -> world.Recv(array, 0, 1, type, previous, 0), "Recv");
      world.Barrier();
      if (world.Iprobe(previous, 0) != null) {
        world.Recv(array, 0, array.length, MPI.INT, previous, 0);
      }
      world.Barrier();
    }
    Datatype wide = Datatype.Contiguous(1 << 16, MPI.INT);
    Expect.refused(() -> world.Send(array, 0, 1 << 16, wide, next, 0), "Send");
  }

  @Check
  public void operationsOnTheWrongElementsAreRefused() {
    refuseReduction(new double[2], MPI.DOUBLE, MPI.BAND, "BAND", "DOUBLE");
    refuseReduction(new boolean[2], MPI.BOOLEAN, MPI.SUM, "SUM", "BOOLEAN");
    refuseReduction(new String[2], MPI.OBJECT, MPI.MAX, "MAX", "OBJECT");
    refuseReduction(new int[2], MPI.INT, MPI.MAXLOC, "MAXLOC", "INT2");
  }

  @Check
  public void constructorsRefuseNonsense() {
    Expect.refused(() -> Datatype.Contiguous(-1, MPI.INT), "Contiguous", "-1");
    Expect.refused(() -> Datatype.Contiguous(1, null), "Contiguous", "null");
    Expect.refused(() -> Datatype.Vector(1, -1, 1, MPI.INT), "Vector", "-1");
    Expect.refused(() -> Datatype.Vector(1 << 20, 1, 1 << 20, MPI.INT), "Vector");
    Expect.refused(() -> Datatype.Indexed(ints(1, 1), ints(0), MPI.INT), "Indexed");
    Expect.refused(() -> Datatype.Hindexed(null, ints(0), MPI.INT), "Hindexed", "null");
    Expect.refused(() -> Datatype.Struct(ints(1), ints(0), new Datatype[1]), "Struct", "null");
    Expect.refused(() -> new Op(null, true), "null");
  }

  @Check
  public void groupsAndCommunicatorsRefuseNonsense() {
    Group group = world.Group();
    Expect.refused(() -> group.Incl(ints(size)), "Incl", "" + size);
    Expect.refused(() -> group.Incl(ints(0, 0)), "Incl");
    Expect.refused(() -> group.Excl(null), "Excl", "null");
    Expect.refused(() -> group.Range_incl(new int[][] {{0, 0, 0}}), "Range_incl");
    Expect.refused(() -> group.Range_excl(new int[][] {{0}}), "Range_excl");
    Expect.refused(() -> Group.Union(group, null), "Union", "null");
    Expect.refused(() -> Group.Translate_ranks(group, ints(size), group), "Translate_ranks");
    Expect.refused(() -> Comm.Compare(world, null), "Compare", "null");
    Expect.refused(() -> world.Create(null), "Create", "null");
    Expect.refused(() -> world.Create_cart(ints(size + 1), new boolean[1], false), "Create_cart");
    Expect.refused(() -> world.Create_cart(ints(1, 1), new boolean[1], false), "Create_cart");
    Expect.refused(() -> world.Create_graph(ints(1), ints(1), false), "Create_graph");
    Expect.refused(() -> world.Create_intercomm(null, 0, 0, 0), "Create_intercomm", "null");
  }

  @Check
  public void requestsRefuseNonsense() {
    Expect.refused(() -> Request.Waitall(null), "Waitall", "null");
    Expect.refused(() -> Request.Testany(null), "Testany", "null");
    Prequest receive = world.Recv_init(new int[1], 0, 1, MPI.INT, previous, 0);
    receive.Start();
    Expect.refused(receive::Start, "Start");
    sendInt(world, 0, next, 0);
    Expect.equal(previous, receive.Wait().source);
  }

  private void refuseReduction(Object array, Datatype type, Op op, String... words) {
    Expect.refused(() -> world.Allreduce(array, 0, array, 1, 1, type, op), words);
  }

  private void spoilEachArgument(String name, String[] roles) {
    Method method =
        Arrays.stream(Intracomm.class.getMethods())
            .filter(m -> m.getName().equals(name))
            .findAny()
            .get();
    for (int i = 0; i < roles.length; i++) {
      for (Object bad : badValues(roles[i])) {
        Object[] arguments = Arrays.stream(roles).map(this::goodValue).toArray();
        arguments[i] = bad;
        String word = roles[i].replace("room", "count").replace("counts", "count");
        String shown = bad == null || bad instanceof Integer ? String.valueOf(bad) : word;
        Expect.refused(() -> invoke(method, arguments), name, word, shown);
      }
    }
  }

  private Object goodValue(String role) {
    switch (role) {
      case "buf":
        return new int[2 * size];
      case "count":
      case "room":
        return 1;
      case "counts":
        return repeated(1, size);
      case "displs":
        return sequence(0, size);
      case "type":
        return MPI.INT;
      case "op":
        return MPI.SUM;
      case "offset":
      case "tag":
        return 0;
      default:
        return rank;
    }
  }

  private Object[] badValues(String role) {
    switch (role) {
      case "buf":
        return new Object[] {null, new long[2 * size], new Integer[2 * size], "text"};
      case "offset":
        return new Object[] {-1, 2 * size + 1, Integer.MAX_VALUE, Integer.MIN_VALUE};
      case "count":
        return new Object[] {-1, 2 * size + 1, Integer.MAX_VALUE};
      case "room":
        // It may pass the array's end while the message fits.
        return new Object[] {-1};
      case "counts":
      case "displs":
        return new Object[] {
          null, new int[last], repeated(-9, size), repeated(Integer.MAX_VALUE, size)
        };
      case "dest":
        return new Object[] {size, -1, MPI.ANY_SOURCE};
      case "source":
        return new Object[] {size, -1};
      case "root":
        return new Object[] {size, -1, MPI.ANY_SOURCE, MPI.PROC_NULL};
      case "tag":
        return new Object[0];
      default:
        return new Object[] {null};
    }
  }

  private void invoke(Method method, Object[] arguments) {
    try {
      method.invoke(world, arguments);
    } catch (InvocationTargetException e) {
      throw (RuntimeException) e.getCause();
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
