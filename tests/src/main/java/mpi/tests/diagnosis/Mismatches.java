package mpi.tests.diagnosis;

import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;

/** Programs whose ranks disagree if faulty. Rank 1 is the odd one. */
final class Mismatches extends Program {
  private boolean isOdd() {
    return faulty && rank == 1;
  }

  void datatype() {
    if (rank == 0) {
      send(1, 5);
    } else if (faulty) {
      world.Recv(new float[1], 0, 1, MPI.FLOAT, 0, 5);
    } else {
      receive(0, 5);
    }
  }

  void datatypeInWait() {
    if (rank == 0) {
      world.Send(new Object[] {"text"}, 0, 1, MPI.OBJECT, 1, 5);
    } else if (faulty) {
      world.Irecv(one, 0, 1, MPI.INT, 0, 5).Wait();
    } else {
      world.Irecv(new Object[1], 0, 1, MPI.OBJECT, 0, 5).Wait();
    }
  }

  void tooLong() {
    if (rank == 0) {
      world.Send(new int[10], 0, 10, MPI.INT, 1, 5);
    } else {
      world.Recv(new int[20], 0, faulty ? 4 : 20, MPI.INT, 0, 5);
    }
  }

  void kind() {
    if (isOdd()) {
      world.Barrier();
    } else {
      world.Bcast(one, 0, 1, MPI.INT, 0);
    }
  }

  void twoRoots() {
    world.Bcast(one, 0, 1, MPI.INT, isOdd() ? 1 : 0);
  }

  void twoRootsWithoutFinalize() {
    finalizes = false;
    twoRoots();
    exchangeLast();
  }

  void operation() {
    world.Allreduce(one, 0, new int[1], 0, 1, MPI.INT, isOdd() ? MPI.MAX : MPI.SUM);
  }

  void collectiveDatatype() {
    if (isOdd()) {
      world.Bcast(new float[1], 0, 1, MPI.FLOAT, 0);
    } else {
      world.Bcast(one, 0, 1, MPI.INT, 0);
    }
  }

  void count() {
    world.Gather(new int[3], 0, isOdd() ? 3 : 2, MPI.INT, new int[4], 0, 2, MPI.INT, 0);
  }

  /** The two counts choose different algorithms. */
  void countOfReduction() {
    int count = isOdd() ? 500_000 : 2;
    world.Allreduce(new int[count], 0, new int[count], 0, count, MPI.INT, MPI.SUM);
  }

  void skipped() {
    if (!isOdd()) {
      world.Bcast(one, 0, 1, MPI.INT, 0);
    }
  }

  void skippedOnAnotherCommunicator() {
    Intracomm copy = world.Split(0, rank);
    if (!isOdd()) {
      copy.Bcast(one, 0, 1, MPI.INT, 0);
    }
  }

  void skippedWithoutFinalize() {
    finalizes = false;
    skipped();
    exchangeLast();
  }

  /** So that no rank leaves before the other's collective is out. */
  private void exchangeLast() {
    send(other, 0);
    receive(other, 0);
  }

  void skippedByARankThatHasLeft() throws InterruptedException {
    finalizes = rank == 0;
    Thread.sleep(rank == 0 ? 1000 : 0);
    skipped();
  }

  void skippedWithAnExitCode() {
    skippedWithoutFinalize();
    if (isOdd()) {
      System.exit(7);
    }
  }

  void afterFinalize() {
    finalizes = false;
    MPI.Finalize();
    if (isOdd()) {
      world.Barrier();
    }
  }

  void freed() {
    Intracomm copy = world.Split(0, rank);
    if (isOdd()) {
      copy.Free();
    }
    copy.Barrier();
  }

  void forgottenReceive() {
    send(other, 6);
    Request request = world.Irecv(new int[1], 0, 1, MPI.INT, other, 6);
    if (!isOdd()) {
      request.Wait();
    }
  }
}
