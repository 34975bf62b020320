/* ranks.c: joins the other ranks, and ends together with them. */
#include "network/ranks.h"

#include "../../modules/mpi/module.h"
#include "config/paths.h"
#include "network/launcher.h"
#include "run/journal.h"

#include <dlfcn.h>
#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

/* Seconds that a failed rank waits for the others to end too, and then for their claims to the last word. */
static const double wait_for_others = 3, wait_for_claims = 0.2;
/* A wait sleeps for this share of its length so far, within bounds in seconds. Below the first it only yields. */
static const double nap_share = 0.02, shortest_nap = 20e-6, longest_nap = 5e-3;

static const mpi_module *module;
static const orr_network *network;
static int rank, share_of_cores;
static workspace agreed; /* the failure */

const orr_network *ranks_network(void) {
  return network;
}

int ranks_share_of_cores(void) {
  return share_of_cores;
}

static bool wait_for(bool (*has_happened)(void), double seconds) {
  const double began = wall_clock();
  while (!has_happened()) {
    const double waited = wall_clock() - began, nap = fmin(nap_share * waited, longest_nap);
    if (waited > seconds) return false;
    if (nap < shortest_nap)
      sched_yield();
    else
      usleep((useconds_t)(1e6 * nap));
  }
  return true;
}

void ranks_await_patiently(void) {
  wait_for(network->have_ended, INFINITY);
}

static bool has_lost_last_word(void) {
  const int first = module->side->first_claim();
  return first >= 0 && first < rank;
}

/* The others are at work, or wait for this rank. It returns if another that has failed is about to end them. */
static void fail_alone(const workspace *work) {
  if (module->side->first_claim() >= 0) return;
  module->side->claim_last_word();
  if (wait_for(has_lost_last_word, wait_for_claims)) return;
  fprintf(stderr, "orrery: rank %d: %s\n", rank, work->error ?: "it has failed");
  fflush(NULL);
  module->side->abort((int)work->status);
}

static void share_failure(const workspace *work, int failed_rank) {
  size_t bytes = work->error ? strlen(work->error) + 1 : 0;
  network->broadcast(&bytes, sizeof bytes, failed_rank);
  char *message = workspace_allocate(&agreed, bytes);
  if (rank == failed_rank && work->error) memcpy(message, work->error, bytes);
  network->broadcast(message, bytes, failed_rank);
  if (bytes) agreed.error = failed_rank ? workspace_format(&agreed, "rank %d: %s", failed_rank, message) : message;
}

/* The least verdict is that of the lowest rank that has failed, or else stopped. Its last byte is the status. */
static void find_failure(const workspace *work) {
  const bool has_failed = work->status != ORR_OK && work->status != ORR_STOPPED;
  int64_t verdict = work->status == ORR_OK ? INT64_MAX : (int64_t)!has_failed << 40 | (int64_t)rank << 8 | work->status;
  module->side->start_least(&verdict);
  while (!wait_for(module->side->has_least, has_failed ? wait_for_others : INFINITY)) fail_alone(work);
  if (verdict == INT64_MAX) return;
  agreed.status = (orr_status)(verdict & UINT8_MAX);
  share_failure(work, (int)(verdict >> 8 & INT32_MAX));
}

orr_status ranks_agree(workspace *work) {
  if (network && agreed.status == ORR_OK) find_failure(work);
  if (agreed.status != ORR_OK && (work->status == ORR_OK || work->status == ORR_STOPPED) &&
      work->status != agreed.status)
    work->status = agreed.status, work->error = agreed.error;
  return work->status;
}

int ranks_leave(workspace *work) {
  ranks_agree(work);
  if (work->error && (!network || rank == 0)) fprintf(stderr, "orrery: %s\n", work->error);
  if (network) module->close();
  network = NULL;
  return (int)work->status;
}

static void leave_in_haste(workspace *work) {
  if (gettid() != getpid()) network = NULL; /* only the main thread may call MPI; the launcher ends the others */
  ranks_leave(work);
}

/* What the ranks tell each other as they join. */
typedef struct {
  uint64_t command; /* a checksum of the words and the working folder */
  char machine[HOST_NAME_MAX + 1];
  cpu_set_t cores;
} greeting;

static greeting own_greeting(int count, char **words) {
  greeting own = {0};
  char folder[PATH_MAX] = "";
  if (getcwd(folder, sizeof folder)) own.command = XXH64(folder, strlen(folder), 0);
  for (int k = 0; k < count; k++) own.command = XXH64(words[k], strlen(words[k]), own.command);
  gethostname(own.machine, sizeof own.machine - 1);
  sched_getaffinity(0, sizeof own.cores, &own.cores);
  return own;
}

static int split_cores(const greeting *all) {
  const greeting *own = all + rank;
  double share = 0;
  for (int core = 0; core < CPU_SETSIZE; core++) {
    if (!CPU_ISSET(core, &own->cores)) continue;
    int users = 0;
    for (const greeting *other = all; other < all + network->size; other++)
      users += CPU_ISSET(core, &other->cores) && strcmp(other->machine, own->machine) == 0;
    share += 1.0 / users;
  }
  return (int)fmax(1, share + 1e-6);
}

static orr_status greet(workspace *work, int count, char **words) {
  const greeting own = own_greeting(count, words);
  greeting *all = workspace_allocate(work, (size_t)network->size * sizeof own);
  network->gather(&own, sizeof own, all);
  share_of_cores = split_cores(all);
  for (int other = 1; other < network->size; other++)
    if (all[other].command != all->command)
      return workspace_fail(
          work, ORR_BAD_INPUT,
          "ranks 0 and %d have different commands or working folders. To make them separate runs, set "
          "ORRERY_ALONE=1",
          other);
  return ORR_OK;
}

/* For a fault that all the processes meet and cannot talk about. A launcher ends all of them as soon as one fails, so
 * only the one that explains does. */
static orr_status refuse(workspace *work, const char *cause) {
  if (rank > 0) exit(ORR_OK);
  return workspace_fail(work, ORR_BAD_INPUT, "%s. To make each process a separate run, set ORRERY_ALONE=1", cause);
}

orr_status ranks_join(workspace *work, int count, char **words) {
  const launch launched = launcher_read();
  if (launched.size == 1 && !getenv("ORRERY_SELF_HALO")) return launcher_forget(), ORR_OK;
  rank = launched.rank;
  const char *path = path_installed(work, "lib/orrery/network/mpi.so");
  if (!path_exists(path))
    return refuse(work, "a launcher has started several processes, but this Orrery was built without MPI");
  void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
  if (!library) return workspace_fail(work, ORR_FAILED, "rank %d: MPI did not load: %s", rank, dlerror());
  module = dlsym(library, "orr_mpi_module");
  const orr_network *opened = module->open();
  launcher_forget();
  if (launched.size ? opened->size != launched.size : opened->rank != rank) {
    module->close();
    return refuse(work, "a launcher has started several processes, but MPI does not join them. Use the mpirun of the "
                        "MPI that Orrery was built with, or srun --mpi=pmix");
  }
  network = opened, rank = opened->rank;
  workspace_on_exit(leave_in_haste);
  return greet(work, count, words);
}

bool ranks_choose_one(void) {
  rank = launcher_read().rank;
  launcher_forget();
  return rank == 0;
}
