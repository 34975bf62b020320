/* ranks.c: finds out from the launcher's environment whether there are other ranks, and opens MPI if so. */
#include "network/ranks.h"

#include "../../modules/mpi/module.h"
#include "config/paths.h"

#include <dlfcn.h>
#include <stdlib.h>

static const mpi_module *module;
static const orr_network *network;

static long launched_count(void) {
  const char *count = getenv("OMPI_COMM_WORLD_SIZE") ?: getenv("PMI_SIZE") ?: getenv("SLURM_STEP_NUM_TASKS");
  return count ? strtol(count, NULL, 10) : 1;
}

orr_status ranks_join(workspace *work) {
  if (launched_count() < 2 && !getenv("ORRERY_SELF_HALO")) return ORR_OK;
  void *library = dlopen(path_installed(work, "lib/orrery/network/mpi.so"), RTLD_NOW | RTLD_GLOBAL);
  if (!library)
    return workspace_fail(work, ORR_FAILED, "this is one of %ld processes, but MPI did not load: %s", launched_count(),
                          dlerror());
  module = dlsym(library, "orr_mpi_module");
  network = module->open();
  return ORR_OK;
}

const orr_network *ranks_network(void) {
  return network;
}

void ranks_leave(void) {
  if (network) module->close();
}
