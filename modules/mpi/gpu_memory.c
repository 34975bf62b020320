/* gpu_memory.c: asks Open MPI or MPICH about CUDA. Any other MPI is given only the host's memory. */
#include "gpu_memory.h"

#include <mpi.h>
#include <stdint.h>
#include <stdlib.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#if defined(OMPI_HAVE_MPI_EXT_CUDA) || defined(MPIX_GPU_SUPPORT_CUDA)
/* Open MPI 4 answers for how it was built, even if this setting turns CUDA off, as conda-forge's does. */
static bool is_turned_off(void) {
  int provided, index, count;
  int64_t is_on = 1; /* it has room for a boolean of any width */
  MPI_T_cvar_handle setting;
  if (MPI_T_init_thread(MPI_THREAD_FUNNELED, &provided) != MPI_SUCCESS) return true;
  if (MPI_T_cvar_get_index("opal_cuda_support", &index) == MPI_SUCCESS &&
      MPI_T_cvar_handle_alloc(index, NULL, &setting, &count) == MPI_SUCCESS) {
    MPI_T_cvar_read(setting, &is_on);
    MPI_T_cvar_handle_free(&setting);
  }
  MPI_T_finalize();
  return !is_on;
}

static bool takes_gpu_memory(void) {
  return MPIX_Query_cuda_support() == 1 && !is_turned_off();
}
#else
static bool takes_gpu_memory(void) {
  return false;
}
#endif

/* Open MPI passes a rank's message to itself through the host in pieces of this size, and waits for the GPU at each. */
__attribute__((constructor)) static void prefer_long_pieces(void) {
  setenv("OMPI_MCA_btl_self_max_send_size", "1048576", 0);
}

bool all_take_gpu_memory(void) {
  int takes = !getenv("ORRERY_HOST_MESSAGES") && takes_gpu_memory();
  MPI_Allreduce(MPI_IN_PLACE, &takes, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
  return takes;
}
