package mpi.junit;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Paths;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import mpi.MPI;
import mpi.internal.Launch;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.support.ReflectionSupport;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.launcher.Launcher;

/**
 * How to start ranks that resemble the test JVM. Jobs with equal settings can replace each other.
 */
final class JobSettings {
  /** More options for the launcher, separated by spaces. */
  private static final String OPTIONS = "mpj.junit.options";

  /** These may come from a command line or an IDE, where JUnit on the ranks would not find them. */
  private static final List<String> JUNIT_PARAMETERS =
      Arrays.asList(
          AutoRegistration.ENABLED,
          AutoRegistration.INCLUDE,
          "junit.jupiter.extensions.autodetection.exclude",
          "junit.jupiter.testinstance.lifecycle.default",
          "junit.jupiter.testmethod.order.default",
          "junit.jupiter.testclass.order.default",
          "junit.jupiter.displayname.generator.default",
          RankRunner.ORDER_SEED,
          SharedTempDir.CLEANUP);

  /**
   * Each rank would spend more time optimizing JUnit than running it. With these, about 50 times
   * the defaults, only code that is really hot gets that far. The project's own options win.
   */
  private static final List<String> LAZY_OPTIMIZER =
      Arrays.asList(
          "-XX:Tier4InvocationThreshold=250000",
          "-XX:Tier4MinInvocationThreshold=30000",
          "-XX:Tier4CompileThreshold=750000",
          "-XX:Tier4BackEdgeThreshold=2000000");

  private final int ranks;
  private final List<String> options = new ArrayList<>();
  private final Map<String, String> junitParameters = new HashMap<>();

  private JobSettings(int ranks) {
    this.ranks = ranks;
  }

  static JobSettings of(ExtensionContext context, int ranks) {
    JobSettings settings = new JobSettings(ranks);
    List<String> options = settings.options;
    options.addAll(LAZY_OPTIMIZER);
    // Surefire enables assertions through the class loader.
    if (JobSettings.class.desiredAssertionStatus()) {
      options.add("-ea");
    }
    for (String option : Launch.optionsForRanks()) {
      if (option.startsWith("-javaagent:") && option.contains("jacoco")) {
        // Each JVM would empty the file that all of them write.
        options.add(option.replace("append=false", "append=true"));
      } else if (!option.startsWith("-Djava.security.manager=worker.org.gradle.")) {
        options.add(option);
      }
    }
    String more = context.getConfigurationParameter(OPTIONS).orElse("").trim();
    if (!more.isEmpty()) {
      Collections.addAll(options, more.split("\\s+"));
    }
    Collections.addAll(options, "-np", Integer.toString(ranks), "-tag-output");
    Collections.addAll(options, "-cp", classPath(context.getRequiredTestClass().getClassLoader()));
    for (String key : JUNIT_PARAMETERS) {
      context
          .getConfigurationParameter(key)
          .ifPresent(value -> settings.junitParameters.put(key, value));
    }
    return settings;
  }

  int ranks() {
    return ranks;
  }

  List<String> commandLine(JobFolder folder) throws IOException {
    List<String> words = new ArrayList<>();
    words.add(Paths.get(System.getProperty("java.home"), "bin", "java").toString());
    Collections.addAll(words, "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData");
    Collections.addAll(
        words, "-XX:+IgnoreUnrecognizedVMOptions", "--enable-native-access=ALL-UNNAMED");
    words.add("-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"));
    if (System.getProperty("mpj.library") != null) {
      words.add("-Dmpj.library=" + System.getProperty("mpj.library"));
    }
    Set<String> ours = new LinkedHashSet<>();
    addLocation(ours, MPI.class);
    addLocation(ours, Warden.class);
    Collections.addAll(words, "-cp", String.join(File.pathSeparator, ours));
    Collections.addAll(words, Warden.class.getName(), folder.toString());
    List<String> launcherWords = new ArrayList<>(options);
    Collections.addAll(launcherWords, "--", RankRunner.class.getName(), folder.toString());
    folder.writeLauncherWords(launcherWords);
    return words;
  }

  /** The system properties that the ranks should have now. */
  Map<String, String> properties() {
    Map<String, String> properties = new HashMap<>();
    for (String key : System.getProperties().stringPropertyNames()) {
      properties.compute(key, (same, none) -> System.getProperty(key));
    }
    properties.keySet().removeAll(Arrays.asList("java.class.path", "sun.java.command", "mpj.np"));
    properties.putAll(junitParameters);
    return properties;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof JobSettings
        && options.equals(((JobSettings) other).options)
        && junitParameters.equals(((JobSettings) other).junitParameters);
  }

  @Override
  public int hashCode() {
    return options.hashCode();
  }

  private static String classPath(ClassLoader ofTests) {
    Set<String> entries = new LinkedHashSet<>();
    Collections.addAll(
        entries, System.getProperty("java.class.path", "").split(File.pathSeparator));
    addEntries(entries, ofTests);
    // Build tools bring these themselves, and leave them out of java.class.path.
    addLocation(entries, Launcher.class);
    addLocation(entries, TestEngine.class);
    ReflectionSupport.tryToLoadClass("org.junit.jupiter.engine.JupiterTestEngine")
        .ifSuccess(engine -> addLocation(entries, engine));
    entries.remove("");
    return String.join(File.pathSeparator, entries);
  }

  private static void addEntries(Set<String> entries, ClassLoader loader) {
    if (loader == null || loader == ClassLoader.getSystemClassLoader()) {
      return;
    }
    addEntries(entries, loader.getParent());
    if (loader instanceof URLClassLoader) {
      for (URL url : ((URLClassLoader) loader).getURLs()) {
        addFile(entries, url);
      }
    }
  }

  private static void addLocation(Set<String> entries, Class<?> type) {
    CodeSource source = type.getProtectionDomain().getCodeSource();
    if (source != null) {
      addFile(entries, source.getLocation());
    }
  }

  private static void addFile(Set<String> entries, URL url) {
    if (url.getProtocol().equals("file")) {
      try {
        entries.add(new File(url.toURI()).getPath());
      } catch (URISyntaxException notEscaped) {
        entries.add(url.getPath());
      }
    }
  }
}
