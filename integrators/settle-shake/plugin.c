/* plugin.c: the constraint solver for rigid water and bonds to hydrogen. */
#include "faults.h"
#include "groups.h"

#include <inttypes.h>
#include <math.h>

enum { RESTORE_SHAPES = 1 };

static orr_status prepare(void *self, orr_context *context) {
  return form_groups(self, context);
}

static orr_status setup(void *self, orr_context *context) {
  const constraint_groups *groups = self;
  if (groups->star_count)
    orr_array_of(context, "bond_lengths", ORR_REAL, (size_t)groups->star_count * STAR_BONDS, groups->squared_lengths);
  return ORR_OK;
}

static orr_status start(void *self, orr_context *context, bool dynamics) {
  (void)dynamics;
  const constraint_groups *groups = self;
  return groups->model_count || groups->star_count ? orr->perform(context, RESTORE_SHAPES, ORR_MOVES, NULL) : ORR_OK;
}

static void emit_solvers(const constraint_groups *groups, orr_context *context, const char *water_op,
                         const char *star_op) {
  /* Without an integrator velocities are never stored, and any time step serves. */
  const orr_binding timestep = {"timestep", .number = orr->number(context, "timestep", 1)};
  for (int k = 0; k < groups->model_count; k++) {
    const water_model *model = &groups->models[k];
    const double wing = model->span / 2, axis = sqrt(model->bond * model->bond - wing * wing);
    orr->emit(context,
              &(orr_call){.op = water_op,
                          .with = ORR_WITH(timestep, {"first", .number = model->first}, {"end", .number = model->end},
                                           {"axis_length", .number = axis}, {"wing_length", .number = wing},
                                           {"oxygen_inverse_mass", .number = 1 / model->oxygen_mass},
                                           {"hydrogen_inverse_mass", .number = 1 / model->hydrogen_mass})});
  }
  if (groups->star_count)
    orr->emit(context, &(orr_call){.op = star_op,
                                   .with = ORR_WITH(timestep, {"first", .number = groups->first_star},
                                                    {"end", .number = groups->first_star + groups->star_count})});
}

static void plan(void *self, orr_context *context, orr_slot slot, const orr_step *step) {
  (void)step;
  if (slot == ORR_SLOT_CONSTRAIN_MOVE) emit_solvers(self, context, "settle_move", "shake_move");
  if (slot == ORR_SLOT_CONSTRAIN_VELOCITY) emit_solvers(self, context, "settle_velocity", "shake_velocity");
  if (slot == ORR_SLOT_INTEGRATE) emit_solvers(self, context, "settle_shape", "shake_shape");
}

static orr_status repair(void *self, orr_context *context, const orr_fault *fault) {
  (void)self;
  const char *atom = orr->describe_atom(context, fault->atom);
  if (fault->code == FAULT_MISSHAPEN)
    return orr->reject(context, "system.coordinates",
                       "the hydrogens of %s are nowhere near their constrained places; check that the coordinates "
                       "belong to this topology",
                       atom);
  return orr->fail(context,
                   "step %" PRId64 ": the constraints on %s cannot be met, as its hydrogens move too far in one step. "
                   "Likely causes: a clash (set run.minimize: true), a time step that is too long (shorten "
                   "integrator.timestep, or set system.hydrogen_mass), or too high a temperature",
                   fault->step, atom);
}

ORR_PLUGIN(.kind = ORR_CONSTRAINTS, .name = "settle-shake",
           .summary = "SETTLE for rigid water and matrix SHAKE for bonds to hydrogen, both exact to rounding",
           .size = sizeof(constraint_groups), .prepare = prepare, .setup = setup, .start = start, .plan = plan,
           .repair = repair);
