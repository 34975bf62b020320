/* run.c: hands steps to the device, and deals with the faults that they raise. */
#include "domains/domains.h"

#include <inttypes.h>
#include <orrery/dynamics.h>

enum { MAX_REPAIRS = 16 }; /* of one step */

static void mark_multiples(step_kind *kinds, int64_t first_step, int count, int64_t period, unsigned flags,
                           uint64_t due) {
  for (int64_t k = (period - first_step % period) % period; k < count; k += period)
    kinds[k].flags |= flags, kinds[k].due |= due;
}

/* Lists are remade at each multiple of ORR_CHECKPOINT_STEPS anyway, so their period counts from there. Then all such
 * stretches are alike, and a GPU needs few graphs. */
static void mark_list_steps(step_kind *kinds, int64_t first_step, int count, const orr_context *neighbors) {
  for (int done = 0; done < count;) {
    const int64_t phase = (first_step + done) % ORR_CHECKPOINT_STEPS;
    const int stretch = (int)SMALLER(count - done, ORR_CHECKPOINT_STEPS - phase);
    mark_multiples(kinds + done, phase, stretch, neighbors->period, neighbors->period_flags,
                   UINT64_C(1) << neighbors->number);
    done += stretch;
  }
}

void dynamics_steps(const orr_sim *sim, step_kind *kinds, int count) {
  const step_kind plain = {.flags = ORR_FORCES | ORR_MOVES | ORR_SETS_VELOCITIES | ORR_ADVANCES,
                           .actor = instance_of_kind(sim, ORR_INTEGRATOR)};
  for (int k = 0; k < count; k++) kinds[k] = plain;
  mark_multiples(kinds, sim->step, count, ORR_CHECKPOINT_STEPS, ORR_REFRESH, 0);
  for (int k = 0; k < sim->instance_count; k++) {
    const orr_context *instance = sim->by_number[k];
    if (instance->period && instance->plugin->kind == ORR_NEIGHBORS)
      mark_list_steps(kinds, sim->step, count, instance);
    else if (instance->period)
      mark_multiples(kinds, sim->step, count, instance->period, instance->period_flags, UINT64_C(1) << k);
  }
}

step_kind coming_step(const orr_sim *sim) {
  step_kind kind;
  dynamics_steps(sim, &kind, 1);
  return kind;
}

static orr_status explain(orr_context *core, const orr_fault *fault) {
  const char *atom = host_describe_atom(core, fault->atom);
  const char *cause = fault->step == 0
                          ? "atoms overlap in the starting structure; minimize it first (run.minimize: true). "
                            "Or a formula in forcefield.terms has no value there"
                          : "the run has become unstable; the likely causes are a clash that was not "
                            "minimized, a time step that is too long, or too high a temperature";
  if (fault->code == ORR_FAULT_FORCE)
    return host_fail(core, "step %" PRId64 ": the force on %s is not a number, or is beyond all range: %s", fault->step,
                     atom, cause);
  if (fault->code == ORR_FAULT_SPEED)
    return host_fail(core, "step %" PRId64 ": %s would move more than 1 nm, or by NaN: %s", fault->step, atom, cause);
  return host_fail(core, "step %" PRId64 ": plugin %s raised fault %d at %s", fault->step,
                   core->sim->by_number[fault->owner]->plugin->name, fault->code, atom);
}

orr_status repair(orr_sim *sim, const orr_fault *fault, int attempt) {
  orr_context *owner = sim->by_number[fault->owner];
  clear_accumulators(sim);
  sim->needs_refresh = true;
  if (fault->code < 0 || !owner->plugin->repair || attempt > MAX_REPAIRS) return explain(sim_context(sim), fault);
  return after_callback(owner, owner->plugin->repair(owner->self, owner, fault));
}

orr_status start_steps(orr_sim *const *sims, int members, const orr_plan *const *plans, int count) {
  orr_sim *first = sims[0];
  orr_context *device = instance_of_kind(first, ORR_DEVICE);
  for (int k = 0; k < members; k++) sims[k]->knowledge = UNMEASURED;
  if (members == 1) return after_callback(device, first->device->run(first->device_self, first->step, plans, count));
  if (!first->device->run_together) {
    for (int k = 0; k < members; k++) ORR_TRY(start_steps(sims + k, 1, plans + (ptrdiff_t)k * count, count));
    return ORR_OK;
  }
  void **selves = (void **)host_allocate(device, (size_t)members, sizeof *selves);
  for (int k = 0; k < members; k++) selves[k] = sims[k]->device_self;
  const orr_status status = first->device->run_together(selves, members, first->step, plans, count);
  host_release(device, (void *)selves);
  for (int k = 0; k < members; k++) ORR_TRY(sims[k]->status);
  return after_callback(device, status);
}

