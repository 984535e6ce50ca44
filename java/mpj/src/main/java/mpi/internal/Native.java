package mpi.internal;

import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.function.ObjIntConsumer;

/**
 * Every entry point of the Rust library. All of them may be called from any thread, and throw
 * {@link Failure}. Communicators and requests are checked, positive handles.
 *
 * <p>A <b>buffer</b> is these arguments, which the caller has already checked:
 *
 * <ul>
 *   <li>{@code data}: a primitive array of {@code type}, or a direct {@code java.nio} buffer in
 *       native byte order if {@code type} has the {@link #DIRECT} flag. {@link #PACKED} and {@link
 *       #OBJECT} travel in bytes.
 *   <li>{@code offset}: the element of {@code data} where the first item starts.
 *   <li>{@code length}: how many elements to send, or how many there is room for.
 *   <li>{@code count}: the same as {@code length}, except that for {@link #OBJECT} it counts
 *       objects.
 *   <li>{@code layout}: null for consecutive elements. Otherwise the item's extent, followed by
 *       runs of four numbers {@code start, length, stride, repeats}, which select the elements
 *       {@code start + r * stride + i} in that order. All count elements, relative to the item's
 *       start. A run's length and repeats are positive. Item {@code k} starts at {@code offset + k
 *       * extent}.
 * </ul>
 *
 * <p>A <b>status</b> is an array of {@link #STATUS_SIZE} that the call fills, or null.
 */
public final class Native {
  public static final int BYTE = 1;
  public static final int CHAR = 2;
  public static final int SHORT = 3;
  public static final int BOOLEAN = 4;
  public static final int INT = 5;
  public static final int LONG = 6;
  public static final int FLOAT = 7;
  public static final int DOUBLE = 8;
  public static final int PACKED = 9;
  public static final int OBJECT = 10;

  /** Added to a type whose data is a direct buffer. Its position and limit are ignored. */
  public static final int DIRECT = 0x100;

  /**
   * Added to the type of a plain array that receives one element. The call may then return the
   * element instead of storing it: see {@link Word}.
   */
  public static final int RETURNED = 0x200;

  /**
   * Added to {@link #OBJECT} in a send whose bytes lie in several primitive arrays. Its data is an
   * {@code Object[]} of a table and then those arrays. For each of them the table, an {@code
   * int[]}, has its type, the byte where its part starts, and the length of all parts up to its
   * end.
   */
  public static final int IN_PARTS = 0x400;

  public static final int ANY_SOURCE = -2;
  public static final int ANY_TAG = -2;

  public static final int STATUS_SOURCE = 0;
  public static final int STATUS_TAG = 1;
  public static final int STATUS_COUNT = 2;
  public static final int STATUS_LENGTH = 3;
  public static final int STATUS_TYPE = 4;
  public static final int STATUS_SIZE = 5;

  /** Send mode: complete only once a receive has matched. */
  public static final int SYNCHRONOUS = 1;

  /** Send mode: never synchronous, even under {@code -strict}. */
  public static final int BUFFERED = 2;

  /** Send mode or collective flag: copy the input and return a request instead of waiting. */
  public static final int NONBLOCKING = 0x100;

  /** Collective flag: the send and the receive buffer are the same array. */
  public static final int ALIASED = 0x200;

  /** Collective flag: the library keeps the results until they are taken. See {@link #advance}. */
  public static final int HELD = 0x400;

  /** The most ranks among which a {@link #USER_OP} need not be {@link #HELD}. */
  public static final int FEW_RANKS = 8;

  public static final int BARRIER = 1;
  public static final int BCAST = 2;
  public static final int GATHER = 3;
  public static final int GATHERV = 4;
  public static final int SCATTER = 5;
  public static final int SCATTERV = 6;
  public static final int ALLGATHER = 7;
  public static final int ALLGATHERV = 8;
  public static final int ALLTOALL = 9;
  public static final int ALLTOALLV = 10;
  public static final int REDUCE = 11;
  public static final int ALLREDUCE = 12;
  public static final int REDUCE_SCATTER = 13;
  public static final int SCAN = 14;
  public static final int EXSCAN = 15;

