/* plan.c: asks the plugins for the operations of each kind of step, and keeps the plans. */
#include "domains/domains.h"

#include <string.h>

enum { MANY_ATOMS = 50000, MOST_SWAP_PLANS = 100 };

orr_bound_op *next_op(orr_context *context) {
  draft *steps = context->sim->drafting;
  if (!steps)
    host_fail(context, "%s emits an operation outside its plan function", context->plugin->name);
  else if (steps->count == MAX_PLANNED_OPS)
    host_fail(context, "a step has more than %d operations", MAX_PLANNED_OPS);
  return steps && context->sim->status == ORR_OK ? &steps->ops[steps->count] : NULL;
}

static void check_loop(orr_context *context, const orr_call *call) {
  const draft *steps = context->sim->drafting;
  bool is_sound = call->loop.calls > 0 && call->loop.rounds > 0 && call->loop.until;
  for (int back = 1, found = 0; is_sound && found < call->loop.calls; back++) {
    const orr_bound_op *op = back <= steps->count ? &steps->ops[steps->count - back] : NULL;
    if (op && (op->transfer.start || op->copy.from || op->module == &orr_this_module)) continue;
    is_sound = op && op->op && op->op->shape == ORR_KERNEL_SHAPE && (back == 1 || !op->call.loop.calls);
    found++;
  }
  if (!is_sound)
    host_fail(context, "the loop that ends with %s needs rounds, an array, and kernel operations in no other loop",
              call->op);
}

bool is_unwanted(const orr_sim *sim, const orr_array *sums) {
  const unsigned flags = sim->drafting->kind.flags;
  return (sums == sim->energy && !(flags & ORR_ENERGY)) || (sums == sim->virial && !(flags & ORR_VIRIAL));
}

void host_emit(orr_context *context, const orr_call *call) {
  orr_sim *sim = context->sim;
  orr_bound_op op;
  if (!next_op(context) || leaves_out(context, call) || !bind_call(context, call, sim->drafting->kind.flags, &op) ||
      op.call.count <= 0)
    return;
  if (sim->division) share_positions(sim, &op), share_sums(sim, &op);
  if (!next_op(context)) return;
  sim->drafting->ops[sim->drafting->count++] = op;
  if (call->loop.calls) check_loop(context, call);
}

void emit_bound(orr_context *context, const char *name, orr_bound_op op) {
  orr_bound_op *next = next_op(context);
  op.plugin = context->plugin->name, op.call = (orr_call){.op = name, .harmless = true, .urgent = true};
  if (next) *next = op, context->sim->drafting->count++;
}

void host_emit_fft(orr_context *context, const orr_fft *fft) {
  if (next_op(context) && !leaves_out(context, NULL)) emit_bound(context, "fft", (orr_bound_op){.fft = *fft});
}

static void ask(const orr_context *instance, orr_slot slot) {
  const step_kind *kind = &instance->sim->drafting->kind;
  const orr_step step = {kind->flags, kind->due >> instance->number & 1, kind->action};
  if (instance->plugin->plan) instance->plugin->plan(instance->self, (orr_context *)instance, slot, &step);
}

void host_open_slot(orr_context *context, orr_slot slot) {
  const orr_sim *sim = context->sim;
  if (!next_op(context)) return;
  for (int k = 0; k < sim->instance_count; k++) ask(sim->by_kind[k], slot);
}

static void emit_own(orr_context *core, const char *op) {
  host_emit(core, &(orr_call){.op = op});
}

static void draft_forces(orr_context *core, bool clears_apart) {
  orr_sim *sim = core->sim;
  /* The halo's forces are cleared as they are sent, and on a CPU those of own slots lie together. */
  const int slots = (int)host_number(core, sim->target.is_gpu ? "slot_count" : "own_slot_count", 0);
  if (clears_apart) host_emit(core, &(orr_call){"clear_forces", .count = slots, .harmless = true, .urgent = true});
  sim->drafting->in_forces = true;
  host_open_slot(core, ORR_SLOT_VARIABLES);
  host_open_slot(core, ORR_SLOT_FORCES);
  host_open_slot(core, ORR_SLOT_BIAS_FORCES);
  sim->drafting->in_forces = false;
  if (sim->division) emit_halo_forces(core), emit_totals(core, true);
  host_open_slot(core, ORR_SLOT_FORCES_SUMMED);
  host_emit(core, &(orr_call){"take_forces", ORR_WITH({"clears", .number = !clears_apart}), .harmless = true});
  host_open_slot(core, ORR_SLOT_FORCES_TAKEN);
}

