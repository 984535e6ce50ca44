package mpi.tests.objects;

import java.io.Serializable;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Vector;
import java.util.function.UnaryOperator;
import mpi.MPI;

/** Chains far deeper than a thread's stack. */
public final class DeepChains {
  private static final int MILLION = 1_000_000;
  private static final int LONG = 50_000;

  private static final class Link implements Serializable {
    private static final long serialVersionUID = 1;
    final int position;
    final Object next;

    Link(int position, Object next) {
      this.position = position;
      this.next = next;
    }
  }

  private DeepChains() {}

  /** Runs on two ranks. */
  public static void main(String[] args) {
    MPI.Init(args);
    cross(MILLION, "end", next -> next);
    cross(LONG, "end", next -> new ArrayList<>(Collections.singleton(next)));
    cross(LONG, "end", next -> new HashMap<>(Collections.singletonMap("next", next)));
    cross(LONG, "end", next -> new Object[] {next});
    // Only java.io writes a BigInteger or a Vector.
    cross(LONG, BigInteger.TEN, next -> next);
    cross(LONG, "end", next -> new Vector<>(Collections.singleton(next)));
    Vector<Object> locked = new Vector<>(Collections.singleton(chain(LONG, "end", next -> next)));
    synchronized (locked) {
      Pair.refusedBySender(new Object[] {locked}, "java.util.Vector", "locked by this thread");
    }
    Pair.finish();
  }

  private static Object chain(int length, Object end, UnaryOperator<Object> wrap) {
    Object head = end;
    for (int position = length - 1; position >= 0; position--) {
      head = new Link(position, wrap.apply(head));
    }
    return head;
  }

  private static void cross(int length, Object end, UnaryOperator<Object> wrap) {
    if (Pair.isSender()) {
      Pair.send(chain(length, end, wrap));
      return;
    }
    Object next = Pair.receive();
    for (int position = 0; position < length; position++) {
      Pair.check(((Link) next).position == position, "the links are in order");
      next = unwrap(((Link) next).next);
    }
    Pair.check(end.equals(next), "the chain has its end");
  }

  private static Object unwrap(Object value) {
    if (value instanceof List) {
      return ((List<?>) value).get(0);
    }
    if (value instanceof Map) {
      return ((Map<?, ?>) value).get("next");
    }
    return value instanceof Object[] ? ((Object[]) value)[0] : value;
  }
}
