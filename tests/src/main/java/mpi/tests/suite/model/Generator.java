package mpi.tests.suite.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.tests.suite.Expect;
import mpi.tests.suite.Settings;

/** Makes up valid programs, runs them, and checks every result against the model. */
public final class Generator {
  private static final int STEPS = 12;
  private static final int DEEPEST_COMMUNICATOR = 3;

  private final List<Kind> kinds = new ArrayList<>(Kind.range(Kind.SEND, Kind.PROBE));
  private final List<Form> forms;

  public Generator(Kind lastCollective, List<Form> forms) {
    kinds.addAll(Kind.range(Kind.BCAST, lastCollective));
    this.forms = forms;
  }

  /** Runs as many programs as the {@link Settings} ask for. */
  public void runAll(Intracomm comm) {
    double end = MPI.Wtime() + Settings.SECONDS;
    boolean[] more = {true};
    for (long done = 0; more[0]; done++) {
      run(comm, Settings.SEED + done);
      more[0] = done + 1 < Settings.PROGRAMS || MPI.Wtime() < end;
      comm.Bcast(more, 0, 1, MPI.BOOLEAN, 0);
    }
  }

  /** Runs the one program of this seed. */
  public void run(Intracomm comm, long seed) {
    try {
      program(comm, seed, 0);
    } catch (RuntimeException e) {
      throw new IllegalStateException("in the program of seed " + seed, e);
    }
  }

  private void program(Intracomm comm, long seed, int depth) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    List<Runnable> pending = new ArrayList<>();
    for (int step = 0; step < STEPS / (1 + depth); step++) {
      long stepSeed = seed * 100 + step;
      if (depth < DEEPEST_COMMUNICATOR && random.nextInt(8) == 0) {
        Intracomm part = derive(comm, random);
        if (part != null) {
          program(part, stepSeed, depth + 1);
          part.Free();
        }
      } else {
        Operation operation = new Operation(pick(kinds, random), comm, payload(random), stepSeed);
        Runnable completion = pick(forms, random).start(operation);
        pending.add(
            () -> {
              completion.run();
              operation.verify();
            });
      }
      while (!pending.isEmpty() && random.nextBoolean()) {
        pending.remove(random.nextInt(pending.size())).run();
      }
    }
    pending.forEach(Runnable::run);
  }

  private static Payload payload(Random random) {
    Element element = pick(Arrays.asList(Element.values()), random);
    boolean derived = random.nextBoolean();
    Shape first = Shape.random(element, derived ? 1 + random.nextInt(3) : 0, random);
    Shape second = Shape.random(element, derived ? random.nextInt(2) : 0, random);
    int units = random.nextInt(4);
    if (random.nextInt(3) == 0) {
      // Evenly over the orders of magnitude.
      int bytes = (int) Math.pow(Settings.MAX_BYTES, random.nextDouble());
      units = bytes / (element.bytes * first.extent() * second.extent());
    }
    return new Payload(first, second, units, pick(Reduction.on(element), random));
  }

  /** A communicator made from this one, or null on the ranks that are left out. */
  private static Intracomm derive(Intracomm comm, Random random) {
    int way = random.nextInt(3);
    if (way == 0) {
      return (Intracomm) comm.clone();
    }
    int rank = comm.Rank();
    int[] colours =
        random.ints(comm.Size(), 0, 5).map(c -> c == 4 ? MPI.UNDEFINED : c / 3).toArray();
    int[] keys = random.ints(comm.Size(), -2, 3).toArray();
    int[] members =
        IntStream.range(0, comm.Size())
            .filter(r -> colours[r] == colours[rank] && colours[r] != MPI.UNDEFINED)
            .boxed()
            .sorted(Comparator.comparingInt(r -> keys[r]))
            .mapToInt(r -> r)
            .toArray();
    Intracomm part =
        way == 1 ? comm.Split(colours[rank], keys[rank]) : comm.Create(comm.Group().Incl(members));
    Expect.equal(members.length, part == null ? 0 : part.Size());
    if (part != null) {
      Expect.equal(rank, members[part.Rank()]);
    }
    return part;
  }

  private static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
