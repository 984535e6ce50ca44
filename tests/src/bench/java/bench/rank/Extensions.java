package bench.rank;

import mpi.Intracomm;
import mpi.MPI;
import mpi.Op;

/** Kernels of the calls that MPJ Express lacks. It never loads this class. */
final class Extensions {
  private Extensions() {}

  static Kernel kernel(Spec spec, Intracomm comm, Payload p) {
    int rank = comm.Rank();
    int ranks = comm.Size();
    int[] counts = Collectives.counts(p, ranks);
    int[] starts = Collectives.starts(p, ranks);
    Op op = Collectives.op(spec.reduction);
    switch (spec.operation) {
      case "Pack":
        return pack(comm, p);
      case "Exscan":
        return n -> {
          for (int i = 0; i < n; i++) {
            p.touch(i);
            comm.Exscan(p.send, 0, p.data, 0, p.count, p.type, op);
          }
        };
      case "Ibarrier":
        return n -> {
          for (int i = 0; i < n; i++) {
            comm.Ibarrier().Wait();
          }
        };
      case "Ibcast":
        return n -> {
          for (int i = 0; i < n; i++) {
            comm.Ibcast(p.data, 0, p.count, p.type, i % ranks).Wait();
          }
        };
      case "Igather":
        return n -> {
          for (int i = 0; i < n; i++) {
            p.touch(i);
            comm.Igather(p.send, 0, p.count, p.type, p.data, 0, p.count, p.type, i % ranks).Wait();
          }
        };
      case "Iscatter":
        return n -> {
          for (int i = 0; i < n; i++) {
            if (i % ranks == rank) {
              p.touch(i);
            }
            comm.Iscatter(p.send, 0, p.count, p.type, p.data, 0, p.count, p.type, i % ranks).Wait();
          }
        };
      case "Iallgather":
        return n -> {
          for (int i = 0; i < n; i++) {
            p.touch(i);
            comm.Iallgather(p.send, 0, p.count, p.type, p.data, 0, p.count, p.type).Wait();
          }
        };
      case "Ialltoall":
        return n -> {
          for (int i = 0; i < n; i++) {
            p.touch(i);
            comm.Ialltoall(p.send, 0, p.count, p.type, p.data, 0, p.count, p.type).Wait();
          }
        };
      case "Ialltoallv":
        return n -> {
          for (int i = 0; i < n; i++) {
            p.touch(i);
            comm.Ialltoallv(p.send, 0, counts, starts, p.type, p.data, 0, counts, starts, p.type)
                .Wait();
          }
        };
      case "Ireduce":
        return n -> {
          for (int i = 0; i < n; i++) {
            p.touch(i);
            comm.Ireduce(p.send, 0, p.data, 0, p.count, p.type, op, i % ranks).Wait();
          }
        };
      case "Iallreduce":
        return n -> {
          for (int i = 0; i < n; i++) {
            p.touch(i);
            comm.Iallreduce(p.send, 0, p.data, 0, p.count, p.type, op).Wait();
          }
        };
      case "Ireduce_scatter":
        return n -> {
          for (int i = 0; i < n; i++) {
            p.touch(i);
            comm.Ireduce_scatter(p.send, 0, p.data, 0, counts, p.type, op).Wait();
          }
        };
      case "Iscan":
        return n -> {
          for (int i = 0; i < n; i++) {
            p.touch(i);
            comm.Iscan(p.send, 0, p.data, 0, p.count, p.type, op).Wait();
          }
        };
      default:
        throw new IllegalArgumentException("no operation is named " + spec.operation);
    }
  }

  /** A ping-pong whose messages are packed by hand and unpacked again. */
  private static Kernel pack(Intracomm comm, Payload p) {
    int rank = comm.Rank();
    byte[] packed = new byte[comm.Pack_size(p.count, p.type)];
    return n -> {
      for (int turn = rank; turn < rank + n; turn++) {
        if (turn % 2 == 0) {
          int end = comm.Pack(p.data, 0, p.count, p.type, packed, 0);
          comm.Send(packed, 0, end, MPI.PACKED, rank ^ 1, 0);
        } else {
          comm.Recv(packed, 0, packed.length, MPI.PACKED, rank ^ 1, 0);
          comm.Unpack(packed, 0, p.data, 0, p.count, p.type);
        }
      }
    };
  }
}
