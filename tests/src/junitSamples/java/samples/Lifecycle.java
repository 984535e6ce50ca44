package samples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi.Comm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.junit.MpiTest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Nothing here fails. Rank 0 of 2 prints each step of the lifecycle. */
@TestMethodOrder(MethodOrderer.MethodName.class)
class Lifecycle {
  @TempDir static Path ofClass;
  private static Path ofEarlierTest;

  private final int rank = MPI.COMM_WORLD.Rank();

  static void step(String name) {
    MPI.COMM_WORLD.Barrier();
    if (MPI.COMM_WORLD.Rank() == 0 && MPI.COMM_WORLD.Size() == 2) {
      System.out.println("step " + name);
    }
  }

  @BeforeAll
  static void beforeAll() throws IOException {
    Files.createFile(ofClass.resolve("rank" + MPI.COMM_WORLD.Rank()));
    step("beforeAll");
  }

  @BeforeEach
  void beforeEach(Comm world, TestInfo test) {
    assertEquals(rank, world.Rank());
    step("before " + test.getTestMethod().get().getName());
  }

  @AfterEach
  void afterEach() {
    step("after");
  }

  @AfterAll
  static void afterAll(Intracomm world) {
    assertEquals(world.Size(), ofClass.toFile().list().length);
    step("afterAll");
  }

  @MpiTest(ranks = {1, 2, 4})
  void a(Intracomm world, @TempDir Path folder) throws IOException {
    Files.createFile(folder.resolve("rank" + rank));
    world.Barrier();
    assertEquals(world.Size(), folder.toFile().list().length);
    ofEarlierTest = folder;
    world.Send(new int[] {7}, 0, 1, MPI.INT, (rank + 1) % world.Size(), 0);
    world.Irecv(new int[1], 0, 1, MPI.INT, MPI.ANY_SOURCE, 1);
    System.out.print("größe " + world.Size());
    System.err.println("to stderr");
  }

  @MpiTest
  void b(Intracomm world) throws IOException {
    assertFalse(Files.exists(ofEarlierTest));
    assertNull(world.Iprobe(MPI.ANY_SOURCE, MPI.ANY_TAG));
    world.Barrier();
    int[] got = new int[1];
    world.Sendrecv(new int[] {rank}, 0, 1, MPI.INT, 1 - rank, 1, got, 0, 1, MPI.INT, 1 - rank, 1);
    assertEquals(1 - rank, got[0]);
    assertEquals(-1, System.in.read());
    assertEquals("two words", System.getProperty("sample.property"));
    assertThrows(
        AssertionError.class,
        () -> {
          assert rank < 0;
        });
  }

  @Disabled("for a reason")
  @MpiTest
  void c() {
    fail();
  }

  @MpiTest
  void d(Intracomm world) {
    assumeTrue(world.Size() > 2, "too few");
    fail();
  }

  @Nested
  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  class Inner {
    private boolean isSetUp;

    @BeforeAll
    void innerBeforeAll() {
      isSetUp = true;
      step("inner beforeAll");
    }

    @AfterAll
    void innerAfterAll() {
      step("inner afterAll");
    }

    @MpiTest
    void e() {
      assertTrue(isSetUp);
      // As a program's main would.
      MPI.Finalize();
      MPI.Init(new String[0]);
    }
  }
}
