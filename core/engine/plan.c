/* plan.c: asks the plugins for the operations of each kind of step, and keeps the plans. */
#include "engine.h"

enum { MANY_ATOMS = 50000, MOST_SWAP_PLANS = 100 };

static orr_bound_op *next_op(orr_context *context) {
  draft *steps = context->sim->drafting;
  if (!steps)
    host_fail(context, "%s emits an operation outside its plan function", context->plugin->name);
  else if (steps->count == MAX_PLANNED_OPS)
    host_fail(context, "a step has more than %d operations", MAX_PLANNED_OPS);
  return steps && context->sim->status == ORR_OK ? &steps->ops[steps->count] : NULL;
}

static void check_loop(orr_context *context, const orr_call *call) {
  const draft *steps = context->sim->drafting;
  bool is_sound = call->loop.calls > 0 && call->loop.calls <= steps->count && call->loop.rounds > 0 && call->loop.until;
  for (int back = 1; is_sound && back <= call->loop.calls; back++) {
    const orr_bound_op *op = &steps->ops[steps->count - back];
    is_sound = op->op && op->op->shape == ORR_KERNEL_SHAPE && (back == 1 || !op->call.loop.calls);
  }
  if (!is_sound)
    host_fail(context, "the loop that ends with %s needs rounds, an array, and kernel operations in no other loop",
              call->op);
}

void host_emit(orr_context *context, const orr_call *call) {
  orr_bound_op *op = next_op(context);
  draft *steps = context->sim->drafting;
  if (!op || leaves_out(context, call) || !bind_call(context, call, steps->kind.flags, op) || op->call.count <= 0)
    return;
  steps->count++;
  if (call->loop.calls) check_loop(context, call);
}

void host_emit_fft(orr_context *context, const orr_fft *fft) {
  orr_bound_op *op = next_op(context);
  if (!op || leaves_out(context, NULL)) return;
  *op = (orr_bound_op){
      .plugin = context->plugin->name, .fft = *fft, .call = {.op = "fft", .harmless = true, .urgent = true}};
  context->sim->drafting->count++;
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

static void draft_step(orr_context *core, step_kind kind) {
  if (kind.partner) {
    const orr_sim *other = kind.partner;
    host_emit(core,
              &(orr_call){"swap_states",
                          ORR_WITH({"other_box", .array = other->box}, {"other_position", .array = other->position},
                                   {"other_image", .array = other->image}, {"other_velocity", .array = other->velocity},
                                   {"scale", .number = kind.velocity_scale}),
                          .count = other->system.atom_count});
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
  host_open_slot(core, ORR_SLOT_LISTS);
  if (kind.flags & ORR_FORCES) {
    /* Scattered stores cost more than a launch, except in a small system on a GPU. */
    const bool apart =
        !core->sim->target.is_gpu || core->sim->system.atom_count > MANY_ATOMS / core->sim->target.replicas;
    if (apart)
      host_emit(core, &(orr_call){"clear_forces", .count = (int)host_number(core, "slot_count", 0), .harmless = true,
                                  .urgent = true});
    core->sim->drafting->in_forces = true;
    host_open_slot(core, ORR_SLOT_VARIABLES);
    host_open_slot(core, ORR_SLOT_FORCES);
    host_open_slot(core, ORR_SLOT_BIAS_FORCES);
    core->sim->drafting->in_forces = false;
    host_open_slot(core, ORR_SLOT_FORCES_SUMMED);
    host_emit(core, &(orr_call){"take_forces", ORR_WITH({"clears", .number = !apart}), .harmless = true});
    host_open_slot(core, ORR_SLOT_FORCES_TAKEN);
  }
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
         a.residence == b.residence && a.velocity_scale == b.velocity_scale;
}

const orr_plan *plan_for(orr_sim *sim, step_kind kind) {
  for (const recorded_plan *plan = sim->plans; plan; plan = plan->next)
    if (same_kind(plan->kind, kind)) return &plan->plan;

  orr_context *core = sim_context(sim);
  draft *steps = sim->drafting = host_allocate(core, 1, sizeof *steps);
  steps->kind = kind;
  if (!(kind.flags & ORR_ENERGY) && kind.flags & (unsigned)host_number(core, "needs_energy_with", 0))
    steps->kind.flags |= ORR_ENERGY | ORR_ENERGY_FOR_BOOST;
  draft_step(core, steps->kind);
  sim->drafting = NULL;

  recorded_plan *plan = host_allocate(core, 1, sizeof *plan);
  plan->kind = kind;
  sim->plans_are_stale |= kind.partner && ++sim->swap_plans > MOST_SWAP_PLANS;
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
