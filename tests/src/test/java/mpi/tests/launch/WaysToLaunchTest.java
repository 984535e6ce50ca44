package mpi.tests.launch;

import static mpi.tests.launch.CommandLineTest.AWKWARD;
import static mpi.tests.launch.Fixtures.ECHO;
import static mpi.tests.launch.Fixtures.assertEchoed;
import static mpi.tests.launch.Fixtures.assertOneMessage;
import static mpi.tests.launch.Fixtures.echoJar;
import static mpi.tests.launch.Fixtures.shell;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import mpi.tests.support.Dist;
import mpi.tests.support.Jdks;
import mpi.tests.support.Job;
import mpi.tests.support.LinuxOnly;
import mpi.tests.support.Requirements;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Starting a job from a JVM, and finding the native library. */
class WaysToLaunchTest {
  private static final Path STARTER = Dist.HOME.resolve("lib/starter.jar");
  private static final String WITH_LIBRARY = Dist.JAR + ":" + Dist.PROGRAMS;

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(Jdks.class)
  void theJarAloneRunsAJobAndLeavesNoFile(Jdks jdk) throws IOException {
    Path jar = Files.copy(Dist.JAR, folder.resolve("mpj.jar"));
    String temporary = "-Djava.io.tmpdir=" + folder;
    Job job = Job.command("java", temporary, "-jar", jar, temporary).np(4).classPath(Dist.PROGRAMS);
    assertEchoed(
        job.jdk(jdk).env("LC_ALL", "C").args(ECHO).args((Object[]) AWKWARD).run(), 4, AWKWARD);
    assertArrayEquals(new String[] {"mpj.jar"}, folder.toFile().list());
  }

  @LinuxOnly
  @ParameterizedTest
  @ValueSource(strings = {"noexec", "size=4k"})
  void aJobRunsWithATinyDevShmAndSuchATemporaryFolder(String mountOptions) throws IOException {
    Requirements.present(
        Optional.of("-rm").filter(it -> Job.command("unshare", it, "true").run().exitCode() == 0),
        "a kernel that allows mount namespaces");
    Path temporary = Files.createDirectory(folder.resolve("temporary"));
    String script =
        "mount -t tmpfs -o size=4k none /dev/shm && mount -t tmpfs -o \"$1\" none \"$2\""
            + " && shift 2 && exec \"$@\"";
    Object[] folders = {"-Djava.io.tmpdir=" + temporary, "-Duser.home=" + folder};
    Job job = Job.command("unshare", "-rm", "sh", "-c", script, "sh", mountOptions, temporary);
    job.args("java").args(folders).args("-jar", Dist.JAR).args(folders);
    assertEchoed(job.args("-np", 4, "-cp", Dist.PROGRAMS, ECHO, "x").run(), 4, "x");
    assertArrayEquals(new String[] {"temporary"}, folder.toFile().list());
  }

  @Test
  void anIdeAppendsItsOptionsToTheStarters() throws IOException {
    Job job =
        Job.command(
            "java",
            "-jar",
            STARTER,
            "-np",
            2,
            "-Dfile.encoding=UTF-8",
            "-classpath",
            Dist.PROGRAMS);
    assertEchoed(job.args(ECHO, "x").run(), 2, "x");

    Path file =
        Files.writeString(folder.resolve("options"), "-classpath\r\n\"" + Dist.PROGRAMS + "\"\r\n");
    assertEchoed(
        Job.command("java", "-jar", Dist.HOME.resolve("lib/mpi.jar"), "-np", 1, "@" + file, ECHO)
            .run(),
        1);
  }

  @Test
  void theStartersClassRunsAJobAndPassesOnItsExitCode() {
    Job job =
        Job.command(
            "java", "-cp", STARTER, "runtime.starter.MPJRun", Endings.class.getName(), "exit");
    job.np(2)
        .classPath(Dist.PROGRAMS)
        .run()
        .assertExitCode(3)
        .assertStderrHas("rank 1 exited with code 3");
  }

  @ParameterizedTest
  @EnumSource(names = {"JDK_8", "JDK_17"})
  void aPropertyStartsRanksFromPlainJava(Jdks jdk) {
    Job job =
        Job.command("java", "-Dmpj.np=3", "-Dshow=p", "-Dp=a b").jdk(jdk).classPath(WITH_LIBRARY);
    List<String> own = List.of("-np", "7", "x y", "");
    assertEchoed(job.args(ECHO).args(own.toArray()).run(), 3, "smpdev", own, " a b");
  }

