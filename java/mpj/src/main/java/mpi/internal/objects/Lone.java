package mpi.internal.objects;

import static java.io.ObjectStreamConstants.TC_NULL;
import static java.io.ObjectStreamConstants.TC_OBJECT;

/**
 * The commonest block: one string, or one {@linkplain FieldTable#isFlat flat} object. It needs no
 * handles and no frames, which would take as long to set up as the rest does.
 */
final class Lone {
  private Lone() {}

  static void write(String text, Sink out) {
    int start = Block.open(out);
    Strings.write(text, out);
    Block.endHead(out, start, Block.LONE);
  }

  /** Returns false, and writes nothing, if the object has one string twice. */
  static boolean write(ClassLayout layout, Object owner, Sink out) throws Throwable {
    int start = Block.open(out);
    layout.describe(out);
    Segment[] segments = layout.fields.segments;
    Object[] texts = segments.length > 2 ? new Object[segments.length] : null;
    Object text = segments[0].write(owner, out);
    for (int i = 1; i < segments.length; i++) {
      if (text == null) {
        out.write(TC_NULL);
      } else if (texts == null || addOnce(texts, i, text)) {
        Strings.write((String) text, out);
      } else {
        out.size = start;
        return false;
      }
      text = segments[i].write(owner, out);
    }
    Block.endHead(out, start, Block.LONE);
    return true;
  }

  private static boolean addOnce(Object[] values, int index, Object value) {
    for (int i = 0; i < index; i++) {
      if (values[i] == value) {
        return false;
      }
    }
    values[index] = value;
    return true;
  }

  /** Returns null if the block needs java.io, for the reasons that {@link GraphReader} has. */
  static Object read(Source in) throws Throwable {
    byte tag = in.readByte();
    Object value = tag == TC_OBJECT ? readObject(in) : Strings.read(tag, in);
    Source.require(value == null || in.available() == 0);
    return value;
  }

  private static Object readObject(Source in) throws Throwable {
    ClassLayout layout = SerialFilter.isSet() ? null : KnownClasses.read(in);
    if (layout == null || !layout.isFlat()) {
      return null;
    }
    Object owner = layout.fields.newInstance();
    Segment[] segments = layout.fields.segments;
    segments[0].read(owner, null, in);
    for (int i = 1; i < segments.length; i++) {
      byte tag = in.readByte();
      segments[i].read(owner, tag == TC_NULL ? null : Strings.read(tag, in), in);
    }
    return owner;
  }
}
