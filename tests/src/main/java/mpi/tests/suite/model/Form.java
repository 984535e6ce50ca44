package mpi.tests.suite.model;

/** A way to make an operation's call: blocking or not, on arrays or on something else. */
public interface Form {
  /** Starts the call, and returns what completes it. */
  Runnable start(Operation operation);

  default void run(Operation operation) {
    start(operation).run();
    operation.verify();
  }
}
