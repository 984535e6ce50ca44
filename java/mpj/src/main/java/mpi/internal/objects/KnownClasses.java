package mpi.internal.objects;

import static java.io.ObjectStreamConstants.TC_STRING;

import java.lang.ref.WeakReference;

/** Recognizes the class descriptions in a block, without keeping any class or loader alive. */
final class KnownClasses {
  private static final int INDEX_BITS = 10;

  /** Unsynchronized: a lost or half-seen entry is only a miss. */
  private static final KnownClasses[] CACHE = new KnownClasses[1 << INDEX_BITS];

  private final WeakReference<ClassLayout> layout;
  private final WeakReference<ClassLoader> contextLoader;
  private final boolean hadLoader;

  private KnownClasses(ClassLayout layout, ClassLoader contextLoader) {
    this.layout = new WeakReference<>(layout);
    this.contextLoader = new WeakReference<>(contextLoader);
    this.hadLoader = contextLoader != null;
  }

  /** Reads a description. Returns null unless this rank's class has the very same one. */
  static ClassLayout read(Source in) throws ReflectiveOperationException {
    int start = in.position;
    in.take(1);
    int nameLength = in.readLength();
    int name = in.take(nameLength + Long.BYTES);
    long hash = 0;
    for (int i = 0; i < nameLength; i += Long.BYTES) {
      hash = (hash + in.view.getLong(name + i)) * 0x9e3779b97f4a7c15L;
    }
    int index = (int) (hash >>> (Long.SIZE - INDEX_BITS));
    in.position = start;
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    KnownClasses known = CACHE[index];
    if (known != null
        && known.contextLoader.get() == loader
        && known.hadLoader == (loader != null)) {
      ClassLayout layout = known.layout.get();
      if (layout != null && skipIfEqual(layout, in)) {
        return layout;
      }
    }
    Descriptor.verify(in);
    in.position = start + 1;
    ClassLayout layout = ClassLayout.of(Jvm.findClass(Strings.read(TC_STRING, in)));
    in.position = start;
    if (layout.kind == ClassLayout.UNSUPPORTED
        || !skipIfEqual(layout, in)
        || (layout.fields != null && !layout.fields.findConstructor())) {
      return null;
    }
    CACHE[index] = new KnownClasses(layout, loader);
    return layout;
  }

  private static boolean skipIfEqual(ClassLayout layout, Source in) {
    int length = layout.descriptor.length;
    if (length > in.available()) {
      return false;
    }
    boolean isEqual;
    try {
      in.view.limit(in.position + length).position(in.position);
      isEqual = in.view.equals(layout.descriptorView);
    } finally {
      in.view.clear();
    }
    if (isEqual) {
      in.position += length;
    }
    return isEqual;
  }
}
