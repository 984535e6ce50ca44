package mpi.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Marks a test that runs on every rank of a job, each rank in a JVM of its own.
 *
 * <pre>
 * &#64;MpiTest(ranks = {2, 4})
 * void sums(Intracomm world) {
 *   int[] sum = new int[1];
 *   world.Allreduce(new int[] {1}, 0, sum, 0, 1, MPI.INT, MPI.SUM);
 *   assertEquals(world.Size(), sum[0]);
 * }
 * </pre>
 *
 * <p>MPI is already initialized. A parameter of type {@link mpi.Intracomm} or {@link mpi.Comm}, on
 * the test or on a lifecycle method, gets {@link mpi.MPI#COMM_WORLD}. The test passes if it passes
 * on all ranks.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@TestTemplate
@Execution(ExecutionMode.SAME_THREAD)
@ExtendWith(MpiExtension.class)
public @interface MpiTest {
  /** The numbers of ranks. The test is run and reported once for each. */
  int[] ranks() default 2;
}
