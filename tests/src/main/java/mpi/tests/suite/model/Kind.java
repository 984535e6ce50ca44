package mpi.tests.suite.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;

/** What an {@link Operation} does. Those named after a send pass messages round a ring. */
public enum Kind {
  SEND,
  SSEND,
  RSEND,
  ISEND,
  ISSEND,
  IRSEND,
  SEND_INIT,
  SSEND_INIT,
  RSEND_INIT,
  SENDRECV,
  PROBE,
  BSEND,
  IBSEND,
  BSEND_INIT,
  BCAST,
  GATHER,
  GATHERV,
  SCATTER,
  SCATTERV,
  ALLGATHER,
  ALLGATHERV,
  ALLTOALL,
  ALLTOALLV,
  REDUCE,
  ALLREDUCE,
  REDUCE_SCATTER,
  SCAN,
  EXSCAN;

  /** The kinds from {@code first} to {@code last}. */
  public static List<Kind> range(Kind first, Kind last) {
    return Collections.unmodifiableList(new ArrayList<>(EnumSet.range(first, last)));
  }

  public boolean isCollective() {
    return compareTo(BCAST) >= 0;
  }

  boolean reduces() {
    return compareTo(REDUCE) >= 0;
  }

  boolean hasCountForEachRank() {
    return name().endsWith("ERV") || this == ALLTOALLV || this == REDUCE_SCATTER;
  }
}
