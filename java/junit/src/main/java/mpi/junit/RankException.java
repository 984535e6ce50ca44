package mpi.junit;

/**
 * Stands for an exception on a rank. It has the original's class and message as text, and its
 * stack.
 */
public final class RankException extends RuntimeException {
  private static final long serialVersionUID = 1;

  RankException(String message) {
    super(message);
  }
}
