/* launcher.c: the variables of Open MPI, PMI, Slurm and PMIx. */
#include "network/launcher.h"

#include "config/workspace.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int number_in(const char *variable) {
  return (int)strtol(getenv(variable) ?: "", NULL, 10);
}

launch launcher_read(void) {
  /* mpirun starts its daemons with srun, so Slurm's variables count only if no others are there. */
  static const char *const variables[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                             {"PMI_RANK", "PMI_SIZE"},
                                             {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
  const launch alone = {0, 1};
  if (getenv("ORRERY_ALONE")) return alone;
  for (size_t k = 0; k < COUNT_OF(variables); k++) {
    if (!getenv(variables[k][1])) continue;
    /* In the shell of `srun --pty`, the other tasks do not run what is typed. */
    if (getenv("SLURM_PTY_PORT") && strcmp(variables[k][0], "SLURM_PROCID") == 0) return alone;
    return (launch){number_in(variables[k][0]), number_in(variables[k][1])};
  }
  return getenv("PMIX_RANK") ? (launch){number_in("PMIX_RANK"), 0} : alone;
}

/* The user's own settings of MPI stay: it reads some of them late. */
static bool is_of_launcher(const char *entry) {
  static const char *const prefixes[] = {
      "OMPI_COMM_WORLD_",     "OMPI_UNIVERSE_SIZE=", "OMPI_MCA_ess", "OMPI_MCA_orte_", "PMI_", "PMIX_",
      "SLURM_STEP_NUM_TASKS="};
  for (size_t k = 0; k < COUNT_OF(prefixes); k++)
    if (strncmp(entry, prefixes[k], strlen(prefixes[k])) == 0) return strncmp(entry, "PMIX_MCA_", 9) != 0;
  return false;
}

void launcher_forget(void) {
  char **kept = environ;
  for (char **entry = environ; *entry; entry++)
    if (!is_of_launcher(*entry)) *kept++ = *entry;
  *kept = NULL;
}
