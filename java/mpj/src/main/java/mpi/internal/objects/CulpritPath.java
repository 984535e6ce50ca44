package mpi.internal.objects;

import java.io.Serializable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.concurrent.atomic.AtomicReference;

/** Finds the shortest way to an object that is not serializable. java.io names only its class. */
final class CulpritPath {
  private static final int SHOWN_AT_EACH_END = 8;
  private static final int LONGEST_KEY = 40;

  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private final ArrayDeque<Step> queue = new ArrayDeque<>();

  /** A hook may write a transient field. These are searched when nothing else is left. */
  private final ArrayDeque<Step> throughTransient = new ArrayDeque<>();

  private static final class Step {
    final Step from;
    final String text;
    final Object value;

    Step(Step from, String text, Object value) {
      this.from = from;
      this.text = text;
      this.value = value;
    }
  }

  private CulpritPath() {}

  /** A path such as {@code .owner.socket}, empty for the root itself, or null if none is found. */
  static String find(Object root, String className) {
    CulpritPath search = new CulpritPath();
    for (Step step = new Step(null, "", root); step != null; step = search.next()) {
      if (step.value instanceof Serializable) {
        search.expand(step);
      } else if (step.value != null && step.value.getClass().getName().equals(className)) {
        return render(step);
      }
    }
    return null;
  }

  private Step next() {
    return queue.isEmpty() ? throughTransient.poll() : queue.poll();
  }

  private void expand(Step step) {
    if (ClassLayout.isLeaf(step.value.getClass())
        || step.value instanceof Enum
        || !seen.add(step.value)) {
      return;
    }
    try {
      expandElements(step);
      expandFields(step);
    } catch (IllegalAccessException | RuntimeException e) {
      // A closed module or a collection that cannot be iterated: the search goes on without it.
    }
  }

  private void expandElements(Step step) {
    Object value = step.value;
    if (value instanceof Object[] || value instanceof Collection) {
      Object[] items =
          value instanceof Object[] ? (Object[]) value : ((Collection<?>) value).toArray();
      for (int i = 0; i < items.length; i++) {
        queue.add(new Step(step, "[" + i + "]", items[i]));
      }
    } else if (value instanceof Map) {
      int index = 0;
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        queue.add(new Step(step, "[key " + index + "]", entry.getKey()));
        queue.add(new Step(step, "[" + label(entry.getKey(), index++) + "]", entry.getValue()));
      }
    } else if (value instanceof AtomicReference) {
      queue.add(new Step(step, ".get()", ((AtomicReference<?>) value).get()));
    }
    if (value instanceof SortedMap) {
      queue.add(new Step(step, ".comparator()", ((SortedMap<?, ?>) value).comparator()));
    } else if (value instanceof SortedSet) {
      queue.add(new Step(step, ".comparator()", ((SortedSet<?>) value).comparator()));
    }
  }

  private static String label(Object key, int index) {
    if (key instanceof String && ((String) key).length() <= LONGEST_KEY) {
      return "\"" + key + "\"";
    }
    if (key instanceof Enum) {
      return ((Enum<?>) key).name();
    }
    return key instanceof Integer || key instanceof Long ? key.toString() : "value " + index;
  }

  private void expandFields(Step step) throws IllegalAccessException {
    Class<?> level = step.value.getClass();
    for (;
        Serializable.class.isAssignableFrom(level) && !Jvm.isJdkClass(level);
        level = level.getSuperclass()) {
      for (Field field : level.getDeclaredFields()) {
        int modifiers = field.getModifiers();
        if (!Modifier.isStatic(modifiers) && !field.getType().isPrimitive()) {
          field.setAccessible(true);
          Step next = new Step(step, "." + field.getName(), field.get(step.value));
          (Modifier.isTransient(modifiers) ? throughTransient : queue).add(next);
        }
      }
    }
  }

  private static String render(Step last) {
    List<String> texts = new ArrayList<>();
    for (Step step = last; step.from != null; step = step.from) {
      texts.add(step.text);
    }
    Collections.reverse(texts);
    int hidden = texts.size() - 2 * SHOWN_AT_EACH_END;
    if (hidden > 1) {
      texts.subList(SHOWN_AT_EACH_END, SHOWN_AT_EACH_END + hidden).clear();
      texts.add(SHOWN_AT_EACH_END, ".(" + hidden + " more)");
    }
    return String.join("", texts);
  }
}
