/* plugin.c: the constraint solver, which gives each connected set of constraints the cheapest method that holds it. */
#include "groups.h"
#include "nets.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { RESTORE_SHAPES = 1 };

typedef struct {
  constraint_groups groups;
  net_solver nets;
} solver;

static orr_status prepare(void *self, orr_context *context) {
  constraint_groups *groups = &((solver *)self)->groups;
  ORR_TRY(form_groups(groups, context));
  tie_nets(&groups->graph, context);
  return ORR_OK;
}

static void upload_lengths(shake_range *range, orr_context *context, const char *name) {
  const size_t count = (size_t)(range->end - range->first) * (size_t)range->pair_count;
  if (count) range->uploaded = orr_array_of(context, name, ORR_REAL, count, range->squared_lengths);
  orr->release(context, range->squared_lengths);
}

static orr_status setup(void *instance, orr_context *context) {
  solver *self = instance;
  upload_lengths(&self->groups.stars, context, "star_lengths");
  upload_lengths(&self->groups.knots, context, "knot_lengths");
  upload_nets(&self->nets, &self->groups.graph, context);
  return ORR_OK;
}

static orr_status start(void *self, orr_context *context, bool dynamics) {
  (void)dynamics;
  const constraint_groups *groups = &((const solver *)self)->groups;
  if (!groups->model_count && !groups->graph.link_count) return ORR_OK;
  return orr->perform(context, RESTORE_SHAPES, ORR_MOVES, NULL);
}

/* Without an integrator velocities are never stored, and any time step serves. */
static orr_binding timestep(orr_context *context) {
  return (orr_binding){"timestep", .number = orr->number(context, "timestep", 1)};
}

static void emit_settle(const water_model *model, orr_context *context, const char *op) {
  const double wing = model->span / 2, axis = sqrt(model->bond * model->bond - wing * wing);
  orr->emit(context, &(orr_call){.op = op,
                                 .with = ORR_WITH(timestep(context), {"first", .number = model->first},
                                                  {"end", .number = model->end}, {"axis_length", .number = axis},
                                                  {"wing_length", .number = wing},
                                                  {"oxygen_inverse_mass", .number = 1 / model->oxygen_mass},
                                                  {"hydrogen_inverse_mass", .number = 1 / model->hydrogen_mass})});
}

static void emit_shake(const shake_range *range, orr_context *context, const char *op) {
  if (!range->uploaded) return;
  orr->emit(context,
            &(orr_call){.op = op,
                        .with = ORR_WITH(timestep(context), {"first", .number = range->first},
                                         {"end", .number = range->end}, {"squared_lengths", .array = range->uploaded},
                                         {"pair_count", .number = range->pair_count},
                                         {"pairs_used", .number = range->pairs_used})});
}

static void emit_in_pass(const constraint_groups *groups, orr_context *context, const char *water_op,
                         const char *star_op, const char *knot_op) {
  for (int k = 0; k < groups->model_count; k++) emit_settle(&groups->models[k], context, water_op);
  emit_shake(&groups->stars, context, star_op);
  emit_shake(&groups->knots, context, knot_op);
}

static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  const solver *self = instance;
  const bool only_moves = step->flags & ORR_MOVES && !(step->flags & ORR_SETS_VELOCITIES); /* as a minimizer does */
  if (slot == ORR_SLOT_CONSTRAIN_MOVE) {
    emit_in_pass(&self->groups, context, "settle_move", "shake_move", only_moves ? "shake_projection" : "shake_move");
    emit_nets(&self->nets, context, only_moves ? SOLVE_PROJECTION : SOLVE_MOVE, step->flags & ORR_VIRIAL);
  }
  if (slot == ORR_SLOT_CONSTRAIN_VELOCITY) {
    emit_in_pass(&self->groups, context, "settle_velocity", "shake_velocity", "shake_velocity");
    emit_nets(&self->nets, context, SOLVE_VELOCITY, false);
  }
  if (slot == ORR_SLOT_INTEGRATE) {
    if (self->nets.batch_count) orr->emit(context, &(orr_call){.op = "stand_still"});
    emit_in_pass(&self->groups, context, "settle_shape", "slide_points", "shake_projection");
  }
  if (slot == ORR_SLOT_INTEGRATE || slot == ORR_SLOT_CONSTRAIN_SCALED)
    emit_nets(&self->nets, context, SOLVE_PROJECTION, false);
}

static orr_status repair(void *instance, orr_context *context, const orr_fault *fault) {
  const solver *self = instance;
  char atoms[256];
  if (fault->atom >= 0) {
    snprintf(atoms, sizeof atoms, "%s", orr->describe_atom(context, fault->atom));
  } else {
    const int32_t *ends = self->groups.graph.links[self->nets.link_of[fault->amount]].atoms;
    snprintf(atoms, sizeof atoms, "%s and %s", orr->describe_atom(context, ends[0]),
             orr->describe_atom(context, ends[1]));
  }
  if (fault->code == FAULT_MISSHAPEN)
    return orr->reject(context, "system.coordinates",
                       "the atoms constrained to %s are nowhere near their constrained places; check that the "
                       "coordinates belong to this topology",
                       atoms);
  return orr->fail(context,
                   "step %" PRId64 ": the constraints on %s cannot be met, as atoms there move too far in one step. "
                   "Likely causes: a clash (set run.minimize: true), a time step that is too long (shorten "
                   "integrator.timestep, or set system.hydrogen_mass), too high a temperature, or lengths that "
                   "contradict each other",
                   fault->step, atoms);
}

ORR_PLUGIN(.kind = ORR_CONSTRAINTS, .name = "constraints",
           .summary = "SETTLE for rigid water, matrix SHAKE for up to five atoms, conjugate gradients for larger nets",
           .size = sizeof(solver), .prepare = prepare, .setup = setup, .start = start, .plan = plan, .divides = true,
           .repair = repair,
           .citation = "SHAKE: Ryckaert et al., J. Comput. Phys. 23, 327 (1977). doi:10.1016/0021-9991(77)90098-5\n"
                       "SETTLE: Miyamoto and Kollman, J. Comput. Chem. 13, 952 (1992). doi:10.1002/jcc.540130805");
