package mpi.internal.objects;

import java.lang.reflect.Method;

/** Tells whether java.io would filter a new stream. Only java.io can then give a filter its due. */
final class SerialFilter {
  private static final Object[] NO_ARGUMENTS = {};
  private static final Method GET_FILTER = getter("getSerialFilter");
  private static final Method GET_FACTORY = getter("getSerialFilterFactory");
  private static final Class<?> DEFAULT_FACTORY =
      GET_FACTORY == null ? null : configClass("$BuiltinFilterFactory");

  private SerialFilter() {}

  /** Asks each time, because a program may set its filter at any moment. */
  static boolean isSet() throws ReflectiveOperationException {
    return (GET_FILTER != null && GET_FILTER.invoke(null, NO_ARGUMENTS) != null)
        || (GET_FACTORY != null
            && GET_FACTORY.invoke(null, NO_ARGUMENTS).getClass() != DEFAULT_FACTORY);
  }

  private static Class<?> configClass(String nested) {
    String home = Jvm.VERSION == 8 ? "sun.misc" : "java.io";
    try {
      return Class.forName(home + ".ObjectInputFilter$Config" + nested, false, null);
    } catch (ClassNotFoundException e) {
      return null;
    }
  }

  /** Null on a JVM from before that kind of filter. */
  private static Method getter(String name) {
    Class<?> config = configClass("");
    if (config == null) {
      return null;
    }
    try {
      Method method = config.getMethod(name);
      method.setAccessible(true); // It is public. This only spares each call the access check.
      return method;
    } catch (NoSuchMethodException e) {
      return null;
    }
  }
}
