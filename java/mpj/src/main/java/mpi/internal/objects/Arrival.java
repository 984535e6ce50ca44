package mpi.internal.objects;

import java.nio.ByteBuffer;
import java.util.function.ObjIntConsumer;
import mpi.internal.Native;

/**
 * A block that comes in pieces, as {@link Native#receivePieces} shows them. Its head goes to the
 * end of a codec's array, and the rest straight into the arrays that it holds.
 */
public final class Arrival implements ObjIntConsumer<ByteBuffer> {
  static final int LEAST_AT_ONCE = 16 << 10;
  private static final int MOST_AT_ONCE = 128 << 10;

  /** Racy, as any value does. */
  private static int atOnce = LEAST_AT_ONCE;

  private final Sink out;
  private final int start;

  /** How many bytes go to the codec's array. */
  private int kept = -1;

  private int length;
  private Source source;

  /** Kept for later, so that the message is consumed, and the error can name its sender. */
  private Throwable thrown;

  Arrival(Sink out) {
    this.out = out;
    start = out.size;
  }

  /**
   * The longest block to take at once. Pieces spare arrays a copy, and cost other objects a little,
   * so this goes by the last block that came in pieces.
   */
  public static int mostAtOnce() {
    return atOnce;
  }

  /** Acts as {@link Native#receivePieces}. The sender is for the message of a failure. */
  public long receive(long request, int[] status, int senderRank) {
    try {
      return Native.receivePieces(request, this, status);
    } catch (OutOfMemoryError e) {
      source = null;
      throw Failures.ofReceiving(e, senderRank);
    }
  }

  @Override
  public void accept(ByteBuffer piece, int total) {
    try {
      if (thrown == null) {
        take(piece, total);
      }
    } catch (RuntimeException | OutOfMemoryError e) {
      thrown = e.getCause() instanceof OutOfMemoryError ? e.getCause() : e;
      source = null;
    }
  }

  private void take(ByteBuffer piece, int total) {
    if (kept < 0) {
      Source.require(piece.remaining() >= Block.HEADER_BYTES);
      int flags = Block.flags(piece.get(0)) & (Block.HAS_BULK | Block.HAS_RECORDS);
      long wanted = flags == Block.HAS_BULK ? Bulk.padded(piece.getInt(1)) : total;
      Source.require(wanted > 0 && wanted <= total);
      kept = (int) wanted;
      atOnce = kept < total ? LEAST_AT_ONCE : MOST_AT_ONCE;
      out.claim(kept);
    }
    if (source == null) {
      int part = Math.min(kept - length, piece.remaining());
      piece.get(out.bytes, start + length, part);
      length += part;
      if (length == kept) {
        source = new Source(out.view, start, kept);
        if (kept < total) {
          source.enterHead(total - kept);
        }
      }
    }
    if (source != null && source.bulk != null) {
      source.bulk.fill(piece, piece.position());
    }
  }

  /** The block, for {@link ObjectCodec#decode}. The sender is -1 if unknown. */
  public Source finish(int senderRank) {
    out.size = start;
    if (source == null) {
      throw Failures.ofReceiving(thrown == null ? new Source.Damaged() : thrown, senderRank);
    }
    return source;
  }
}
