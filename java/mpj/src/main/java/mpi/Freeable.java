package mpi;

/** An object that MPJ Express programs may free. Here the garbage collector does that. */
interface Freeable {
  /** Does nothing. */
  void free() throws MPIException;
}