  /** An {@link #ALLGATHER} that diagnostics call the creation of a communicator. */
  public static final int NEW_COMMUNICATOR = 16;

  public static final int NO_OP = 0;
  public static final int MAX = 1;
  public static final int MIN = 2;
  public static final int SUM = 3;
  public static final int PROD = 4;
  public static final int LAND = 5;
  public static final int BAND = 6;
  public static final int LOR = 7;
  public static final int BOR = 8;
  public static final int LXOR = 9;
  public static final int BXOR = 10;

  /** Takes the elements as pairs of value and index, as does {@link #MINLOC}. */
  public static final int MAXLOC = 11;

  public static final int MINLOC = 12;

  /** An operation that Java applies: see {@link #advance}. */
  public static final int USER_OP = 13;

  /** From {@link #advance}: the collective waits for other ranks. */
  public static final int PENDING = -1;

  /** From {@link #advance}: the results are ready to {@link #take}. */
  public static final int DONE = 0;

  /** Set by {@code -profile} to the number of slices that the job's trace may hold. */
  private static final Integer PROFILE_LIMIT = Integer.getInteger("mpj.profile");

  /** A constant to the JIT compiler, which drops what it guards. */
  static final boolean PROFILING = PROFILE_LIMIT != null;

  static {
    NativeLoader.load();
    if (PROFILING) {
      profile(PROFILE_LIMIT);
    }
  }

  private Native() {}

  /** Called by the library, the first time that a thread goes to sleep in a call. */
  static long threadId() {
    return Thread.currentThread().getId();
  }

  /**
   * Called by the library, from any thread, to learn whether this rank can still go on.
   *
   * @param asleep the sorted ids of the threads that sleep in calls
   * @return fields separated by zeros: a number that changes whenever a waiting thread wakes, and
   *     for each thread of the program its id, verdict, name, API call, activity and line
   */
  static String survey(long[] asleep) {
    return ThreadSurvey.take(asleep);
  }

  /** Called by the library under {@code -profile}. */
  static String threadName() {
    String name = Thread.currentThread().getName();
    return name.isEmpty() ? "thread " + threadId() : name;
  }

  /** Called by the library under {@code -profile}: the API call, a zero, and the user's line. */
  static String callSite() {
    CallSite site = new CallSite(new Throwable().getStackTrace());
    return site.call + '\0' + site.place;
  }

  /** Begins an API call that may use several native methods, so that a profile counts it once. */
  public static void beginCompoundCall() {
    if (PROFILING) {
      announceCall();
    }
  }

  private static native void announceCall();

  /** Replaces the methods that communicate with ones that also record. */
  private static native void profile(int limit);

  /** The version of the library, which must be the jar's. */
  public static native String version();

  /**
   * Joins the job, again after {@link #finish} too.
   *
   * @return the rank, the number of ranks, the world communicator and this rank's own communicator;
   *     or null if no launcher started this process
   */
  public static native long[] init();

  /** Joins as {@link #init} does, but gives only the rank and the number of ranks, or null. */
  public static native long[] place();

  /** Waits for all ranks to finish, reports what was left over, and frees every communicator. */
  public static native void finish();

  /** Hands over all messages that this process still holds. For a shutdown hook. */
  public static native void flush();

  /** Ends the job with this exit code and message. Never returns. */
  public static native void abort(int code, String message);

  /**
   * Runs the launcher in this process, and gives its exit code.
   *
   * @param words separated by zero bytes: the jar, the JDK, this JVM's class path, and then the
   *     command line of {@code mpjrun}
   */
  public static native int launch(byte[] words);

  /** Ends the job that {@link #launch} runs, as a signal would. Without one, this JVM exits. */
  public static native void stopLauncher();

  /** The name of this machine. */
  public static native String hostName();

  /** A context that no other call on any rank of the job returns. Needs no communication. */
  public static native long newContext();

