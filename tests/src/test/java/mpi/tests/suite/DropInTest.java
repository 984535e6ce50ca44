package mpi.tests.suite;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import mpi.tests.support.Dist;
import mpi.tests.support.LinuxOnly;
import mpi.tests.support.Requirements;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Compares the jar with that of MPJ Express, as Debian ships it. */
class DropInTest {
  private static final List<String> CLASSES =
      List.of(
          "MPI",
          "Comm",
          "Intracomm",
          "Intercomm",
          "Cartcomm",
          "Graphcomm",
          "Group",
          "Datatype",
          "Op",
          "User_function",
          "Request",
          "Prequest",
          "Status",
          "Errhandler",
          "MPIException",
          "CartParms",
          "GraphParms",
          "ShiftParms");

  /** Members that only expose the internals of MPJ Express. */
  private static final Set<String> LEFT_OUT =
      Set.of(
          // Its device layer.
          "Comm.mpjdevComm",
          "Group.mpjdevGroup",
          "Group(Group)",
          "Request.req",
          "Request(Request)",
          "Status(Status)",
          "Status.srcID",
          "Status.type",
          "Status.countInBytes",
          // Debug switches.
          "MPI.DEBUG",
          "MPI.isOldSelected",
          // Internal codes.
          "Group.code",
          "Group.EMPTY",
          "Op.opCode",
          "Op(User_function,boolean,int)",
          "Datatype.baseType");

  @TempDir private Path folder;

  @Test
  @LinuxOnly
  void everyPublicMemberIsThereWithTheSameDescriptor() throws Exception {
    Set<String> missing = new TreeSet<>();
    try (URLClassLoader theirs = loader(express());
        URLClassLoader ours = loader(Dist.JAR)) {
      for (String name : CLASSES) {
        Class<?> old = theirs.loadClass("mpi." + name);
        Class<?> replacement = ours.loadClass("mpi." + name);
        assertTrue(Modifier.isPublic(replacement.getModifiers()), name);
        Map<String, Member> present = members(replacement);
        members(old)
            .forEach(
                (signature, member) -> {
                  if (!present.containsKey(signature)
                      && !LEFT_OUT.contains(shortName(old, member))) {
                    missing.add(shortName(old, member) + ": " + signature);
                  }
                });
      }
    }
    assertEquals(Set.of(), missing);
  }

  @TestFactory
  @LinuxOnly
  List<DynamicTest> classFilesCompiledAgainstMpjExpressRun() throws IOException {
    try (Stream<Path> files =
        Files.walk(Dist.ROOT.resolve("tests/src/main/java/mpi/tests/suite"))) {
      compile(
          express(),
          files
              .filter(Files::isRegularFile)
              .filter(file -> !file.getParent().endsWith("extended")));
    }
    return Batch.run(
        4, SuiteTest.CLASSIC, job -> job.classPath(folder).jvmOptions("-Dsuite.maxBytes=3000"));
  }

  @Test
  void packagesCanBeImportedAndUsersClassesMayLiveInMpi() throws IOException {
    String source =
        """
        package mpi;
        import mpjbuf.*;
        import mpjdev.*;
        public class Own {
          public static void main(String[] args) {
            MPI.Init(args);
            System.out.println(MPI.COMM_WORLD.Size());
            MPI.Finalize();
          }
        }
        """;
    compile(Dist.JAR, Stream.of(Files.writeString(folder.resolve("Own.java"), source)));
    assertEquals(
        List.of("1"), Launch.job("mpi.Own", 1).classPath(folder).run().assertSuccess().lines());
  }

  private static Path express() {
    return Requirements.file("/usr/share/java/mpj.jar", "libmpj-java");
  }

  private static URLClassLoader loader(Path jar) throws IOException {
    return new URLClassLoader(
        new URL[] {jar.toUri().toURL()}, ClassLoader.getPlatformClassLoader());
  }

  /** What a class file can link to, inherited members included. */
  private static Map<String, Member> members(Class<?> type) {
    Map<String, Member> members = new TreeMap<>();
    Stream.<Member[]>of(type.getFields(), type.getMethods(), type.getConstructors())
        .flatMap(Stream::of)
        .forEach(member -> members.put(signature(member), member));
    return members;
  }

  private static String signature(Member member) {
    int modifiers = member.getModifiers() & (Modifier.STATIC | Modifier.FINAL | Modifier.ABSTRACT);
    String descriptor;
    if (member instanceof Field field) {
      descriptor = field.getType().descriptorString();
    } else if (member instanceof Method method) {
      descriptor =
          MethodType.methodType(method.getReturnType(), method.getParameterTypes())
              .descriptorString();
    } else {
      descriptor =
          MethodType.methodType(void.class, ((Constructor<?>) member).getParameterTypes())
              .descriptorString();
    }
    return Modifier.toString(modifiers) + " " + member.getName() + " " + descriptor;
  }

  private static String shortName(Class<?> type, Member member) {
    if (member instanceof Constructor<?> constructor) {
      List<String> parameters =
          Stream.of(constructor.getParameterTypes()).map(Class::getSimpleName).toList();
      return type.getSimpleName() + "(" + String.join(",", parameters) + ")";
    }
    return member.getDeclaringClass().getSimpleName() + "." + member.getName();
  }

  private void compile(Path jar, Stream<Path> sources) {
    List<String> arguments =
        new ArrayList<>(List.of("-cp", jar.toString(), "-d", folder.toString()));
    sources.map(Path::toString).forEach(arguments::add);
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, null, errors, arguments.toArray(String[]::new));
    assertEquals(0, status, errors::toString);
  }
}
