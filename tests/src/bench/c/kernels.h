/* The timed loops: the twins of Messages.java, Collectives.java and Extensions.java. */
#ifndef KERNELS_H
#define KERNELS_H

#include "payload.h"

typedef struct Kernel {
  void (*run)(struct Kernel *kernel, int iterations);
  Payload p;
  MPI_Comm comm;
  MPI_Op op;
  MPI_Request persistent[2];
  int rank, ranks, peer, source, next, previous;
  int *counts, *starts;
} Kernel;

Kernel kernel_new(const Spec *spec, MPI_Comm comm);
void kernel_free(Kernel *k);

#endif