  /**
   * Registers a communicator, without communication. All members pass the same context.
   *
   * @param members world ranks in rank order, this process among them
   * @param remote null, or for an intercommunicator the world ranks that sources and destinations
   *     refer to. An intercommunicator has no collectives.
   */
  public static native long createCommunicator(long context, int[] members, int[] remote);

  /** Frees a communicator. Requests that were started on it still complete. */
  public static native void freeCommunicator(long comm);

  /**
   * Sends a buffer, which is not touched after the call.
   *
   * @return 0 if the send is complete, otherwise a request. That needs {@link #NONBLOCKING}, and
   *     frees itself when it completes, so it may be dropped.
   */
  public static native long send(
      long comm,
      int mode,
      Object data,
      int type,
      int offset,
      int length,
      int count,
      int[] layout,
      int dest,
      int tag);

  /** Sends the one element in the low bits if that completes at once, and tells whether it did. */
  public static native boolean trySendWord(
      long comm, int mode, int type, long bits, int dest, int tag);

  /**
   * Receives into a buffer. A message of another type, or of more than {@code count}, is consumed
   * and fails.
   *
   * @return the length received, with the count in the upper half. If objects need more than {@code
   *     length} bytes, nothing is copied, the status has the length needed, and the result is a
   *     negated request for {@link #finishReceive} or {@link #receivePieces}.
   */
  public static native long receive(
      long comm,
      Object data,
      int type,
      int offset,
      int length,
      int count,
      int[] layout,
      int source,
      int tag,
      int[] status);

  /** Posts a receive, and returns its request. */
  public static native long startReceive(long comm, int type, int count, int source, int tag);

  /** Waits for a posted receive, and then acts as {@link #receive}. Frees the request. */
  public static native long finishReceive(
      long request, Object data, int type, int offset, int length, int[] layout, int[] status);

  /**
   * Receives objects that did not fit their room, and frees the request.
   *
   * @param consumer gets each piece in turn, with the length of all. Every piece but the last is a
   *     multiple of 16 bytes. It is the library's memory: the consumer must not write to it, or use
   *     it after returning.
   * @return as {@link #receive} does
   */
  public static native long receivePieces(
      long request, ObjIntConsumer<ByteBuffer> consumer, int[] status);

  /** Looks for a message without receiving it, and tells whether there is one. */
  public static native boolean probe(long comm, int source, int tag, boolean block, int[] status);

  /**
   * Tells whether a request is ready: a send is complete, or {@link #finishReceive} or {@link
   * #advance} has something to give without waiting for another rank's program.
   */
  public static native boolean ready(long request, boolean block);

  /**
   * The index of a {@link #ready} request, or -1. Zeros are skipped; one entry must be a request.
   */
  public static native int readyAny(long[] requests, boolean block);

  /** Withdraws and frees a receive that no message has matched, and tells whether it did. */
  public static native boolean cancel(long request);

  /** Gives up a request. Its operation goes on, and what it receives is dropped. */
  public static native void release(long request);

  /**
   * Runs a collective, whose {@code kind} may have flags added.
   *
   * <p>Each side is one block, or one block for each rank where the collective has that: the send
   * side of scatters, all-to-alls and {@link #REDUCE_SCATTER}, and the receive side of gathers and
   * all-to-alls. If {@code blocks} is null, every block has {@code length} elements and they follow
   * each other from {@code offset}. Otherwise {@code blocks} has {@code offset, length, count} for
   * each block, and the two arguments are ignored; {@link #OBJECT} always has them. A side that
   * this rank does not use has null data and type 0. {@link #BCAST} uses the send side at the root
   * and the receive side elsewhere.
   *
   * <p>{@link #NONBLOCKING} and {@link #OBJECT} need {@link #HELD}. The receive side then gives
   * only its type and counts (for objects, offsets and lengths are ignored), its data may be null,
   * and the call returns a request for {@link #advance}. Outside reductions, objects from a rank to
   * itself are not delivered, so a block that only its sender would get may have length 0. Its
   * count must still be right.
   *
   * <p>If a {@link #USER_OP} is not held, the receive side gets the other ranks' operands, one
   * block for each in rank order.
   *
   * @return a request if the results are held, otherwise 0
   */
  public static native long collective(
      long comm,
      int kind,
      int root,
      int op,
      Object sendData,
      int sendType,
      int sendOffset,
      int sendLength,
      int[] sendBlocks,
      int[] sendLayout,
      Object recvData,
      int recvType,
      int recvOffset,
      int recvLength,
      int[] recvBlocks,
      int[] recvLayout);

