package mpi.internal.objects;

/** An object whose references are being written or read. Frames stand in for the call stack. */
final class Frame {
  final Frame parent;
  final ClassLayout layout;
  final Object instance;

  /** The elements of an array or container, or the values for a record that is being read. */
  final Object[] items;

  /** Where the writer or reader has noted the object. */
  final int entry;

  /** The next item or segment. */
  int next;

  Frame(Frame parent, ClassLayout layout, Object instance, Object[] items, int entry) {
    this.parent = parent;
    this.layout = layout;
    this.instance = instance;
    this.items = items;
    this.entry = entry;
  }
}
