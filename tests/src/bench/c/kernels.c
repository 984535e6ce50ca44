#include "kernels.h"

#include <stdlib.h>

enum { TAG = 1 };

#define SEND k->p.send, k->p.count, k->p.type
#define DATA k->p.data, k->p.count, k->p.type
#define SEND_BLOCKS k->p.send, k->counts, k->starts, k->p.type
#define DATA_BLOCKS k->p.data, k->counts, k->starts, k->p.type
#define REDUCED k->p.send, k->p.data, k->p.count, k->p.type, k->op
#define SCATTERED k->p.send, k->p.data, k->counts, k->p.type, k->op
#define TO k->peer, TAG, k->comm
#define FROM k->source, TAG, k->comm
#define ROOT i % k->ranks, k->comm
#define MY_TURN ((k->rank + i) % 2 == 0)
#define TOUCH touch(&k->p, i)
#define TOUCH_AT_ROOT if (i % k->ranks == k->rank) TOUCH
#define RECV MPI_Recv(DATA, FROM, MPI_STATUS_IGNORE)
#define AWAIT(call, ...) \
  do { \
    MPI_Request request; \
    call(__VA_ARGS__, &request); \
    MPI_Wait(&request, MPI_STATUS_IGNORE); \
  } while (0)

/* Each operation's name and one iteration of it. */
#define LOOPS(X) \
  X(Send, if (MY_TURN) MPI_Send(DATA, TO); else RECV) \
  X(Ssend, if (MY_TURN) MPI_Ssend(DATA, TO); else RECV) \
  X(Bsend, if (MY_TURN) MPI_Bsend(DATA, TO); else RECV) \
  X(Probe, if (MY_TURN) MPI_Send(DATA, TO); else probe_and_receive(k)) \
  X(Isend, if (MY_TURN) AWAIT(MPI_Isend, DATA, TO); else AWAIT(MPI_Irecv, DATA, FROM)) \
  X(Issend, if (MY_TURN) AWAIT(MPI_Issend, DATA, TO); else AWAIT(MPI_Irecv, DATA, FROM)) \
  X(Ibsend, if (MY_TURN) AWAIT(MPI_Ibsend, DATA, TO); else AWAIT(MPI_Irecv, DATA, FROM)) \
  X(Send_init, start_and_wait(&k->persistent[!MY_TURN])) \
  X(Ssend_init, start_and_wait(&k->persistent[!MY_TURN])) \
  X(Window, window(k, MY_TURN)) \
  X(Sendrecv, TOUCH; \
    MPI_Sendrecv(SEND, k->next, TAG, DATA, k->previous, TAG, k->comm, MPI_STATUS_IGNORE)) \
  X(Sendrecv_replace, \
    MPI_Sendrecv_replace(DATA, k->next, TAG, k->previous, TAG, k->comm, MPI_STATUS_IGNORE)) \
  X(Barrier, MPI_Barrier(k->comm)) \
  X(Bcast, MPI_Bcast(DATA, ROOT)) \
  X(Gather, TOUCH; MPI_Gather(SEND, DATA, ROOT)) \
  X(Gatherv, TOUCH; MPI_Gatherv(SEND, DATA_BLOCKS, ROOT)) \
  X(Scatter, TOUCH_AT_ROOT; MPI_Scatter(SEND, DATA, ROOT)) \
  X(Scatterv, TOUCH_AT_ROOT; MPI_Scatterv(SEND_BLOCKS, DATA, ROOT)) \
  X(Allgather, TOUCH; MPI_Allgather(SEND, DATA, k->comm)) \
  X(Allgatherv, TOUCH; MPI_Allgatherv(SEND, DATA_BLOCKS, k->comm)) \
  X(Alltoall, TOUCH; MPI_Alltoall(SEND, DATA, k->comm)) \
  X(Alltoallv, TOUCH; MPI_Alltoallv(SEND_BLOCKS, DATA_BLOCKS, k->comm)) \
  X(Reduce, TOUCH; MPI_Reduce(REDUCED, ROOT)) \
  X(Allreduce, TOUCH; MPI_Allreduce(REDUCED, k->comm)) \
  X(Reduce_scatter, TOUCH; MPI_Reduce_scatter(SCATTERED, k->comm)) \
  X(Scan, TOUCH; MPI_Scan(REDUCED, k->comm)) \
  X(Exscan, TOUCH; MPI_Exscan(REDUCED, k->comm)) \
  X(Ibarrier, AWAIT(MPI_Ibarrier, k->comm)) \
  X(Ibcast, AWAIT(MPI_Ibcast, DATA, ROOT)) \
  X(Igather, TOUCH; AWAIT(MPI_Igather, SEND, DATA, ROOT)) \
  X(Iscatter, TOUCH_AT_ROOT; AWAIT(MPI_Iscatter, SEND, DATA, ROOT)) \
  X(Iallgather, TOUCH; AWAIT(MPI_Iallgather, SEND, DATA, k->comm)) \
  X(Ialltoall, TOUCH; AWAIT(MPI_Ialltoall, SEND, DATA, k->comm)) \
  X(Ialltoallv, TOUCH; AWAIT(MPI_Ialltoallv, SEND_BLOCKS, DATA_BLOCKS, k->comm)) \
  X(Ireduce, TOUCH; AWAIT(MPI_Ireduce, REDUCED, ROOT)) \
  X(Iallreduce, TOUCH; AWAIT(MPI_Iallreduce, REDUCED, k->comm)) \
  X(Ireduce_scatter, TOUCH; AWAIT(MPI_Ireduce_scatter, SCATTERED, k->comm)) \
  X(Iscan, TOUCH; AWAIT(MPI_Iscan, REDUCED, k->comm)) \
  X(Split, MPI_Comm made; MPI_Comm_split(k->comm, k->rank / 2 % 2, k->ranks - k->rank, &made); \
    MPI_Comm_free(&made)) \
  X(clone, MPI_Comm made; MPI_Comm_dup(k->comm, &made); MPI_Comm_free(&made))