/* Any fault of this shows with those of the steps that follow. */
static orr_status place_massless_atoms(orr_sim *sim) {
  sim->needs_placing = false;
  if (orr_count_massive(&sim->system) == sim->system.atom_count) return ORR_OK;
  if (sim->division) ORR_TRY(partition(sim));
  if (sim->plans_are_stale) drop_plans(sim);
  const orr_plan *plan = plan_for(sim, (step_kind){.only_places = true});
  return plan ? start_steps(&sim, 1, &plan, 1) : sim->status;
}

orr_status plan_steps(orr_sim *sim, const step_kind *kinds, int count, const orr_plan **plans) {
  ORR_TRY(unpark(sim));
  if (sim->needs_placing) ORR_TRY(place_massless_atoms(sim));
  if (sim->division && (sim->needs_refresh || follows_partition(sim, kinds[0]))) ORR_TRY(partition(sim));
  if (sim->plans_are_stale) drop_plans(sim);
  for (int k = 0; k < count; k++) {
    if (k > 1 && kinds[k].flags == kinds[k - 1].flags && kinds[k].due == kinds[k - 1].due) {
      plans[k] = plans[k - 1];
      continue;
    }
    step_kind kind = kinds[k];
    if (k == 0 && sim->needs_refresh) kind.flags |= ORR_REFRESH | (sim->wants_all_anew ? ORR_ANEW : 0);
    if (!(plans[k] = plan_for(sim, kind))) return sim->status;
  }
  sim->needs_refresh = sim->wants_all_anew = false;
  return ORR_OK;
}

/* Only a minimizer or a diagnosis has a use for forces that were cut down to fit. */
orr_status await_steps(orr_sim *sim, int count, bool may_clip, orr_fault *fault) {
  orr_run_status status;
  download_bytes(sim, sim->run_status, &status);
  if (status.fault.code || status.spilled) upload_bytes(sim, sim->run_status, &(orr_run_status){0});
  if (sim->division && sim->status == ORR_OK) agree_on_status(sim, &status);
  *fault = status.fault;
  if (status.clipped && !may_clip && !fault->code)
    *fault = (orr_fault){.code = ORR_FAULT_FORCE, .atom = status.clipped - 1, .step = sim->step + count - 1};
  return sim->status;
}

orr_status run_outside_time(orr_sim *sim, step_kind kind, orr_fault *unrepaired) {
  if (unrepaired) *unrepaired = (orr_fault){0};
  for (int attempt = 1;; attempt++) {
    orr_fault fault = {0};
    const orr_plan *plan = NULL;
    ORR_TRY(plan_steps(sim, &kind, 1, &plan));
    ORR_TRY(start_steps(&sim, 1, &plan, 1));
    ORR_TRY(await_steps(sim, 1, kind.action || kind.only_source, &fault));
    if (!fault.code) return ORR_OK;
    if (repair(sim, &fault, attempt) == ORR_OK) continue;
    if (!unrepaired) return sim->status;
    *unrepaired = fault;
    sim->error[0] = '\0';
    return sim->status = ORR_OK;
  }
}

orr_status host_perform(orr_context *context, int action, unsigned flags, orr_fault *fault) {
  return run_outside_time(context->sim, (step_kind){.flags = flags, .actor = context, .action = action}, fault);
}

static orr_status start_plugins(orr_sim *sim, bool dynamics) {
  for (int k = 0; k < sim->instance_count && sim->status == ORR_OK; k++) {
    orr_context *instance = sim->by_kind[k];
    if (instance->plugin->start) after_callback(instance, instance->plugin->start(instance->self, instance, dynamics));
  }
  sim->needs_refresh = true;
  sim->dynamics_started = dynamics;
  sim->lookahead = FIRST_LOOKAHEAD;
  return sim->status;
}

orr_status start_dynamics(orr_sim *sim) {
  if (!instance_of_kind(sim, ORR_INTEGRATOR)) host_reject(sim_context(sim), NULL, "dynamics needs an integrator");
  return sim->dynamics_started ? sim->status : start_plugins(sim, true);
}

orr_status sim_minimize(orr_sim *sim) {
  orr_context *instance = instance_of_kind(sim, ORR_MINIMIZER);
  if (!instance) return host_reject(sim_context(sim), NULL, "minimizing needs a minimizer");
  sim->dynamics_started = false;
  ORR_TRY(start_plugins(sim, false));
  const orr_minimizer *minimizer = instance->plugin->interface;
  return after_callback(instance, minimizer->minimize(instance->self, instance));
}

orr_status review_plugins(orr_sim *sim) {
  keep_open_space_large(sim);
  for (int k = 0; k < sim->instance_count && sim->status == ORR_OK; k++) {
    orr_context *instance = sim->by_kind[k];
    if (instance->plugin->review) after_callback(instance, instance->plugin->review(instance->self, instance));
  }
  if (sim->plans_are_stale) sim->needs_refresh = true; /* a plugin has made new arrays */
  return sim->status;
}

void sim_refresh(orr_sim *sim) {
  sim->knowledge = UNMEASURED;
  sim->needs_refresh = sim->wants_all_anew = true;
}
