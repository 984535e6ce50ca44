package mpi.internal.objects;

import java.io.InvalidClassException;
import java.io.NotSerializableException;
import java.lang.reflect.InvocationTargetException;
import mpi.internal.Failure;

/** Says why objects could not be sent or received, and what to do about it. */
final class Failures {
  private static final String TOO_DEEP =
      "nested too deeply for java.io, or a serialization hook or hashCode calls itself without end";

  private Failures() {}

  /** The element is the name of the value in the user's terms, such as {@code buf[3]}. */
  static Failure ofSending(Throwable thrown, Object value, String element) {
    if (thrown instanceof Failure) {
      return (Failure) thrown;
    }
    if (DeepTask.overflowed(thrown)) {
      return new Failure(element + " is " + TOO_DEEP);
    }
    if (thrown instanceof NotSerializableException && thrown.getMessage() != null) {
      // With sun.io.serialization.extendedDebugInfo, more lines follow the name of the class.
      String culprit = thrown.getMessage().split("\n", 2)[0];
      String path = CulpritPath.find(value, culprit);
      if (path != null) {
        return new Failure(
            element + path + ": " + culprit + " is not Serializable. " + fix(path, culprit),
            thrown);
      }
    }
    return new Failure(element + " cannot be serialized: " + thrown, thrown);
  }

  private static String fix(String path, String culprit) {
    String field = path.substring(path.lastIndexOf('.') + 1);
    if (field.startsWith("this$")) {
      return "An inner class holds its outer object: make the inner class static";
    }
    if (culprit.contains("$$Lambda")) {
      return "Give the lambda a type that extends Serializable";
    }
    boolean inField = path.contains(".");
    if (culprit.startsWith("java.") || culprit.startsWith("sun.")) {
      return inField
          ? "Mark the field transient, or send its data instead"
          : "Send its data instead";
    }
    return "Make it implement java.io.Serializable"
        + (inField ? ", or mark the field transient" : "");
  }

  static Failure ofReceiving(Throwable thrown, int senderRank) {
    String objects = "the objects" + from(senderRank);
    if (thrown instanceof Source.Damaged) {
      return new Failure(
          objects + " are damaged. If they were packed, unpack from a position that Pack returned");
    }
    if (DeepTask.overflowed(thrown)) {
      return new Failure(objects + " are " + TOO_DEEP);
    }
    Throwable cause = thrown instanceof InvocationTargetException ? thrown.getCause() : thrown;
    String message = String.valueOf(cause.getMessage());
    String reason;
    if (cause instanceof ClassNotFoundException) {
      reason = "this rank has no class " + message + ". Give every rank the same class path";
    } else if (cause instanceof InvalidClassException && message.contains("filter status")) {
      reason = "the JVM's serial filter (jdk.serialFilter) refused them (" + message + ")";
    } else if (cause instanceof InvalidClassException && message.contains("no valid constructor")) {
      reason =
          message
              + ". Its first superclass that is not Serializable needs a constructor without"
              + " arguments";
    } else if (cause instanceof InvalidClassException) {
      reason = message + ". Run the same build of the class on every rank";
    } else if (cause instanceof OutOfMemoryError) {
      reason = "the heap has no room for them. Raise -Xmx, or send less";
    } else {
      reason = cause.toString();
    }
    return new Failure(objects + " cannot be received: " + reason, cause);
  }

  static Failure ofMisfit(Object value, int index, Object[] into, int senderRank) {
    return new Failure(
        "object "
            + index
            + from(senderRank)
            + " is a "
            + value.getClass().getTypeName()
            + ", which does not fit the receiving array, a "
            + into.getClass().getTypeName()
            + ". Receive into an array of the sender's type, or into an Object[]");
  }

  private static String from(int rank) {
    return rank < 0 ? "" : " from rank " + rank;
  }
}
