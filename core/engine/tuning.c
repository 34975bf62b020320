/* tuning.c: a simulation keeps its atoms, and takes the schedules, biases and outputs of another that is like it. */
#include "config/fill.h"
#include "engine.h"

#include <string.h>

/* What other plugins keep, such as a bath's own motion or the size of a list, stays with the atoms. */
enum { TRAVELLING_KINDS = 1U << ORR_VARIABLE | 1U << ORR_BIAS | 1U << ORR_OUTPUT };

#define EACH_SCHEDULE(row, instance)                  \
  EACH_PARAMETER(row, (instance)->plugin->parameters) \
  if ((instance)->plugin->trades && (row)->type == ORR_SCHEDULE)

/* The core, which is number 0, reads numbers only for a script. */
bool sim_can_trade(const orr_sim *sim) {
  bool can = sim->dynamics_started;
  for (int k = 1; k < sim->instance_count; k++) {
    const orr_context *instance = sim->by_number[k];
    can &= instance->plugin->trades || !(instance->must_consent || instance->plugin->kind == ORR_OUTPUT);
  }
  return can;
}

bool sim_tunes(const orr_sim *sim, const void *origin, const char *key) {
  bool tunes = false;
  for (int k = 0; k < sim->instance_count; k++)
    if (sim->by_number[k]->origin == origin) EACH_SCHEDULE(row, sim->by_number[k]) tunes |= !strcmp(row->name, key);
  return tunes;
}

/* Copies the keys into `saved`, or out of `given`; either may be NULL. Returns their count. */
static size_t copy_schedules(const orr_sim *sim, orr_schedule *saved, const orr_schedule *given) {
  size_t count = 0;
  for (int k = 0; k < sim->instance_count; k++) EACH_SCHEDULE(row, sim->by_number[k]) {
      orr_schedule *key = (orr_schedule *)((char *)sim->by_number[k]->self + row->offset);
      if (saved) saved[count] = *key;
      if (given) *key = given[count];
      count++;
    }
  return count;
}

orr_status sim_save_tuning(orr_sim *sim, checkpoint *to) {
  const size_t words = copy_schedules(sim, NULL, NULL) * sizeof(orr_schedule) / sizeof(double);
  copy_schedules(sim, checkpoint_add(to, "schedules", FIELD_FLOAT64, words), NULL);
  save_kept(sim, TRAVELLING_KINDS, to);
  return sim->status;
}

static void emit_scaling(orr_context *core, const void *subject) {
  (void)subject;
  host_emit(core, &(orr_call){"scale_velocities", .count = core->sim->system.atom_count});
}

orr_status sim_retune(orr_sim *sim, const checkpoint *from, double velocity_scale) {
  copy_schedules(sim, NULL, checkpoint_find(from, "schedules")->values);
  load_kept(sim, TRAVELLING_KINDS, from);
  for (int k = 0; k < sim->instance_count && sim->status == ORR_OK; k++) {
    orr_context *instance = sim->by_kind[k];
    if (instance->plugin->retune) after_callback(instance, instance->plugin->retune(instance->self, instance));
  }
  if (velocity_scale != 1) {
    host_write(sim_context(sim), sim->velocity_factor, &velocity_scale);
    run_outside_time(sim, (step_kind){.chore = emit_scaling}, NULL);
  }
  sim->has_traded = true;
  sim_refresh(sim);
  return sim->status;
}

void sim_serve(orr_sim *sim, void *user, workspace *work) {
  sim->services.user = user, sim->services.work = work;
}
