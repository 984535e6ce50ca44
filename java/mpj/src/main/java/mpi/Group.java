package mpi;

import java.util.Arrays;
import mpi.internal.Check;
import mpi.internal.Failure;

/** An ordered set of the job's ranks. It never changes, and none of its calls communicates. */
public class Group implements Freeable {
  /** A constant of MPJ Express that no call takes or returns. See {@link MPI#GROUP_EMPTY}. */
  public static final int EMPTY = 3;

  /** World ranks in rank order. */
  final int[] members;

  Group(int[] members) {
    this.members = members;
  }

  /** The number of members. */
  public int Size() throws MPIException {
    return members.length;
  }

  /** This process's rank in the group, or {@link MPI#UNDEFINED} if it is no member. */
  public int Rank() throws MPIException {
    for (int i = 0; i < members.length; i++) {
      if (members[i] == MPI.worldRank()) {
        return i;
      }
    }
    return MPI.UNDEFINED;
  }

  /** Does nothing: the garbage collector frees groups. */
  @Override
  public void free() {}

  /** Does nothing: the garbage collector frees groups. */
  @Override
  public void finalize() throws MPIException {}

  /** The ranks in {@code group2} of these ranks of {@code group1}, or {@link MPI#UNDEFINED}. */
  public static int[] Translate_ranks(Group group1, int[] ranks1, Group group2)
      throws MPIException {
    requireBoth(group1, group2);
    try {
      int[] places = group2.places();
      int[] ranks2 = Check.notNull(ranks1, "ranks1").clone();
      for (int i = 0; i < ranks2.length; i++) {
        if (ranks2[i] != MPI.PROC_NULL) {
          ranks2[i] =
              places[
                  group1
                      .members[Check.rank(ranks2[i], group1.members.length, "an entry of ranks1")]];
        }
      }
      return ranks2;
    } catch (Failure e) {
      throw Errors.raise(e);
    }
  }

  /** Gives {@link MPI#IDENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}. */
  public static int Compare(Group group1, Group group2) throws MPIException {
    requireBoth(group1, group2);
    if (Arrays.equals(group1.members, group2.members)) {
      return MPI.IDENT;
    }
    boolean same =
        group1.members.length == group2.members.length && group1.select(group2, false).length == 0;
    return same ? MPI.SIMILAR : MPI.UNEQUAL;
  }

  /** The members of {@code group1}, and then the other members of {@code group2}. */
  public static Group Union(Group group1, Group group2) throws MPIException {
    requireBoth(group1, group2);
    int[] added = group2.select(group1, false);
    int[] all = Arrays.copyOf(group1.members, group1.members.length + added.length);
    System.arraycopy(added, 0, all, group1.members.length, added.length);
    return of(all);
  }

  /** The members of {@code group1} that are in {@code group2}. */
  public static Group Intersection(Group group1, Group group2) throws MPIException {
    requireBoth(group1, group2);
    return of(group1.select(group2, true));
  }

  /** The members of {@code group1} that are not in {@code group2}. */
  public static Group Difference(Group group1, Group group2) throws MPIException {
    requireBoth(group1, group2);
    return of(group1.select(group2, false));
  }

  /** These ranks of the group, in this order. No rank may be named twice. */
  public Group Incl(int[] ranks) throws MPIException {
    try {
      int[] chosen = new int[Check.notNull(ranks, "ranks").length];
      boolean[] seen = new boolean[members.length];
      for (int i = 0; i < chosen.length; i++) {
        int rank = Check.rank(ranks[i], members.length, "one of the ranks");
        if (seen[rank]) {
          throw new Failure("rank " + rank + " is named twice, but a group has each member once");
        }
        seen[rank] = true;
        chosen[i] = members[rank];
      }
      return of(chosen);
    } catch (Failure e) {
      throw Errors.raise(e);
    }
  }

  /** The group without these ranks. */
  public Group Excl(int[] ranks) throws MPIException {
    return Difference(this, Incl(ranks));
  }

  /** As {@link #Incl}, with the ranks given as triples of first, last and stride. */
  public Group Range_incl(int[][] ranges) throws MPIException {
    return Incl(expand(ranges));
  }

  /** As {@link #Excl}, with the ranks given as triples of first, last and stride. */
  public Group Range_excl(int[][] ranges) throws MPIException {
    return Excl(expand(ranges));
  }

  /** Stops at one rank more than the group has, among which {@link #Incl} must find a mistake. */
  private int[] expand(int[][] ranges) {
    if (ranges == null) {
      throw Errors.raise("ranges is null");
    }
    int[] ranks = new int[members.length + 1];
    int count = 0;
    for (int[] range : ranges) {
      if (range == null || range.length != 3 || range[2] == 0) {
        throw Errors.raise(
            "a range is "
                + Arrays.toString(range)
                + ", but must be {first, last, stride} with a stride other than 0");
      }
      long sign = Integer.signum(range[2]);
      for (long rank = range[0];
          rank * sign <= range[1] * sign && count < ranks.length;
          rank += range[2]) {
        ranks[count++] = (int) rank;
      }
    }
    return Arrays.copyOf(ranks, count);
  }

  /** The members that are, or are not, in the other group. */
  final int[] select(Group other, boolean inOther) {
    int[] places = other.places();
    int[] chosen = new int[members.length];
    int count = 0;
    for (int member : members) {
      if (places[member] >= 0 == inOther) {
        chosen[count++] = member;
      }
    }
    return Arrays.copyOf(chosen, count);
  }

  /** For each world rank, its rank in this group. */
  private int[] places() {
    int[] places = new int[MPI.worldRank() < 0 ? 0 : MPI.worldSize()];
    Arrays.fill(places, MPI.UNDEFINED);
    for (int i = 0; i < members.length; i++) {
      places[members[i]] = i;
    }
    return places;
  }

  private static Group of(int[] members) {
    return members.length == 0 ? MPI.GROUP_EMPTY : new Group(members);
  }

  private static void requireBoth(Group group1, Group group2) {
    if (group1 == null || group2 == null) {
      throw Errors.raise(group1 == null ? "group1 is null" : "group2 is null");
    }
  }

  @Override
  public String toString() {
    return "Group(size " + members.length + ", world ranks " + Arrays.toString(members) + ")";
  }
}
