/* plugin.c: removes the net motion that the dynamics conserves, and that rounding or a thermostat could feed. */
#include "layout.h"

#include <orrery/dynamics.h>
#include <orrery/plugin.h>

typedef struct {
  int64_t every;
  bool removes_drift, removes_spin;
  double mass;
} remover;

static const orr_parameter parameters[] = {{"every", ORR_INTERVAL, offsetof(remover, every), .fallback = "100 steps",
                                            .may_be_none = true, .help = "Time between removals"},
                                           {0}};

/* Friction holds net motion at the bath's temperature, and would bring it back between removals, so then it stays and
 * counts as any other motion. So does motion that is all that a tiny system has, and motion that outside forces drive.
 */
static orr_status prepare(void *self, orr_context *context) {
  remover *state = self;
  const orr_system *system = orr->system(context);
  const int64_t freedoms = orr_count_freedoms(system);
  const int rotations = orr_count_massive(system) == 2 ? 2 : 3; /* a longer linear molecule bends, and then has three */
  state->removes_drift = state->every && orr->number(context, "friction", 0) == 0 &&
                         orr->number(context, "external_forces", 0) == 0 && freedoms > 3;
  state->removes_spin = state->removes_drift && !system->periodic && freedoms > 3 + rotations;
  for (int atom = 0; atom < system->atom_count; atom++) state->mass += system->mass[atom];
  orr_publish(context, "removed_degrees", 3 * state->removes_drift + rotations * state->removes_spin);
  return ORR_OK;
}

static orr_status setup(void *self, orr_context *context) {
  const remover *state = self;
  if (!state->removes_drift) return ORR_OK;
  orr->sums(context, "motion", MOTION_SUMS);
  orr->array(context, "net_motion", ORR_REAL, RIGID_MOTION_WORDS);
  orr_keep_work(context);
  orr->set_period(context, state->every, 0);
  return ORR_OK;
}

static void emit(const remover *state, orr_context *context, const orr_step *step, const char *drift_op,
                 const char *spin_op) {
  const orr_binding *with = ORR_WITH({"mass", .number = state->mass}, {"counts_work", .number = orr_acts(step)});
  orr->emit(context, &(orr_call){.op = drift_op, .with = with});
  if (state->removes_spin) orr->emit(context, &(orr_call){.op = spin_op, .with = with});
}

static void plan(void *self, orr_context *context, orr_slot slot, const orr_step *step) {
  const remover *state = self;
  const bool starts_velocities = step->action && step->flags & ORR_SETS_VELOCITIES;
  if (!state->removes_drift || !(orr_acts(step) || starts_velocities)) return;
  if (slot == ORR_SLOT_MEASURE_AFTER) emit(state, context, step, "measure_momentum", "measure_rotation");
  if (slot == ORR_SLOT_DECIDE) emit(state, context, step, "find_velocity", "find_spin");
  if (slot == ORR_SLOT_ADJUST) emit(state, context, step, "stop_drift", "stop_spin");
}

static orr_status report(void *self, orr_context *context) {
  if (((const remover *)self)->removes_drift) orr_report_work(context);
  return ORR_OK;
}

ORR_PLUGIN(.kind = ORR_MOMENTUM, .name = "remove-momentum",
           .summary = "Removes net momentum, and net rotation if there is no box", .parameters = parameters,
           .size = sizeof(remover), .prepare = prepare, .setup = setup, .plan = plan, .divides = true, .trades = true,
           .report = report);