  @Test
  void thePropertyWorksForAFatJar() throws IOException {
    Path fat = Files.copy(Dist.JAR, folder.resolve("fat app.jar"));
    Path classes = folder.resolve("classes");
    Fixtures.echoFolder(classes);
    try (FileSystem jar = FileSystems.newFileSystem(fat)) {
      String file = ECHO.replace('.', '/') + ".class";
      Files.createDirectories(jar.getPath(file).getParent());
      Files.copy(classes.resolve(file), jar.getPath(file));
      Files.writeString(jar.getPath("META-INF/MANIFEST.MF"), "Main-Class: " + ECHO + "\n");
    }
    assertEchoed(Job.command("java", "-Dmpj.np=2", "-jar", fat, "x").run(), 2, "x");
  }

  @Test
  void plainJavaIsToldHowToLaunch() {
    Job.command("java", "-cp", WITH_LIBRARY, ECHO)
        .run()
        .assertFailure("MPIException", "mpjrun.sh", "-Dmpj.np");
    assertOneMessage(
        Job.command("java", "-Dmpj.np=x", "-cp", WITH_LIBRARY, ECHO).run(), "not \"x\"");
  }

  @Test
  void theDistributionCanBeMovedAndLinkedTo() throws IOException {
    Path jar = echoJar(folder.resolve("app.jar"), ECHO);
    String move =
        "cp -r \"${MPJRUN%/bin/*}\" 'new höme'; mkdir links; ln -s '../new höme/bin/mpjrun.sh'"
            + " links/run";
    shell(move).directory(folder).run().assertSuccess();
    Job job = Job.command(folder.resolve("links/run"), "-np", 2, jar).env("MPJ_HOME", "/stale");
    assertEchoed(job.run(), 2);

    // As after unpacking with a tool that drops permissions.
    shell("chmod -x new*/lib/native/*/*").directory(folder).run().assertSuccess();
    assertEchoed(job.run(), 2);
  }

  @Test
  void anUnusableTemporaryFolderIsPassedOver() {
    Job job =
        Job.command(
            "java", "-Djava.io.tmpdir=" + folder.resolve("missing"), "-Duser.home=" + folder);
    job.args("-jar", Dist.JAR, "--version").run().assertSuccess().assertStdoutHas("mpj-rs");
    assertArrayEquals(new String[0], folder.toFile().list());
  }

  @ParameterizedTest
  @CsvSource({
    "FreeBSD, amd64, freebsd-x86_64",
    "Mac OS X, ppc, macos-ppc",
    "Windows 11, arm64, windows-aarch64"
  })
  void anotherPlatformIsToldHowToBuild(String system, String processor, String platform) {
    Job job =
        Job.command("java", "-Dos.name=" + system, "-Dos.arch=" + processor, "-jar", Dist.JAR);
    assertOneMessage(
        job.run().assertStderrHas("cargo build --release", "-Dmpj.library="),
        "no native library for " + platform + ".");
  }

  /** The C library is known by the name of its file, which a harmless one is given here. */
  @Test
  @LinuxOnly
  void linuxWithMuslIsToldHowToBuild() throws IOException {
    Path library = Path.of(System.getProperty("java.home"), "lib/libjsig.so");
    Path musl = Files.copy(library, folder.resolve("ld-musl-x86_64.so.1"));
    Path jar = Files.copy(Dist.JAR, folder.resolve("mpj.jar"));
    try (FileSystem files = FileSystems.newFileSystem(jar)) {
      Files.writeString(
          files.getPath("mpi/internal/native", Dist.PLATFORM, "libmpj.so"), "foreign");
    }
    Job job =
        Job.command("java", "-XX:-PrintWarnings", "-Duser.home=" + folder, "-jar", jar)
            .directory(folder);
    assertOneMessage(
        job.env("LD_PRELOAD", musl.toString()).run().assertStderrHas("cargo build --release"),
        "no native library for " + Dist.PLATFORM + " with musl");
  }

  @Test
  void aLibraryThatCannotBeLoadedIsExplained() {
    // No file can grow, as on a full disk.
    String full =
        "ulimit -f 0; trap '' XFSZ; \"$JAVA_HOME/bin/java\" -XX:-UsePerfData -Djava.io.tmpdir=."
            + " -Duser.home=. -jar \"$JAR\" -h";
    shell(full)
        .env("JAR", Dist.JAR.toString())
        .directory(folder)
        .run()
        .assertFailure("-Djava.io.tmpdir=FOLDER");
    assertArrayEquals(new String[0], folder.toFile().list());

    assertOneMessage(
        Job.command("java", "-Dmpj.library=missing", "-jar", Dist.JAR).run(),
        "cannot load -Dmpj.library=missing");
  }
}
