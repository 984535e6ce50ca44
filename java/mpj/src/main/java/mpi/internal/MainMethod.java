package mpi.internal;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/** A program's {@code main}, found by the rules of the {@code java} command. */
final class MainMethod {
  /** From Java 25, main need not be public or static, nor take arguments. */
  private static final boolean IS_FLEXIBLE =
      Integer.parseInt(System.getProperty("java.class.version").substring(0, 2)) >= 69;

  private final Class<?> type;
  private final Method method;

  private MainMethod(Class<?> type, Method method) {
    this.type = type;
    this.method = method;
  }

  static String classOfJar(String path) {
    try (JarFile jar = new JarFile(path, false)) {
      Manifest manifest = jar.getManifest();
      String name =
          manifest == null
              ? null
              : manifest.getMainAttributes().getValue(Attributes.Name.MAIN_CLASS);
      if (name == null) {
        throw new Failure(
            "the manifest of "
                + path
                + " has no Main-Class. Name the class: -cp "
                + path
                + " CLASS");
      }
      return name.trim();
    } catch (IOException e) {
      throw new Failure("cannot read the jar " + path + ": " + e.getMessage(), e);
    }
  }

  static MainMethod of(String className) {
    Class<?> type;
    Method method;
    try {
      type = Class.forName(className.replace('/', '.'), false, ClassLoader.getSystemClassLoader());
      method = find(type);
    } catch (ClassNotFoundException e) {
      throw new Failure("cannot find the main class " + className + ". " + advice(className), e);
    } catch (LinkageError e) {
      throw new Failure("cannot load the main class " + className + ": " + e, e);
    }
    if (method == null || method.getReturnType() != void.class) {
      throw new Failure(className + " has no method `public static void main(String[] args)`");
    }
    // The class need not be public.
    method.setAccessible(true);
    return new MainMethod(type, method);
  }

  void call(String[] args) throws ReflectiveOperationException {
    // The method may be inherited, and calling it would then initialize only the superclass.
    Class.forName(type.getName(), true, type.getClassLoader());
    Object instance = null;
    if (!Modifier.isStatic(method.getModifiers())) {
      Constructor<?> constructor = type.getDeclaredConstructor();
      constructor.setAccessible(true);
      instance = constructor.newInstance();
    }
    method.invoke(instance, method.getParameterCount() == 0 ? new Object[0] : new Object[] {args});
  }

  private static Method find(Class<?> type) {
    try {
      Method method = type.getMethod("main", String[].class);
      return IS_FLEXIBLE || Modifier.isStatic(method.getModifiers()) ? method : null;
    } catch (NoSuchMethodException notClassic) {
      if (!IS_FLEXIBLE) {
        return null;
      }
      Method withArguments = findNonPrivate(type, String[].class);
      return withArguments != null ? withArguments : findNonPrivate(type);
    }
  }

  private static Method findNonPrivate(Class<?> type, Class<?>... parameters) {
    if (type == null) {
      return null;
    }
    try {
      Method method = type.getDeclaredMethod("main", parameters);
      return Modifier.isPrivate(method.getModifiers()) ? null : method;
    } catch (NoSuchMethodException notHere) {
      return findNonPrivate(type.getSuperclass(), parameters);
    }
  }

  private static String advice(String className) {
    if (className.endsWith(".java") || className.endsWith(".class")) {
      return "Name the compiled class, without "
          + className.substring(className.lastIndexOf('.'))
          + ".";
    }
    return "Give its full name with the package, and its folder or jar with -cp. The class path was"
        + " "
        + System.getProperty("java.class.path");
  }
}
