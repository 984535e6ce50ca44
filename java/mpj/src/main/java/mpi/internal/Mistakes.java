package mpi.internal;

import java.nio.Buffer;
import java.util.List;

/**
 * The wording of mistakes in buffer arguments, kept apart so that correct programs never load it.
 */
final class Mistakes {
  private Mistakes() {}

  static Failure noElements(Role role) {
    return new Failure(
        role.datatype
            + " has no element type: it is MPI.NULL, MPI.LB, MPI.UB or built only from"
            + " those. Pass a datatype such as MPI.INT");
  }

  static Failure wrongType(Role role, Object buf, int type) {
    String problem =
        role.buffer
            + " is "
            + describe(buf)
            + ", but "
            + role.datatype
            + " is "
            + BaseType.name(type);
    int actual =
        buf instanceof Buffer ? NioElements.typeOf((Buffer) buf) : BaseType.ofArray(buf.getClass());
    if (type == Native.OBJECT) {
      return new Failure(
          problem
              + ", which needs an array of objects or a List. Use "
              + BaseType.name(actual)
              + ", or make the array one object with new Object[] {"
              + role.buffer
              + "}");
    }
    String needed = BaseType.arrayClass(type).getSimpleName();
    String fix;
    if (buf instanceof mpjbuf.Buffer) {
      fix = "An mpjbuf.Buffer travels as MPI.PACKED";
    } else if (buf instanceof Number || buf instanceof Boolean || buf instanceof Character) {
      fix = "Put a single value in an array: new " + needed + " {value}";
    } else if (buf instanceof Object[] && buf.getClass().getComponentType().isArray()) {
      fix =
          "Use MPI.OBJECT, for which each row is one element, or flatten the rows into one "
              + needed;
    } else {
      String matching = BaseType.name(actual == BaseType.NONE ? Native.OBJECT : actual);
      fix = "Change the buffer, or use " + matching;
    }
    return new Failure(problem + ", which needs " + withArticle(needed) + ". " + fix);
  }

  static Failure bareReceiver(Role role, Object buf) {
    String name = buf.getClass().getSimpleName();
    return new Failure(
        role.buffer
            + " is a single "
            + buf.getClass().getName()
            + ", which a received object cannot"
            + " replace. Pass a one-element array, "
            + name
            + "[] box = new "
            + name
            + "[] {value},"
            + " and read box[0] afterwards; or use a call that returns the object, such as"
            + " recvObject or bcastObject");
  }

  static Failure readOnly(Role role, Object buf) {
    return new Failure(
        role.buffer
            + " is "
            + describe(buf)
            + " that is read-only, so nothing can be received into it");
  }

  static Failure packedOnly(Role role) {
    return new Failure(
        role.buffer
            + " is an mpjbuf.Buffer, which only sends, receives and Bcast take. Pack into a"
            + " byte[] for this call");
  }

  /**
   * {@code asked} says which arguments select the elements from {@code first} up to {@code end}.
   */
  static Failure outOfBounds(
      Role role, Object buf, long capacity, String asked, long first, long end) {
    if (buf == null) {
      return new Failure(role.buffer + " is null, but must hold the elements for " + asked);
    }
    boolean bare = !(buf.getClass().isArray() || buf instanceof List || buf instanceof Buffer);
    String actual =
        bare
            ? "a single "
                + buf.getClass().getName()
                + ", which counts as 1 element. Pass an array"
                + " or a List with every element"
            : describe(buf) + " of " + capacity + (capacity == 1 ? " element" : " elements");
    String reach = first < 0 ? "start at element " + first : "need " + end + " elements";
    return new Failure(asked + " " + reach + ", but " + role.buffer + " is " + actual);
  }

  static Failure tooMany(String asked, long elements) {
    return new Failure(
        asked
            + " select "
            + elements
            + " elements, but one call takes at most "
            + Integer.MAX_VALUE);
  }

  static Failure doesNotFit(Role role, Object array, Object[] values, ArrayStoreException cause) {
    Class<?> slot = array.getClass().getComponentType();
    String found = "an object";
    for (Object value : values) {
      if (value != null && !slot.isInstance(value)) {
        found = describe(value);
        break;
      }
    }
    return new Failure(
        role.buffer
            + " is "
            + describe(array)
            + ", which cannot hold "
            + found
            + " from this rank itself",
        cause);
  }

  private static String describe(Object buf) {
    if (buf instanceof Buffer) {
      String element =
          BaseType.arrayClass(NioElements.typeOf((Buffer) buf)).getComponentType().getName();
      return withArticle(
          Character.toUpperCase(element.charAt(0)) + element.substring(1) + "Buffer");
    }
    return withArticle(buf.getClass().getTypeName());
  }

  private static String withArticle(String noun) {
    return ("aeioAEIO".indexOf(noun.charAt(0)) < 0 ? "a " : "an ") + noun;
  }
}
