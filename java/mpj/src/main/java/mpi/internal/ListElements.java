package mpi.internal;

import java.util.List;
import java.util.ListIterator;

/** A list as a buffer of objects. Writing past its end makes it grow. */
final class ListElements implements Elements {
  private final List<Object> list;
  private final String name;

  @SuppressWarnings("unchecked") // The element type is erased, so no receive could check it.
  ListElements(List<?> list, String name) {
    this.list = (List<Object>) list;
    this.name = name;
  }

  @Override
  public void read(int index, Object array, int at, int length) {
    System.arraycopy(list.subList(index, index + length).toArray(), 0, array, at, length);
  }

  @Override
  public void write(int index, Object array, int at, int length) {
    Object[] values = (Object[]) array;
    try {
      int replaced = Math.max(0, Math.min(length, list.size() - index));
      if (list instanceof java.util.RandomAccess) {
        for (int i = 0; i < replaced; i++) {
          list.set(index + i, values[at + i]);
        }
      } else if (replaced > 0) {
        ListIterator<Object> slots = list.listIterator(index);
        for (int i = 0; i < replaced; i++) {
          slots.next();
          slots.set(values[at + i]);
        }
      }
      while (list.size() < index) {
        list.add(null);
      }
      for (int i = replaced; i < length; i++) {
        list.add(values[at + i]);
      }
    } catch (RuntimeException e) {
      throw new Failure(
          name
              + " is a "
              + list.getClass().getName()
              + " that refused the received objects ("
              + e
              + "). Receive into a list that can change and grow, such as an ArrayList",
          e);
    }
  }
}
