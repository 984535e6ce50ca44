/* One rank's buffers for a cell: the twin of Payload.java. */
#ifndef PAYLOAD_H
#define PAYLOAD_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

enum { WINDOW = 64, WORD = 32 };

typedef struct {
  char operation[WORD], type[WORD], reduction[WORD], variant[WORD];
  int size;
} Spec;

typedef enum { INT8, BOOL, INT16, INT32, INT64, FLOAT, DOUBLE } Element;

typedef struct {
  void *send; /* what a collective sends */
  void *data; /* what a collective receives, and what a ping-pong or a broadcast passes around */
  int count;
  MPI_Datatype type;
  bool derived;
  int span; /* the elements that one message spans */
  Element element;
  int element_bytes, elements_per_line, send_length, data_length;
} Payload;

bool same(const char *a, const char *b);
_Noreturn void fail(const char *what, const char *name);
void *allocate(size_t bytes);

Payload payload_new(const Spec *spec, int rank, int ranks);
void payload_free(Payload *p);
/* Dirties every cache line of send, as a program that computed it would have. */
void touch(const Payload *p, int iteration);
long long digest(const Payload *p);

#endif