static void draft_step(orr_context *core, step_kind kind) {
  const orr_sim *sim = core->sim;
  if (kind.chore) {
    kind.chore(core, kind.subject);
    return;
  }
  if (kind.only_places) {
    emit_own(core, "refresh_box");
    host_open_slot(core, ORR_SLOT_PLACE);
    return;
  }
  if (kind.flags & ORR_REFRESH) {
    emit_own(core, "refresh_box");
    host_open_slot(core, ORR_SLOT_BOX_CHANGED);
  }
  sim->drafting->halo_is_stale = sim->division && !follows_partition(sim, kind);
  host_open_slot(core, ORR_SLOT_LISTS);
  /* Scattered stores cost more than a launch, except in a small system on a GPU. */
  if (kind.flags & ORR_FORCES)
    draft_forces(core, !sim->target.is_gpu || sim->system.atom_count > MANY_ATOMS / sim->target.replicas);
  else if (sim->division)
    emit_totals(core, true);
  sim->drafting->halo_is_stale = false; /* the rest is on own atoms */
  if (kind.keeps_forces) emit_own(core, "suspend");
  if (kind.actor) ask(kind.actor, ORR_SLOT_INTEGRATE);
  if (kind.flags & ORR_ADVANCES) {
    host_open_slot(core, ORR_SLOT_DECIDE);
    host_open_slot(core, ORR_SLOT_ADJUST);
    if (kind.flags & ORR_CHANGES_BOX) host_open_slot(core, ORR_SLOT_CONSTRAIN_SCALED);
  }
  if (kind.flags & ORR_SETS_VELOCITIES) emit_own(core, "store_velocity");
  if (kind.flags & ORR_MOVES) {
    emit_own(core, "move");
    host_open_slot(core, ORR_SLOT_PLACE);
    host_open_slot(core, ORR_SLOT_MOVED);
  }
  if (kind.flags & ORR_CHANGES_BOX) host_open_slot(core, ORR_SLOT_BOX_CHANGED);
}

static bool same_kind(step_kind a, step_kind b) {
  return a.flags == b.flags && a.due == b.due && a.actor == b.actor && a.action == b.action &&
         a.keeps_forces == b.keeps_forces && a.only_places == b.only_places && a.only_source == b.only_source &&
         a.residence == b.residence && a.chore == b.chore && a.subject == b.subject;
}

const orr_plan *plan_for(orr_sim *sim, step_kind kind) {
  for (const recorded_plan *plan = sim->plans; plan; plan = plan->next)
    if (same_kind(plan->kind, kind)) return &plan->plan;

  orr_context *core = sim_context(sim);
  draft *steps = sim->drafting = host_allocate(core, 1, sizeof *steps);
  steps->kind = kind;
  if (!(kind.flags & ORR_ENERGY) && kind.flags & (unsigned)host_number(core, "needs_energy_with", 0))
    steps->kind.flags |= ORR_ENERGY | ORR_ENERGY_FOR_BOOST;
  for (owned_array *array = sim->arrays; array; array = array->next) array->sharing = HOLDS_NOTHING;
  draft_step(core, steps->kind);
  if (sim->division) emit_totals(core, false);
  sim->drafting = NULL;

  recorded_plan *plan = host_allocate(core, 1, sizeof *plan);
  plan->kind = kind;
  plan->plan.is_dynamics = kind.flags & ORR_ADVANCES && !kind.action;
  plan->plan.is_halted = sim->division ? &sim->division->is_halted : NULL;
  sim->plans_are_stale |= kind.residence && ++sim->swap_plans > MOST_SWAP_PLANS;
  plan->next = sim->plans;
  sim->plans = plan;
  if (sim->status == ORR_OK) form_launches(sim, steps, plan);
  host_release(core, steps);
  return sim->status == ORR_OK ? &plan->plan : NULL;
}

void drop_plans(orr_sim *sim) {
  orr_context *core = sim_context(sim);
  if (sim->plans && sim->device->forget) sim->device->forget(sim->device_self);
  while (sim->plans) {
    recorded_plan *plan = sim->plans;
    sim->plans = plan->next;
    for (int k = 0; k < plan->op_count; k++) host_release(core, plan->ops[k].arguments);
    host_release(core, plan->ops);
    host_release(core, plan);
  }
  sim->plans_are_stale = false;
  sim->swap_plans = 0;
}
