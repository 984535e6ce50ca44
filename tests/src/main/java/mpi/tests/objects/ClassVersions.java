package mpi.tests.objects;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.lang.reflect.Constructor;
import java.math.BigInteger;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Paths;
import mpi.MPI;

/** Each rank has its own version of some classes, which only its context class loader finds. */
public final class ClassVersions {
  private ClassVersions() {}

  /** Runs on two ranks. Takes a folder of classes for each. */
  public static void main(String[] args) throws Exception {
    String[] folders = MPI.Init(args);
    URL folder = Paths.get(folders[MPI.COMM_WORLD.Rank()]).toUri().toURL();
    withLoader(folder, ClassVersions::allCases);
    // This loader's classes must not be taken for the first one's. It stays clear of java.io,
    // whose own caches would hold it softly.
    WeakReference<ClassLoader> loader = withLoader(folder, () -> arrives("Same", "", "Same 1"));
    for (int i = 0; i < 10 && loader.get() != null; i++) {
      System.gc();
    }
    Pair.check(loader.get() == null, "the class loader can be collected");
    Pair.finish();
  }

  private static WeakReference<ClassLoader> withLoader(URL folder, Runnable work)
      throws IOException {
    ClassLoader original = Thread.currentThread().getContextClassLoader();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {folder}, original)) {
      Thread.currentThread().setContextClassLoader(loader);
      work.run();
      return new WeakReference<>(loader);
    } finally {
      Thread.currentThread().setContextClassLoader(original);
    }
  }

  private static void allCases() {
    // With the BigInteger, java.io writes the message.
    for (Object companion : new Object[] {"", BigInteger.ONE}) {
      arrives("Same", companion, "Same 1");
      arrives("Evolved", companion, "kept [1.5, 2.5], added 0, base 0");
      arrives("GainedHook", companion, "value 4");
      refused("OnlyAtSender", companion, "this rank has no class OnlyAtSender");
      refused("Renumbered", companion, "Renumbered", "UID = 1", "UID = 2");
      refused("Edited", companion, "Edited", "serialVersionUID");
      refused("Retyped", companion, "Retyped", "incompatible types for field value");
      refused("Painted", companion, "enum constant BLUE does not exist", "Paint");
    }
  }

  private static void arrives(String name, Object companion, String expected) {
    if (Pair.isSender()) {
      Pair.send(create(name), companion);
      return;
    }
    Object copy = Pair.receive(new Object[2])[0];
    Pair.check(copy.toString().equals(expected), name + " arrived as " + copy);
    Pair.check(copy.getClass() == create(name).getClass(), name + " is the context loader's");
  }

  private static void refused(String name, Object companion, String... texts) {
    Object[] message = {companion, Pair.isSender() ? create(name) : null};
    Pair.refusedByReceiver(message, new Object[2], texts);
    Pair.refusedByReceiver(message, new Object[2], "from rank 0");
  }

  private static Object create(String name) {
    try {
      Constructor<?> constructor =
          Thread.currentThread().getContextClassLoader().loadClass(name).getDeclaredConstructor();
      constructor.setAccessible(true);
      return constructor.newInstance();
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }
}
