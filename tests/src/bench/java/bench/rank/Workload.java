package bench.rank;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import mpi.Intracomm;
import mpi.MPI;

/** A cell, ready to run: a communicator, buffers and a kernel for each of its threads. */
final class Workload {
  private static final int THREADS = 4;

  private final List<Intracomm> created = new ArrayList<>();
  private final Kernel[] kernels;
  private final Payload[] payloads;

  Workload(Spec spec) {
    kernels = new Kernel[spec.is("threads") ? THREADS : 1];
    payloads = new Payload[kernels.length];
    for (int thread = 0; thread < kernels.length; thread++) {
      Intracomm comm = communicator(spec);
      payloads[thread] = new Payload(spec, comm.Rank(), comm.Size());
      kernels[thread] = kernel(spec, comm, payloads[thread]);
    }
  }

  private Intracomm communicator(Spec spec) {
    Intracomm world = MPI.COMM_WORLD;
    Intracomm comm;
    if (spec.is("threads")) {
      comm = (Intracomm) world.clone();
    } else if (spec.is("subcomm")) {
      // The even ranks and the odd ones, each in reverse order.
      comm = world.Split(world.Rank() % 2, world.Size() - world.Rank());
    } else {
      return world;
    }
    created.add(comm);
    return comm;
  }

  private static Kernel kernel(Spec spec, Intracomm comm, Payload payload) {
    Kernel kernel = Messages.kernel(spec, comm, payload);
    if (kernel == null) {
      kernel = Collectives.kernel(spec, comm, payload);
    }
    return kernel != null ? kernel : Extensions.kernel(spec, comm, payload);
  }

  void run(int iterations) {
    if (kernels.length == 1) {
      kernels[0].run(iterations);
      return;
    }
    List<CompletableFuture<Void>> running = new ArrayList<>();
    for (Kernel kernel : kernels) {
      running.add(
          CompletableFuture.runAsync(
              () -> kernel.run(iterations), task -> new Thread(task).start()));
    }
    running.forEach(CompletableFuture::join);
  }

  long digest() {
    return payloads[0].digest();
  }

  void free() {
    created.forEach(Intracomm::Free);
  }
}