static void probe_and_receive(Kernel *k) {
  MPI_Status status;
  MPI_Probe(FROM, &status);
  MPI_Recv(DATA, status.MPI_SOURCE, TAG, k->comm, MPI_STATUS_IGNORE);
}

static void start_and_wait(MPI_Request *request) {
  MPI_Start(request);
  MPI_Wait(request, MPI_STATUS_IGNORE);
}

static void window(Kernel *k, bool sending) {
  MPI_Request requests[WINDOW];
  MPI_Status statuses[WINDOW];
  for (int slot = 0; slot < WINDOW; slot++) {
    char *at = (char *)k->p.data + (size_t)slot * k->p.span * k->p.element_bytes;
    if (sending) {
      MPI_Isend(at, k->p.count, k->p.type, TO, &requests[slot]);
    } else {
      MPI_Irecv(at, k->p.count, k->p.type, FROM, &requests[slot]);
    }
  }
  MPI_Waitall(WINDOW, requests, statuses);
}

#define DEFINE(name, ...) \
  static void run_##name(Kernel *k, int n) { \
    for (int i = 0; i < n; i++) { \
      __VA_ARGS__; \
    } \
  }
LOOPS(DEFINE)

static void ready(Kernel *k, int n, bool immediate) {
  MPI_Request posted = MPI_REQUEST_NULL;
  if (k->rank % 2 != 0) MPI_Irecv(DATA, FROM, &posted);
  MPI_Barrier(k->comm);
  for (int i = 0; i < n; i++) {
    if (!MY_TURN) {
      MPI_Wait(&posted, MPI_STATUS_IGNORE);
      continue;
    }
    if (i + 1 < n) MPI_Irecv(DATA, FROM, &posted);
    TOUCH;
    if (immediate) {
      AWAIT(MPI_Irsend, SEND, TO);
    } else {
      MPI_Rsend(SEND, TO);
    }
  }
}