  /**
   * A {@link #collective} that is not held, with one element on each side.
   *
   * @param bits the element to send, or to give back if none is received
   */
  public static native long wordCollective(
      long comm, int kind, int root, int op, int type, long bits);

  /**
   * A {@link #collective} of objects that is not held.
   *
   * @param bytes a byte array with the blocks to send before {@code used}, and the places of those
   *     to receive after it. A block that arrives need not fill its place.
   * @param parts null, or the blocks to send {@link #IN_PARTS}
   * @param sendCount of the only block to send; or -1, and {@code sendTable} has the blocks, if any
   * @param recvCount of each block to receive, in places of {@code room} bytes from {@code used}
   *     on; or -1, and {@code recvTable} has the places and counts, if any
   * @param tooLong for each block that does not fit its place, gets a request for {@link
   *     #receivePieces}
   * @return the count that a broadcast has received, with all bits flipped if a block was too long
   */
  public static native int objectCollective(
      long comm,
      int kind,
      int root,
      int op,
      Object bytes,
      int used,
      Object parts,
      int sendCount,
      int[] sendTable,
      int recvCount,
      int room,
      int[] recvTable,
      long[] tooLong);

  /** A blocking {@link #BARRIER}, without the arguments that it has no use for. */
  public static native void barrier(long comm);

  /**
   * Waits for a held collective on primitives with no user's operation, fills this receive side,
   * and releases the request, after a failure too.
   */
  public static native void finishCollective(
      long request, Object data, int type, int offset, int length, int[] blocks, int[] layout);

  /**
   * Moves a held collective on. The caller must {@link #release} it in the end, after a failure
   * too.
   *
   * @return {@link #PENDING} (never if {@code block}); {@link #DONE}, when the parts are the blocks
   *     of the receive side; or a number of parts that are operands in rank order, which the caller
   *     combines and answers with {@link #give}
   */
  public static native int advance(long request, boolean block);

  /** The length of a part. After a broadcast it may be less than the receiver asked for. */
  public static native int partLength(long request, int part);

  /** The count of a part. */
  public static native int partCount(long request, int part);

  /** Copies a part into a buffer that has room for it. */
  public static native void take(
      long request, int part, Object data, int type, int offset, int[] layout);

  /** Supplies the combination of the operands, and then acts as {@link #advance}. */
  public static native int give(
      long request, Object data, int type, int offset, int length, int[] layout, boolean block);

  /** Copies a buffer's elements to {@code bytes} at {@code position}, in native byte order. */
  public static native void pack(
      Object data, int type, int offset, int length, int[] layout, byte[] bytes, int position);

  /** The reverse of {@link #pack}. */
  public static native void unpack(
      Object data, int type, int offset, int length, int[] layout, byte[] bytes, int position);

  /**
   * The load factor of a {@code HashMap} or {@code HashSet}, negated for a {@code LinkedHashMap} in
   * access order. NaN for any other object, or if this JVM keeps them in other fields.
   */
  public static native float hashSettings(Object table);

  /**
   * The bits of an instance field that the owner has, with all NaNs made one.
   *
   * @param code the JVM's letter for the field's type
   */
  public static native long primitiveField(Field field, char code, Object owner);

  /** The reverse of {@link #primitiveField}. */
  public static native void setPrimitiveField(Field field, char code, Object owner, long bits);

  /** The value of an instance field that the owner has. */
  public static native Object referenceField(Field field, Object owner);

  /** The reverse of {@link #referenceField}, for a value that fits the field. */
  public static native void setReferenceField(Field field, Object owner, Object value);

  /** A class's {@code static long serialVersionUID}. */
  public static native long declaredVersion(Class<?> type);
}
