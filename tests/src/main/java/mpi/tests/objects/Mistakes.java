package mpi.tests.objects;

import static mpi.tests.objects.Pair.refusedByReceiver;
import static mpi.tests.objects.Pair.refusedBySender;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.TreeSet;
import mpi.MPI;

/** Objects that cannot be sent or received. */
@SuppressWarnings("serial")
public final class Mistakes {
  private static final class Holder implements Serializable {
    transient Object ignored = new Object();
    Holder owner;
    Object socket;

    Holder(Holder owner, Object socket) {
      this.owner = owner;
      this.socket = socket;
    }
  }

  private static class Plain {
    Plain(int required) {}
  }

  private static final class Unconstructible extends Plain implements Serializable {
    Unconstructible() {
      super(1);
    }
  }

  private final class Inner implements Serializable {
    @Override
    public String toString() {
      return "inside " + Mistakes.this;
    }
  }

  private static final class Grumpy implements Serializable {
    private final boolean atSender;

    Grumpy(boolean atSender) {
      this.atSender = atSender;
    }

    private void writeObject(ObjectOutputStream out) throws IOException {
      if (atSender) {
        throw new IOException("not today");
      }
      out.defaultWriteObject();
    }

    private void readObject(ObjectInputStream in) {
      throw new IllegalStateException("nor tomorrow");
    }
  }

  /** Uses the codec while the codec is using it. */
  private static final class Chatty implements Serializable {
    private transient Object heard;

    private void writeObject(ObjectOutputStream out) throws IOException {
      Pair.send("from the hook");
      out.defaultWriteObject();
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      heard = Pair.receive();
      in.defaultReadObject();
    }
  }

  private Mistakes() {}

  /** Runs on two ranks. */
  public static void main(String[] args) throws IOException {
    MPI.Init(args);
    try (Socket unconnected = new Socket()) {
      refusedBySender(
          new Object[] {"a", null, 3, new Holder(new Holder(null, unconnected), null)},
          "buf[3].owner.socket: java.net.Socket is not Serializable");
    }
    atSender();
    atReceiver();
    hooksMayCallMpi();
    Pair.finish();
  }

  private static void atSender() {
    Object nested = new HashMap<>(Collections.singletonMap("k", new Object[] {1, new Plain(0)}));
    refusedBySender(
        new Object[] {new ArrayList<>(Arrays.asList("x", nested))},
        "buf[0][1][\"k\"][1]: " + Plain.class.getName() + " is not Serializable",
        "implement java.io.Serializable");
    refusedBySender(new Object[] {1, new Object()}, "buf[1]: java.lang.Object is not Serializable");
    refusedBySender(
        new Object[] {new Mistakes().new Inner()},
        "buf[0].this$0: ",
        "make the inner class static");
    refusedBySender(
        new Object[] {new TreeSet<String>((a, b) -> 0)}, "buf[0].comparator(): ", "lambda");
    refusedBySender(new Object[] {"a", new Grumpy(true)}, "buf[1]", "not today");
    Holder chain = new Holder(null, new Object());
    for (int i = 0; i < 20_000; i++) {
      chain = new Holder(chain, null);
    }
    refusedBySender(new Object[] {chain}, "buf[0].owner.owner", "more).owner", ".socket: ");
  }

  private static void atReceiver() {
    refusedByReceiver(
        new Object[] {"fits", 7},
        new String[2],
        "object 1 from rank 0 is a java.lang.Integer",
        "java.lang.String[]");
    refusedByReceiver(new Object[] {new int[3]}, new double[1][], "int[]", "double[][]", "rank 0");
    refusedByReceiver(
        new Object[] {"a", new Grumpy(false)}, new Object[2], "rank 0", "nor tomorrow");
    refusedByReceiver(
        new Object[] {new Unconstructible()},
        new Object[1],
        "Unconstructible",
        "needs a constructor without arguments");
  }

  private static void hooksMayCallMpi() {
    Object[] message = {"before", new Chatty(), "after"};
    if (Pair.isSender()) {
      Pair.send(message);
      Pair.send("for the hook");
      return;
    }
    Pair.check("from the hook".equals(Pair.receive()), "a hook can send");
    Object[] copy = Pair.receive(new Object[3]);
    Pair.check("for the hook".equals(((Chatty) copy[1]).heard), "a hook can receive");
    Pair.check("before".equals(copy[0]) && "after".equals(copy[2]), "the outer message is whole");
  }
}
