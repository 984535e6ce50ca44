package mpi.internal.objects;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.Arrays;
import mpi.internal.Failure;

/**
 * Turns the objects of a message into self-contained blocks of bytes, and back. Every method throws
 * {@link Failure}. A codec belongs to one thread from {@link #acquire} until {@link #release}.
 */
public final class ObjectCodec {
  private byte[] bytes = new byte[4096];
  private int size;

  private ObjectCodec() {}

  /** An empty codec. A thread may hold several, as a serialization hook may call MPI. */
  public static ObjectCodec acquire() {
    return new ObjectCodec();
  }

  /** Gives the codec back. Neither it nor its array may be used afterwards. */
  public void release() {
    size = 0;
  }

  /** The encoded blocks. Each {@link #encode} may replace the array. */
  public byte[] bytes() {
    return bytes;
  }

  /** The total length of the encoded blocks. */
  public int size() {
    return size;
  }

  /**
   * Appends one block, or nothing if it fails, and returns its length. Error messages call {@code
   * values[offset]} {@code bufferName[firstIndex]}, or just {@code bufferName} if the index is -1.
   */
  public int encode(Object[] values, int offset, int count, String bufferName, int firstIndex) {
    ByteArrayOutputStream block = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(block)) {
      for (int i = 0; i < count; i++) {
        out.writeObject(values[offset + i]);
      }
    } catch (IOException e) {
      throw new Failure(bufferName + " cannot be sent: " + e, e);
    }
    System.arraycopy(block.toByteArray(), 0, reserve(size + block.size()), size, block.size());
    size += block.size();
    return block.size();
  }

  /** The array of {@link #bytes}, grown to at least this length. Encoded blocks are kept. */
  public byte[] reserve(int length) {
    if (length > bytes.length) {
      bytes = Arrays.copyOf(bytes, length);
    }
    return bytes;
  }

  /** Stores all {@code count} objects of a block, or none. */
  public void decode(
      byte[] block, int position, int length, Object[] into, int offset, int count, int senderRank) {
    Object[] values = Arrays.copyOfRange(into, offset, offset + count);
    try (ObjectInputStream in =
        new ObjectInputStream(new ByteArrayInputStream(block, position, length))) {
      for (int i = 0; i < count; i++) {
        values[i] = in.readObject();
      }
    } catch (IOException | ClassNotFoundException | ArrayStoreException e) {
      throw new Failure("the objects from rank " + senderRank + " cannot be received: " + e, e);
    }
    System.arraycopy(values, 0, into, offset, count);
  }
}
