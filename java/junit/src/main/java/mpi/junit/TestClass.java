package mpi.junit;

import static org.junit.platform.commons.support.AnnotationSupport.findAnnotatedMethods;
import static org.junit.platform.commons.support.AnnotationSupport.findAnnotation;
import static org.junit.platform.commons.support.AnnotationSupport.isAnnotated;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.annotation.Testable;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/** Which kinds of tests a class and its nested classes have. */
final class TestClass {
  private static final ClassValue<TestClass> KNOWN =
      new ClassValue<TestClass>() {
        @Override
        protected TestClass computeValue(Class<?> type) {
          TestClass found = new TestClass();
          found.scan(type, new HashSet<>());
          return found;
        }
      };

  private boolean hasMpiTests;
  private boolean hasOtherTests;

  private TestClass() {}

  static TestClass of(ExtensionContext context) {
    return KNOWN.get(context.getRequiredTestClass());
  }

  boolean hasMpiTests() {
    return hasMpiTests;
  }

  boolean hasOnlyMpiTests() {
    return hasMpiTests && !hasOtherTests;
  }

  static boolean isTest(AnnotatedElement method) {
    return isAnnotated(method, Testable.class);
  }

  static boolean isMpiTest(AnnotatedElement method) {
    return isAnnotated(method, MpiTest.class);
  }

  /** The numbers of ranks that a test asks for, each once. */
  static int[] rankCounts(Method test) {
    for (Annotation annotation : test.getAnnotations()) {
      Class<?> type = annotation.annotationType();
      if (type != MpiTest.class && isTest(type) && !isMpiTest(type)) {
        throw new ExtensionConfigurationException(
            "@MpiTest cannot be combined with @" + type.getSimpleName() + ". Remove one of them");
      }
    }
    int[] counts = findAnnotation(test, MpiTest.class).get().ranks();
    if (counts.length == 0 || Arrays.stream(counts).anyMatch(count -> count < 1)) {
      throw new ExtensionConfigurationException(
          "@MpiTest needs positive numbers of ranks, as in ranks = {2, 4}, but has "
              + Arrays.toString(counts));
    }
    return Arrays.stream(counts).distinct().toArray();
  }

  /** An instance on which no constructor has run. */
  static <T> T blankInstance(Class<T> type) throws ReflectiveOperationException {
    Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
    Object constructor =
        factory
            .getMethod("newConstructorForSerialization", Class.class, Constructor.class)
            .invoke(
                factory.getMethod("getReflectionFactory").invoke(null),
                type,
                Object.class.getConstructor());
    return type.cast(((Constructor<?>) constructor).newInstance());
  }

  private void scan(Class<?> type, Set<Class<?>> seen) {
    if (!seen.add(type)) {
      return;
    }
    for (Method test :
        findAnnotatedMethods(type, Testable.class, HierarchyTraversalMode.TOP_DOWN)) {
      hasMpiTests |= isMpiTest(test);
      hasOtherTests |= !isMpiTest(test);
    }
    ReflectionSupport.findNestedClasses(type, inner -> isAnnotated(inner, Nested.class))
        .forEach(inner -> scan(inner, seen));
  }
}
