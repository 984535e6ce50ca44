/*
 * The twin of Rank.java and Workload.java, which describe the driver's orders.
 *
 * Usage: rank PORT [threads]. With no arguments it only starts and ends.
 */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "kernels.h"

enum { THREADS = 4, BSEND_BYTES = 8 << 20 };

static Kernel kernels[THREADS];
static int kernel_count;
static int iterations;

static MPI_Comm communicator(const Spec *spec) {
  MPI_Comm comm = MPI_COMM_WORLD;
  if (same(spec->variant, "threads")) {
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  } else if (same(spec->variant, "subcomm")) {
    int rank, ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, ranks - rank, &comm);
  }
  return comm;
}

static void free_kernels(void) {
  while (kernel_count > 0) kernel_free(&kernels[--kernel_count]);
}

static void set_up(const Spec *spec) {
  free_kernels();
  kernel_count = same(spec->variant, "threads") ? THREADS : 1;
  for (int i = 0; i < kernel_count; i++) kernels[i] = kernel_new(spec, communicator(spec));
}

static void *run_kernel(void *kernel) {
  ((Kernel *)kernel)->run(kernel, iterations);
  return NULL;
}

static void run(void) {
  if (kernel_count == 1) {
    run_kernel(kernels);
    return;
  }
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) {
    if (pthread_create(&threads[i], NULL, run_kernel, &kernels[i])) fail("cannot start", "a thread");
  }
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

/* The answer stays in the stream's buffer until the last batch is over. */
static void time_batches(int batches, FILE *answer) {
  MPI_Barrier(MPI_COMM_WORLD);
  for (int batch = 0; batch < batches; batch++) {
    double start = MPI_Wtime();
    run();
    MPI_Barrier(MPI_COMM_WORLD);
    fprintf(answer, " %.0f", (MPI_Wtime() - start) * 1e9);
  }
}

static void obey(const char *port) {
  struct sockaddr_in address = {.sin_family = AF_INET,
                                .sin_port = htons((uint16_t)atoi(port)),
                                .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  int driver = socket(AF_INET, SOCK_STREAM, 0), on = 1;
  if (connect(driver, (struct sockaddr *)&address, sizeof address)) fail("no driver on port", port);
  setsockopt(driver, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  FILE *in = fdopen(driver, "r"), *out = fdopen(driver, "w");
  char order[256];
  while (fgets(order, sizeof order, in)) {
    Spec s;
    int batches;
    fputs("ok", out);
    if (sscanf(order, "cell %31s %d %31s %31s %31s", s.operation, &s.size, s.type, s.reduction,
               s.variant) == 5) {
      set_up(&s);
    } else if (sscanf(order, "time %d %d", &iterations, &batches) == 2) {
      time_batches(batches, out);
    } else if (same(order, "digest\n")) {
      fprintf(out, " %lld", digest(&kernels[0].p));
    } else {
      fail("unknown order", order);
    }
    fputc('\n', out);
    fflush(out);
  }
  free_kernels();
}

int main(int argc, char **argv) {
  /* Thread safety slows C down, so it is asked for only where the cell needs it. */
  int provided;
  MPI_Init_thread(NULL, NULL, argc > 2 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
  if (argc > 1) {
    MPI_Buffer_attach(allocate(BSEND_BYTES), BSEND_BYTES);
    obey(argv[1]);
  }
  MPI_Finalize();
  return 0;
}
