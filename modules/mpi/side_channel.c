/* side_channel.c: side_channel on a communicator of its own. */
#include "side_channel.h"

#include <mpi.h>

static MPI_Comm side;
static MPI_Request least;
static int lowest_claim = -1;

void open_side_channel(void) {
  MPI_Comm_dup(MPI_COMM_WORLD, &side);
}

static void start_least(int64_t *value) {
  MPI_Iallreduce(MPI_IN_PLACE, value, 1, MPI_INT64_T, MPI_MIN, side, &least);
}

static bool has_least(void) {
  int ended = 0;
  MPI_Test(&least, &ended, MPI_STATUS_IGNORE);
  return ended;
}

static void claim_last_word(void) {
  int size;
  MPI_Comm_size(side, &size);
  /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): a rank that is stuck may never take it */
  for (int rank = 0; rank < size; rank++) {
    MPI_Request request;
    MPI_Isend(NULL, 0, MPI_BYTE, rank, 0, side, &request);
    MPI_Request_free(&request);
  }
}

static int first_claim(void) {
  for (;;) {
    int has_come = 0;
    MPI_Status claim;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, side, &has_come, &claim);
    if (!has_come) return lowest_claim;
    MPI_Recv(NULL, 0, MPI_BYTE, claim.MPI_SOURCE, 0, side, MPI_STATUS_IGNORE);
    if (lowest_claim < 0 || claim.MPI_SOURCE < lowest_claim) lowest_claim = claim.MPI_SOURCE;
  }
}

static void abort_all(int status) {
  MPI_Abort(MPI_COMM_WORLD, status);
}

const side_channel mpi_side_channel = {start_least, has_least, claim_last_word, first_claim, abort_all};