static void run_Rsend(Kernel *k, int n) { ready(k, n, false); }

static void run_Irsend(Kernel *k, int n) { ready(k, n, true); }

static void run_Pack(Kernel *k, int n) {
  int size;
  MPI_Pack_size(k->p.count, k->p.type, k->comm, &size);
  void *packed = k->p.send; /* unused otherwise, and large enough */
  for (int i = 0; i < n; i++) {
    int position = 0;
    if (MY_TURN) {
      MPI_Pack(DATA, packed, size, &position, k->comm);
      MPI_Send(packed, position, MPI_PACKED, TO);
    } else {
      MPI_Recv(packed, size, MPI_PACKED, FROM, MPI_STATUS_IGNORE);
      MPI_Unpack(packed, size, &position, DATA, k->comm);
    }
  }
}

static void choose_loop(Kernel *k, const char *operation) {
#define CHOOSE(name, ...) if (same(operation, #name)) k->run = run_##name;
  LOOPS(CHOOSE)
  CHOOSE(Rsend, )
  CHOOSE(Irsend, )
  CHOOSE(Pack, )
  if (!k->run) fail("no operation is named", operation);
}

static void add_doubles(void *in, void *in_out, int *count, MPI_Datatype *type) {
  (void)type;
  for (int i = 0; i < *count; i++) ((double *)in_out)[i] += ((double *)in)[i];
}

static MPI_Op op_named(const char *name) {
#define OP(op) if (same(name, #op)) return MPI_##op;
  OP(SUM) OP(PROD) OP(MAX) OP(MIN) OP(LAND) OP(LOR) OP(LXOR)
  OP(BAND) OP(BOR) OP(BXOR) OP(MAXLOC) OP(MINLOC)
  if (!same(name, "USER")) fail("no reduction is named", name);
  static MPI_Op user = MPI_OP_NULL;
  if (user == MPI_OP_NULL) MPI_Op_create(add_doubles, true, &user);
  return user;
}

Kernel kernel_new(const Spec *spec, MPI_Comm comm) {
  Kernel kernel = {.comm = comm,
                   .op = op_named(spec->reduction),
                   .persistent = {MPI_REQUEST_NULL, MPI_REQUEST_NULL}};
  Kernel *k = &kernel;
  choose_loop(k, spec->operation);
  MPI_Comm_rank(comm, &k->rank);
  MPI_Comm_size(comm, &k->ranks);
  k->p = payload_new(spec, k->rank, k->ranks);
  k->peer = k->rank ^ 1;
  k->source = same(spec->variant, "anysource") ? MPI_ANY_SOURCE : k->peer;
  k->next = (k->rank + 1) % k->ranks;
  k->previous = (k->rank + k->ranks - 1) % k->ranks;
  k->counts = allocate(k->ranks * sizeof(int));
  k->starts = allocate(k->ranks * sizeof(int));
  for (int rank = 0; rank < k->ranks; rank++) {
    k->counts[rank] = k->p.count;
    k->starts[rank] = (k->ranks - 1 - rank) * k->p.count;
  }
  if (k->run == run_Send_init) MPI_Send_init(DATA, TO, &k->persistent[0]);
  if (k->run == run_Ssend_init) MPI_Ssend_init(DATA, TO, &k->persistent[0]);
  if (k->persistent[0] != MPI_REQUEST_NULL) MPI_Recv_init(DATA, FROM, &k->persistent[1]);
  return kernel;
}

void kernel_free(Kernel *k) {
  for (int i = 0; i < 2; i++) {
    if (k->persistent[i] != MPI_REQUEST_NULL) MPI_Request_free(&k->persistent[i]);
  }
  if (k->comm != MPI_COMM_WORLD) MPI_Comm_free(&k->comm);
  payload_free(&k->p);
  free(k->counts);
  free(k->starts);
}
