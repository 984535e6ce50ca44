package mpi.internal.objects;

import static mpi.internal.objects.Copies.check;

import java.lang.ref.WeakReference;
import java.math.BigInteger;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import mpi.internal.Failure;

/** What the codec keeps, refuses and remembers. Needs a heap of about 200 MB. */
public final class Limits {
  private Limits() {}

  /** Takes no arguments. */
  public static void main(String[] args) {
    refusesMoreThanTwoGibibytes();
    letsGoOfObjectsAndLargeArrays();
    keepsManyEqualValuesApart();
    remembersThatJavaIoWasNeeded();
    System.out.println("the limits hold");
  }

  private static void refusesMoreThanTwoGibibytes() {
    try {
      new Sink().claim(1L << 31);
      check(false, "2 GiB are refused");
    } catch (Failure e) {
      check(e.getMessage().contains("2 GiB"), e.getMessage());
    }
  }

  private static void letsGoOfObjectsAndLargeArrays() {
    ObjectCodec codec = ObjectCodec.acquire();
    Object[] message = {new Object[] {new Samples.Child(), new double[5000]}};
    int length = codec.encode(message, 0, 1, "buf", 0);
    ObjectCodec.decode(codec.source(codec.bytes(), 0, length), message, 0, 1, 0);
    codec.allowLending();
    codec.encode(message, 0, 1, "buf", 0);
    WeakReference<Object> received = new WeakReference<>(((Object[]) message[0])[1]);
    message[0] = null;
    WeakReference<Object> scratch = new WeakReference<>(codec.reserve(120 << 20));
    codec.release();
    check(new byte[120 << 20].length > 0 && scratch.get() == null, "the array gave way");
    check(received.get() == null, "no object is held");
  }

  private static void keepsManyEqualValuesApart() {
    Object[] message = new Object[300_000];
    int distinct = message.length / 2;
    for (int i = 0; i < distinct; i++) {
      message[i] = i % 2 == 0 ? new String("same") : new Samples.Fraction(1);
      message[distinct + i] = message[i];
    }
    Object[] copy = Copies.decode(Copies.encode(message), new Object[message.length]);
    Set<Object> instances = Collections.newSetFromMap(new IdentityHashMap<>());
    for (int i = 0; i < distinct; i++) {
      check(copy[i] == copy[distinct + i] && instances.add(copy[i]), "identity is kept");
    }
  }

  private static void remembersThatJavaIoWasNeeded() {
    Object[] direct = {new Object[1000], "a"};
    for (int i = 0; i < 5; i++) {
      Copies.encode(direct[0], BigInteger.ONE);
    }
    check(!Copies.isDirect(Copies.encode(direct)), "a like message is not tried");
    for (int i = 0; i < 40; i++) {
      Copies.encode(direct);
    }
    check(Copies.isDirect(Copies.encode(direct)), "but not for ever");
  }
}
