package mpi.internal.objects;

import static mpi.internal.objects.Copies.check;

import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Random;

/** The property: for each seed in a range, the codec's copy of a graph is java.io's copy. */
public final class SameAsJavaIo {
  private SameAsJavaIo() {}

  /** Takes the first seed and the number of seeds. */
  public static void main(String[] args) throws Throwable {
    long first = Long.parseLong(args[0]);
    int seeds = Integer.parseInt(args[1]);
    int[] blocksWithFlag = new int[5];
    for (long seed = first; seed < first + seeds; seed++) {
      if (seed == first + seeds / 2) {
        changeToMethodHandles();
      }
      try {
        int flags = compare(RandomGraph.message(seed), new Random(seed));
        Arrays.setAll(blocksWithFlag, bit -> blocksWithFlag[bit] + (flags >> bit & 1));
      } catch (Exception | AssertionError e) {
        throw new AssertionError("seed " + seed, e);
      }
    }
    String counts = Arrays.toString(blocksWithFlag);
    for (int bit = 0; bit < blocksWithFlag.length; bit++) {
      boolean isExcused = 1 << bit == Block.HAS_RECORDS && Jvm.VERSION < 17;
      check(
          isExcused || blocksWithFlag[bit] > seeds / 20, "each kind of block is tested: " + counts);
    }
    check(blocksWithFlag[0] < seeds / 2, "most are direct: " + counts);
    for (Class<?> type : Samples.class.getDeclaredClasses()) {
      if (Serializable.class.isAssignableFrom(type) && !type.isEnum()) {
        long version = ObjectStreamClass.lookup(type).getSerialVersionUID();
        check(SerialVersion.of(type) == version, "the serialVersionUID of " + type);
      }
    }
    System.out.println(seeds + " graphs agree");
  }

  private static void changeToMethodHandles() {
    Object[] many = new Object[4 * Segment.USES_BEFORE_HANDLES];
    Random random = new Random(0);
    for (int i = 0; i < many.length; i += 4) {
      many[i] = new Samples.Leaves(random, "");
      many[i + 1] = new Samples.Child();
      many[i + 2] = new Samples.Fraction(i);
      many[i + 3] = new Samples.Flat();
    }
    Copies.decode(Copies.encode(many), many);
  }

  /**
   * Identity hashes can shape a crowded hash table, so java.io has more than one result at times.
   */
  private static boolean javaIoCanGive(Object[] copy, Object[] message) throws Exception {
    byte[] picture = Copies.picture(copy);
    for (int tries = 0; tries < 1000; tries++) {
      if (Arrays.equals(picture, Copies.picture(Copies.throughJavaIo(message)))) {
        return true;
      }
    }
    return false;
  }

  /** Returns the flags of the message's block. */
  private static int compare(Object[] message, Random random) throws Throwable {
    byte[] block = Copies.encode(message);
    Object[] copy = new Object[message.length];
    if (Copies.isDirect(block)) {
      ObjectCodec codec = ObjectCodec.acquire();
      Source in =
          random.nextBoolean() ? Copies.source(block) : Copies.inPieces(block, codec, random);
      in.enter();
      check(new GraphReader(in).readBlock(copy), "read directly");
      // As when the receiver has a serial filter, or another version of a class.
      JavaIo.read(in.plainStream(), copy);
      codec.release();
      check(javaIoCanGive(copy, message), "java.io reads a direct block alike");
    }
    check(javaIoCanGive(Copies.decode(block, copy), message), "the copies agree");
    check(javaIoCanGive(Copies.decodeInPieces(block, copy, random), message), "also in pieces");
    return Block.flags(block[0]);
  }
}
