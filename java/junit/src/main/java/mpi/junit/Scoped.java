package mpi.junit;

import java.util.Arrays;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.function.ThrowingConsumer;

/**
 * A value that lives as long as a context. JUnit closes it by one interface or, from 5.13, the
 * other.
 */
@SuppressWarnings({"deprecation", "try"})
final class Scoped implements ExtensionContext.Store.CloseableResource, AutoCloseable {
  private final Object value;
  private final Executable atEnd;

  private Scoped(Object value, Executable atEnd) {
    this.value = value;
    this.atEnd = atEnd;
  }

  /** The context's own value of this type, made at the first call. */
  static <T> T get(
      ExtensionContext context, Class<T> type, Supplier<T> make, ThrowingConsumer<T> atEnd) {
    // A store also answers with the values of the contexts around it.
    Object key = Arrays.asList(type, context.getUniqueId());
    Object scoped =
        context
            .getStore(Namespace.create(Scoped.class))
            .getOrComputeIfAbsent(
                key,
                absent -> {
                  T value = make.get();
                  return new Scoped(value, () -> atEnd.accept(value));
                });
    return type.cast(((Scoped) scoped).value);
  }

  @Override
  public void close() throws Exception {
    try {
      atEnd.execute();
    } catch (Exception | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }
}
