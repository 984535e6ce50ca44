#include "payload.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64, DIGESTED_ELEMENTS = 4096 };

bool same(const char *a, const char *b) { return strcmp(a, b) == 0; }

_Noreturn void fail(const char *what, const char *name) {
  fprintf(stderr, "%s %s\n", what, name);
  MPI_Abort(MPI_COMM_WORLD, 1);
  exit(1);
}

void *allocate(size_t bytes) {
  void *memory = malloc(bytes + 1);
  if (!memory) fail("out of", "memory");
  /* Java's arrays are zeroed, and so have their pages. */
  return memset(memory, 0, bytes);
}

static inline void write_every(void *buffer, Element element, int length, int step, int value) {
#define WRITE(T) \
  for (int i = 0; i < length; i += step) ((T *)buffer)[i] = (T)value; \
  break
  switch (element) {
    case INT8: WRITE(int8_t);
    case BOOL: WRITE(bool);
    case INT16: WRITE(int16_t);
    case INT32: WRITE(int32_t);
    case INT64: WRITE(int64_t);
    case FLOAT: WRITE(float);
    case DOUBLE: WRITE(double);
  }
}

static long long read_at(const void *buffer, Element element, int i) {
  switch (element) {
    case INT8: return ((const int8_t *)buffer)[i];
    case BOOL: return ((const bool *)buffer)[i];
    case INT16: return ((const int16_t *)buffer)[i];
    case INT32: return ((const int32_t *)buffer)[i];
    case INT64: return ((const int64_t *)buffer)[i];
    case FLOAT: return (long long)((const float *)buffer)[i];
    default: return (long long)((const double *)buffer)[i];
  }
}

static Payload of_type(const char *name) {
  const struct {
    const char *name;
    Element element;
    int bytes;
    MPI_Datatype type;
  } types[] = {
      {"BYTE", INT8, 1, MPI_INT8_T},     {"BOOLEAN", BOOL, 1, MPI_C_BOOL},
      {"CHAR", INT16, 2, MPI_UINT16_T},  {"SHORT", INT16, 2, MPI_INT16_T},
      {"INT", INT32, 4, MPI_INT32_T},    {"LONG", INT64, 8, MPI_INT64_T},
      {"FLOAT", FLOAT, 4, MPI_FLOAT},    {"DOUBLE", DOUBLE, 8, MPI_DOUBLE},
      {"INT2", INT32, 4, MPI_2INT},
  };
  for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
    if (same(name, types[i].name)) {
      return (Payload){
          .element = types[i].element, .element_bytes = types[i].bytes, .type = types[i].type};
    }
  }
  fail("no type is named", name);
}

static bool derive(const char *variant, int elements, MPI_Datatype *type) {
  MPI_Datatype base = *type;
  if (same(variant, "contiguous")) {
    MPI_Type_contiguous(elements, base, type);
  } else if (same(variant, "column")) {
    MPI_Type_vector(elements, 1, elements, base, type);
  } else if (same(variant, "block")) {
    int side = (int)sqrt(elements);
    MPI_Type_vector(side, side, 2 * side, base, type);
  } else if (same(variant, "indexed")) {
    int blocks = elements / 2;
    int *lengths = allocate(blocks * sizeof(int)), *starts = allocate(blocks * sizeof(int));
    for (int i = 0; i < blocks; i++) {
      lengths[i] = i % 2 == 0 ? 1 : 3;
      starts[i] = 5 * i;
    }
    MPI_Type_indexed(blocks, lengths, starts, base, type);
    free(lengths);
    free(starts);
  } else {
    return false;
  }
  MPI_Type_commit(type);
  return true;
}

static void *filled(const Payload *p, int length, int value) {
  void *buffer = allocate((size_t)length * p->element_bytes);
  write_every(buffer, p->element, length, 3, value);
  return buffer;
}

Payload payload_new(const Spec *spec, int rank, int ranks) {
  Payload p = of_type(spec->type);
  int elements = spec->size / p.element_bytes;
  p.derived = derive(spec->variant, elements, &p.type);
  MPI_Aint lower, extent;
  MPI_Type_get_extent(p.type, &lower, &extent);
  extent /= p.element_bytes;
  p.count = p.derived ? 1 : elements / (int)extent;
  p.span = p.count * (int)extent;

  const char *name = spec->operation;
  bool to_all = strstr(name, "toall");
  p.send_length = p.span * (to_all || strstr(name, "catter") ? ranks : 1);
  p.data_length =
      p.span * (to_all || strstr(name, "ather") ? ranks : same(name, "Window") ? WINDOW : 1);
  p.elements_per_line = CACHE_LINE / p.element_bytes;
  p.send = filled(&p, p.send_length, rank + 1);
  p.data = filled(&p, p.data_length, rank + 2);
  return p;
}

void payload_free(Payload *p) {
  free(p->send);
  free(p->data);
  if (p->derived) MPI_Type_free(&p->type);
}

void touch(const Payload *p, int iteration) {
  write_every(p->send, p->element, p->send_length, p->elements_per_line, iteration & 1);
}

long long digest(const Payload *p) {
  long long sum = 0;
  for (int i = 0; i < p->data_length; i += p->data_length / DIGESTED_ELEMENTS + 1) {
    sum += (i + 1LL) * read_at(p->data, p->element, i);
  }
  return sum;
}
