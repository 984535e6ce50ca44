/**
 * MPI for Java: the API of mpiJava 1.2 and MPJ Express. Start at {@link mpi.MPI} and {@link
 * mpi.Intracomm}.
 *
 * <h2>Buffers</h2>
 *
 * <p>Most calls take a buffer, an offset, a count and a datatype. The offset counts the buffer's
 * elements, and the count counts items of the datatype. A buffer is one of:
 *
 * <ul>
 *   <li>A primitive array of the datatype's element type.
 *   <li>A {@code java.nio} buffer of that type, or a {@code ByteBuffer} for any primitive type. The
 *       offset counts from index 0, and position and limit are neither used nor changed.
 *   <li>For {@link mpi.MPI#OBJECT}: any array of references; a {@code List}, which a receive grows
 *       as needed; or, for sending only, a single object.
 *   <li>For {@link mpi.MPI#PACKED}: a {@code byte[]} or an {@link mpjbuf.Buffer}.
 * </ul>
 *
 * <p>A send, blocking or not, has its own copy of the data when the call returns. A non-blocking
 * receive or collective fills its buffer in the {@code Wait} or {@code Test} that finishes it.
 *
 * <h2>Threads and errors</h2>
 *
 * <p>Any thread may make any call. Collectives on one communicator must start in the same order on
 * all its ranks. A blocked call ignores interrupts and leaves the thread's flag set. Every failure
 * is an {@link mpi.MPIException}, unless the communicator's {@link mpi.Errhandler} ends the job.
 */
package mpi;
