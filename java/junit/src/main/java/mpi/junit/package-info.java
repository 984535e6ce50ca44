/**
 * JUnit tests that run on several ranks: see {@link mpi.junit.MpiTest}.
 *
 * <p>JUnit runs twice. In the test JVM it finds, orders and reports the tests, and each one only
 * sends its name to a job. On that job's ranks JUnit runs the same class for real, and pauses
 * between tests until it is told which one is next.
 */
package mpi.junit;
