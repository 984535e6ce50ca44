package mpi;

/** What a failed call does: {@link MPI#ERRORS_RETURN} or {@link MPI#ERRORS_ARE_FATAL}. */
public class Errhandler {
  final boolean fatal;

  Errhandler(boolean fatal) {
    this.fatal = fatal;
  }

  @Override
  public String toString() {
    return fatal ? "MPI.ERRORS_ARE_FATAL" : "MPI.ERRORS_RETURN";
  }
}
