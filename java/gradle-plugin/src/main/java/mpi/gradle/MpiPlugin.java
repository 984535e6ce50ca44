package mpi.gradle;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Properties;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.artifacts.ExternalModuleDependency;
import org.gradle.api.artifacts.dsl.DependencyHandler;
import org.gradle.api.plugins.ApplicationPlugin;
import org.gradle.api.plugins.JavaApplication;
import org.gradle.api.plugins.JavaPlugin;
import org.gradle.api.plugins.JavaPluginExtension;
import org.gradle.api.tasks.SourceSet;
import org.gradle.api.tasks.TaskProvider;
import org.gradle.api.tasks.testing.Test;
import org.gradle.jvm.toolchain.JavaToolchainService;

/** Adds the library, {@code @MpiTest} with JUnit, and the task {@code mpiRun}. */
public final class MpiPlugin implements Plugin<Project> {
  @Override
  public void apply(Project project) {
    project.getPluginManager().apply(JavaPlugin.class);
    addDependencies(project);
    project.getTasks().named(JavaPlugin.TEST_TASK_NAME, Test.class, Test::useJUnitPlatform);
    project.getTasks().withType(MpiExec.class).configureEach(task -> setDefaults(project, task));
    addRunTask(project);
  }

  private static void addDependencies(Project project) {
    Properties versions = versions();
    DependencyHandler dependencies = project.getDependencies();
    dependencies.add("implementation", "mpj-rs:mpj:" + versions.getProperty("mpj"));
    dependencies.add("testImplementation", "mpj-rs:mpj-junit:" + versions.getProperty("mpj"));

    // Only preferred, so any version that the project names wins. JUnit aligns its other modules.
    ExternalModuleDependency junit =
        (ExternalModuleDependency) dependencies.create("org.junit.jupiter:junit-jupiter");
    junit.version(version -> version.prefer(versions.getProperty("junit")));
    dependencies.add("testImplementation", junit);
    dependencies.add("testRuntimeOnly", "org.junit.platform:junit-platform-launcher");

    // Without this engine, the JUnit Platform would pass over JUnit 4 tests in silence.
    Configuration ofTests = project.getConfigurations().getByName("testImplementation");
    project
        .getConfigurations()
        .getByName("testRuntimeOnly")
        .withDependencies(
            runtime -> {
              if (ofTests.getAllDependencies().stream()
                  .anyMatch(it -> "junit".equals(it.getGroup()))) {
                runtime.add(dependencies.create("org.junit.vintage:junit-vintage-engine"));
              }
            });
  }

  private static void setDefaults(Project project, MpiExec task) {
    JavaPluginExtension java = project.getExtensions().getByType(JavaPluginExtension.class);
    JavaToolchainService toolchains = project.getExtensions().getByType(JavaToolchainService.class);
    SourceSet main = java.getSourceSets().getByName(SourceSet.MAIN_SOURCE_SET_NAME);
    task.setGroup(ApplicationPlugin.APPLICATION_GROUP);
    task.getJavaLauncher().convention(toolchains.launcherFor(java.getToolchain()));
    task.getWorkingDirectory().convention(project.getLayout().getProjectDirectory());
    task.getClasspath().from(project.provider(main::getRuntimeClasspath));
  }

  private static void addRunTask(Project project) {
    TaskProvider<MpiExec> run =
        project
            .getTasks()
            .register(
                "mpiRun",
                MpiExec.class,
                task -> task.setDescription("Runs this project's main class on several ranks."));
    project
        .getPluginManager()
        .withPlugin("application", applied -> run.configure(task -> runApplication(project, task)));
  }

  private static void runApplication(Project project, MpiExec task) {
    JavaApplication application = project.getExtensions().getByType(JavaApplication.class);
    task.getMainClass().convention(application.getMainClass());
    task.getJvmArgs().addAll(project.provider(application::getApplicationDefaultJvmArgs));
  }

  private static Properties versions() {
    try (InputStream in = MpiPlugin.class.getResourceAsStream("versions.properties")) {
      Properties versions = new Properties();
      versions.load(in);
      return versions;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
