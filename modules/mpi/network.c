/* network.c: orr_network over MPI. MPI's default error handler ends all the ranks. */
#include "files.h"
#include "gpu_memory.h"
#include "module.h"
#include "pieces.h"
#include "side_channel.h"

#include <mpi.h>
#include <stdlib.h>

static MPI_Request *requests;
static int request_count, request_room;

static MPI_Request *new_request(void) {
  if (request_count == request_room) {
    request_room = 2 * request_room + 64;
    requests = reallocarray(requests, (size_t)request_room, sizeof(MPI_Request));
    if (!requests) abort();
  }
  return requests + request_count++;
}

static void gather(const void *own, size_t bytes, void *all) {
  MPI_Allgather(own, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, MPI_COMM_WORLD);
}

static void transpose(const void *sent, size_t bytes, void *received) {
  MPI_Alltoall(sent, (int)bytes, MPI_BYTE, received, (int)bytes, MPI_BYTE, MPI_COMM_WORLD);
}

static void broadcast(void *data, size_t bytes, int root) {
  for (size_t done = 0; done < bytes; done += PIECE)
    MPI_Bcast((char *)data + done, piece_at(done, bytes), MPI_BYTE, root, MPI_COMM_WORLD);
}

static void start_send(int rank, const void *data, size_t bytes) {
  for (size_t done = 0; done < bytes; done += PIECE)
    MPI_Isend((const char *)data + done, piece_at(done, bytes), MPI_BYTE, rank, 0, MPI_COMM_WORLD, new_request());
}

static void start_receive(int rank, void *data, size_t bytes) {
  for (size_t done = 0; done < bytes; done += PIECE)
    MPI_Irecv((char *)data + done, piece_at(done, bytes), MPI_BYTE, rank, 0, MPI_COMM_WORLD, new_request());
}

/* MPI does not promise all ranks the same rounding, so each gathers the reals and adds them itself. */
typedef struct real_total {
  double *sums;
  size_t count;
  int ranks;
  struct real_total *next;
  double parts[];
} real_total;

static real_total *real_totals;

static void start_real_total(double *words, size_t count) {
  int ranks;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  real_total *total = malloc(sizeof *total + (size_t)ranks * count * sizeof *words);
  if (!total) abort();
  *total = (real_total){words, count, ranks, real_totals};
  real_totals = total;
  MPI_Iallgather(words, (int)count, MPI_DOUBLE, total->parts, (int)count, MPI_DOUBLE, MPI_COMM_WORLD, new_request());
}

static void end_requests(void) {
  request_count = 0;
  for (real_total *total; (total = real_totals); free(total)) {
    real_totals = total->next;
    for (size_t k = 0; k < total->count; k++) {
      total->sums[k] = 0;
      for (size_t rank = 0; rank < (size_t)total->ranks; rank++)
        total->sums[k] += total->parts[rank * total->count + k];
    }
  }
}

static void start_total(void *words, size_t count, orr_word word) {
  if (word == ORR_FLOAT64) {
    start_real_total(words, count);
    return;
  }
  MPI_Datatype type = word == ORR_INT32 ? MPI_UINT32_T : MPI_UINT64_T;
  for (size_t done = 0; done < count; done += PIECE)
    MPI_Iallreduce(MPI_IN_PLACE, (char *)words + done * (word == ORR_INT32 ? 4 : 8), piece_at(done, count), type,
                   MPI_SUM, MPI_COMM_WORLD, new_request());
}

static bool have_ended(void) {
  int ended = 0;
  MPI_Testall(request_count, requests, &ended, MPI_STATUSES_IGNORE);
  if (ended) end_requests();
  return ended;
}

static void await(void) {
  MPI_Waitall(request_count, requests, MPI_STATUSES_IGNORE);
  end_requests();
}

static orr_network network = {.gather = gather,
                              .transpose = transpose,
                              .broadcast = broadcast,
                              .start_send = start_send,
                              .start_receive = start_receive,
                              .start_total = start_total,
                              .have_ended = have_ended,
                              .await = await,
                              .write_file = write_file};

static const orr_network *open_network(void) {
  int provided;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &network.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &network.size);
  MPI_Comm machine;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &network.local_rank);
  MPI_Comm_size(machine, &network.local_size);
  MPI_Comm_free(&machine);
  network.takes_device_memory = all_take_gpu_memory();
  open_side_channel();
  return &network;
}

static void close_network(void) {
  MPI_Finalize();
}

__attribute__((visibility("default")))
const mpi_module orr_mpi_module = {open_network, close_network, &mpi_side_channel};
