/* preview.c: observing a state from which dynamics has not begun, and leaving it as it was. */
#include "engine.h"

enum { KEPT_ARRAYS = 3 };

orr_status sim_preview(orr_sim *sim, orr_frame *frame) {
  if (sim->status != ORR_OK || sim->dynamics_started || !instance_of_kind(sim, ORR_INTEGRATOR))
    return sim_observe(sim, ORR_WANTS_OBSERVABLES, frame);
  orr_context *core = sim_context(sim);
  const orr_array *const arrays[KEPT_ARRAYS] = {sim->position, sim->image, sim->velocity};
  void *kept[KEPT_ARRAYS];
  for (int k = 0; k < KEPT_ARRAYS; k++) {
    kept[k] = host_allocate(core, whole_bytes(sim, arrays[k]), 1);
    download_bytes(sim, arrays[k], kept[k]);
  }
  const bool needed_placing = sim->needs_placing;
  const bool can_start = sim_observe(sim, ORR_WANTS_OBSERVABLES, frame) == ORR_OK;
  if (!can_start) {
    host_note(core, "giving only the potential energy: dynamics cannot start from these positions; minimize first");
    sim->error[0] = '\0';
    sim->status = ORR_OK;
    clear_accumulators(sim);
  }
  for (int k = 0; k < KEPT_ARRAYS; k++) {
    upload_bytes(sim, arrays[k], kept[k]);
    host_release(core, kept[k]);
  }
  sim->dynamics_started = false;
  sim->needs_refresh = true;
  sim->needs_placing = needed_placing;
  if (can_start) return sim->status;
  ORR_TRY(collect_observables(sim));
  *frame = (orr_frame){.step = sim->step, .observable_count = sim->observable_count, .observables = sim->observables};
  return sim->status;
}
