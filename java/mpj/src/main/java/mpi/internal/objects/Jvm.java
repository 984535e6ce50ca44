package mpi.internal.objects;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;

/** What the codec needs of the JVM and Java 8's API does not have. */
final class Jvm {
  /** The feature release: 8, 17, 25. */
  static final int VERSION = version();

  private Jvm() {}

  private static int version() {
    String version = System.getProperty("java.specification.version");
    return Integer.parseInt(version.startsWith("1.") ? version.substring(2) : version);
  }

  /** Reflection on the private parts of these classes fails or prints a warning. */
  static boolean isJdkClass(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null
        || type.getName().startsWith("java.")
        || loader.getClass().getName().endsWith("$PlatformClassLoader");
  }

  /** Finds a class through the context class loader, or else through the loader of this jar. */
  static Class<?> findClass(String name) throws ClassNotFoundException {
    try {
      return Class.forName(name, false, Thread.currentThread().getContextClassLoader());
    } catch (ClassNotFoundException e) {
      return Class.forName(name, false, Jvm.class.getClassLoader());
    }
  }

  /** Runs only the constructor of the first superclass that is not serializable. May be null. */
  static Constructor<?> serializationConstructor(Class<?> type)
      throws ReflectiveOperationException {
    return (Constructor<?>) askReflectionFactory("newConstructorForSerialization", type);
  }

  static boolean hasStaticInitializer(Class<?> type) throws ReflectiveOperationException {
    return (Boolean) askReflectionFactory("hasStaticInitializerForSerialization", type);
  }

  /** The JDK exports this class for serialization libraries, but javac's --release hides it. */
  private static Object askReflectionFactory(String method, Class<?> type)
      throws ReflectiveOperationException {
    Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
    Object instance = factory.getMethod("getReflectionFactory").invoke(null);
    return factory.getMethod(method, Class.class).invoke(instance, type);
  }

  static boolean isRecord(Class<?> type) throws ReflectiveOperationException {
    Class<?> parent = type.getSuperclass();
    return parent != null
        && parent.getName().equals("java.lang.Record")
        && (Boolean) Class.class.getMethod("isRecord").invoke(type);
  }

  /** The accessors of a record's components, in the order of its canonical constructor. */
  static Method[] recordAccessors(Class<?> type) throws ReflectiveOperationException {
    Object[] components = (Object[]) Class.class.getMethod("getRecordComponents").invoke(type);
    Method getAccessor = components.getClass().getComponentType().getMethod("getAccessor");
    Method[] accessors = new Method[components.length];
    for (int i = 0; i < accessors.length; i++) {
      accessors[i] = (Method) getAccessor.invoke(components[i]);
    }
    return accessors;
  }
}
