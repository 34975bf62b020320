/* emit_pair.c: the launch of the pair loop. */
#include "topology.h"

#include <math.h>
#include <orrery/pairs.h>

enum { WARPS_PER_MULTIPROCESSOR = 16, MAX_WARPS_PER_CLUSTER = 4 };
static const double NO_CUTOFF = 1e9; /* nm */

void emit_pair(const forcefield *self, orr_context *context) {
  const orr_system *system = orr->system(context);
  const orr_target *target = orr->target(context);
  const int clusters = (int)orr->number(context, "slot_count", 0) / ORR_CLUSTER_ATOMS;
  /* Several warps share a cluster's row when there are too few clusters to fill the GPU. */
  int warps = 1;
  while (target->is_gpu && warps < MAX_WARPS_PER_CLUSTER &&
         clusters * warps < WARPS_PER_MULTIPROCESSOR * target->multiprocessors)
    warps++;
  orr->emit(
      context,
      &(orr_call){.op = "term",
                  .plugin = self->pair.plugin,
                  .count = clusters * warps,
                  .harmless = true,
                  .gpu = {.threads = 32, .units_per_block = 1, .blocks_per_multiprocessor = WARPS_PER_MULTIPROCESSOR},
                  .with = ORR_WITH(
                      {"pair_parameters", .array = self->pair.parameters}, {"type_count", .number = system->type_count},
                      {"energy_index", .number = self->pair.energy_index},
                      {"coulomb_index", .number = self->coulomb_index},
                      {"pair_cutoff", .number = fmin(self->cutoff, NO_CUTOFF)},
                      {"image_radius", .number = system->periodic ? self->cutoff : 0},
                      {"shifts_energy", .number = shifts_energy(self)}, {"warps_per_cluster", .number = warps})});
}
