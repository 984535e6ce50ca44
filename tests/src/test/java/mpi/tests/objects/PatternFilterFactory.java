package mpi.tests.objects;

import java.io.ObjectInputFilter;
import java.util.function.BinaryOperator;

/** Filters every stream although the JVM has no filter of its own. */
public final class PatternFilterFactory implements BinaryOperator<ObjectInputFilter> {
  @Override
  public ObjectInputFilter apply(ObjectInputFilter current, ObjectInputFilter requested) {
    return ObjectInputFilter.Config.createFilter(Filtered.PATTERN);
  }
}
