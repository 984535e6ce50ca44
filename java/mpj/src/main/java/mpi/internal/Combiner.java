package mpi.internal;

/** A reduction that Java applies. */
public interface Combiner {
  /** Replaces each item of {@code right} with the combination of {@code left}'s and its own. */
  void combine(Object left, Object right, int offset, int items);
}
