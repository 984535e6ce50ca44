package mpi.junit;

import java.io.IOException;
import java.util.Collections;
import org.junit.jupiter.api.extension.Extension;
import org.junit.platform.commons.support.ReflectionSupport;
import org.junit.platform.launcher.LauncherDiscoveryListener;
import org.junit.platform.launcher.LauncherDiscoveryRequest;

/**
 * Has JUnit detect {@link MpiExtension}, and no other extension, unless the project has configured
 * detection itself. An annotation on a method comes too late to keep {@code @BeforeAll} out of the
 * test JVM. Only JUnit uses this class.
 */
public final class AutoRegistration implements LauncherDiscoveryListener {
  static final String ENABLED = "junit.jupiter.extensions.autodetection.enabled";
  static final String INCLUDE = "junit.jupiter.extensions.autodetection.include";

  @Override
  public void launcherDiscoveryStarted(LauncherDiscoveryRequest request) {
    boolean isConfigured = request.getConfigurationParameters().get(ENABLED).isPresent();
    if (!isConfigured && (honoursInclude() || isOnlyDetectableExtension())) {
      System.setProperty(INCLUDE, MpiExtension.class.getName());
      System.setProperty(ENABLED, "true");
    }
  }

  /** From JUnit 5.12. */
  private static boolean honoursInclude() {
    return ReflectionSupport.tryToLoadClass("org.junit.jupiter.engine.Constants")
        .andThenTry(it -> it.getField("EXTENSIONS_AUTODETECTION_INCLUDE_PROPERTY_NAME"))
        .toOptional()
        .isPresent();
  }

  private static boolean isOnlyDetectableExtension() {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    String list = "META-INF/services/" + Extension.class.getName();
    try {
      return loader != null && Collections.list(loader.getResources(list)).size() == 1;
    } catch (IOException unknown) {
      return false;
    }
  }
}
