package bench.rank;

import java.util.Arrays;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Op;
import mpi.User_function;

/** Kernels of the blocking collectives. The root moves on by one rank with each call. */
final class Collectives {
  private Collectives() {}

  /** Returns null if the operation is not one of these. */
  static Kernel kernel(Spec spec, Intracomm comm, Payload p) {
    int rank = comm.Rank();
    int ranks = comm.Size();
    int[] counts = counts(p, ranks);
    int[] starts = starts(p, ranks);
    Op op = op(spec.reduction);
    switch (spec.operation) {
      case "Barrier":
        return n -> {
          for (int i = 0; i < n; i++) {
            comm.Barrier();
          }
        };
      case "Bcast":
        return n -> {
          for (int i = 0; i < n; i++) {
            comm.Bcast(p.data, 0, p.count, p.type, i % ranks);
          }
        };
      case "Gather":
        return n -> {
          for (int i = 0; i < n; i++) {
            p.touch(i);
            comm.Gather(p.send, 0, p.count, p.type, p.data, 0, p.count, p.type, i % ranks);
          }
        };
      case "Gatherv":
        return n -> {
          for (int i = 0; i < n; i++) {
            p.touch(i);
            comm.Gatherv(p.send, 0, p.count, p.type, p.data, 0, counts, starts, p.type, i % ranks);
          }
        };
      case "Scatter":
        return n -> {
          for (int i = 0; i < n; i++) {
            if (i % ranks == rank) {
              p.touch(i);
            }
            comm.Scatter(p.send, 0, p.count, p.type, p.data, 0, p.count, p.type, i % ranks);
          }
        };
      case "Scatterv":
        return n -> {
          for (int i = 0; i < n; i++) {
            if (i % ranks == rank) {
              p.touch(i);
            }
            comm.Scatterv(p.send, 0, counts, starts, p.type, p.data, 0, p.count, p.type, i % ranks);
          }
        };
      case "Allgather":
        return n -> {
          for (int i = 0; i < n; i++) {
            p.touch(i);
            comm.Allgather(p.send, 0, p.count, p.type, p.data, 0, p.count, p.type);
          }
        };
      case "Allgatherv":
        return n -> {
          for (int i = 0; i < n; i++) {
            p.touch(i);
            comm.Allgatherv(p.send, 0, p.count, p.type, p.data, 0, counts, starts, p.type);
          }
        };
      case "Alltoall":
        return n -> {
          for (int i = 0; i < n; i++) {
            p.touch(i);
            comm.Alltoall(p.send, 0, p.count, p.type, p.data, 0, p.count, p.type);
          }
        };
      case "Alltoallv":
        return n -> {
          for (int i = 0; i < n; i++) {
            p.touch(i);
            comm.Alltoallv(p.send, 0, counts, starts, p.type, p.data, 0, counts, starts, p.type);
          }
        };
      case "Reduce":
        return n -> {
          for (int i = 0; i < n; i++) {
            p.touch(i);
            comm.Reduce(p.send, 0, p.data, 0, p.count, p.type, op, i % ranks);
          }
        };
      case "Allreduce":
        return n -> {
          for (int i = 0; i < n; i++) {
            p.touch(i);
            comm.Allreduce(p.send, 0, p.data, 0, p.count, p.type, op);
          }
        };
      case "Reduce_scatter":
        return n -> {
          for (int i = 0; i < n; i++) {
            p.touch(i);
            comm.Reduce_scatter(p.send, 0, p.data, 0, counts, p.type, op);
          }
        };
      case "Scan":
        return n -> {
          for (int i = 0; i < n; i++) {
            p.touch(i);
            comm.Scan(p.send, 0, p.data, 0, p.count, p.type, op);
          }
        };
      case "Split":
        return n -> {
          for (int i = 0; i < n; i++) {
            comm.Split(rank / 2 % 2, ranks - rank).Free();
          }
        };
      case "clone":
        return n -> {
          for (int i = 0; i < n; i++) {
            ((Intracomm) comm.clone()).Free();
          }
        };
      default:
        return null;
    }
  }

  static int[] counts(Payload payload, int ranks) {
    int[] counts = new int[ranks];
    Arrays.fill(counts, payload.count);
    return counts;
  }

  /** The ranks' blocks lie in reverse order, which only the calls with displacements allow. */
  static int[] starts(Payload payload, int ranks) {
    int[] starts = new int[ranks];
    Arrays.setAll(starts, rank -> (ranks - 1 - rank) * payload.span);
    return starts;
  }

  static Op op(String name) {
    if (name.equals("USER")) {
      return new Op(new AddDoubles(), true);
    }
    if (name.equals("MERGE")) {
      return new Op(new MergeParticles(), true);
    }
    try {
      return (Op) MPI.class.getField(name).get(null);
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("no reduction is named " + name, e);
    }
  }

  private static final class MergeParticles extends User_function {
    @Override
    public void Call(Object in, int inAt, Object inOut, int inOutAt, int count, Datatype type) {
      for (int i = 0; i < count; i++) {
        Shapes.Particle term = (Shapes.Particle) ((Object[]) in)[inAt + i];
        Shapes.Particle sum = (Shapes.Particle) ((Object[]) inOut)[inOutAt + i];
        sum.mass = Math.max(sum.mass, term.mass);
      }
    }
  }

  private static final class AddDoubles extends User_function {
    @Override
    public void Call(Object in, int inAt, Object inOut, int inOutAt, int count, Datatype type) {
      double[] terms = (double[]) in;
      double[] sums = (double[]) inOut;
      for (int i = 0; i < count; i++) {
        sums[inOutAt + i] += terms[inAt + i];
      }
    }
  }
}
