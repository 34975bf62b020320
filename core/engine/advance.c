/* advance.c: dynamics of a batch of simulations. One that a fault has held up catches up with the others. */
#include "domains/domains.h"

/* Those of a batch that run in one call of the device. */
typedef struct {
  orr_sim **sims;
  int count;
  const orr_plan **plans; /* with room for the steps of each */
} turn;

static turn make_turn(sim_batch batch, int steps) {
  orr_context *core = sim_context(batch.sims[0]);
  return (turn){(orr_sim **)host_allocate(core, (size_t)batch.count, sizeof(orr_sim *)), 0,
                (const orr_plan **)host_allocate(core, (size_t)batch.count * (size_t)steps, sizeof(orr_plan *))};
}

static void free_turn(sim_batch batch, turn now) {
  host_release(sim_context(batch.sims[0]), (void *)now.sims);
  host_release(sim_context(batch.sims[0]), (void *)now.plans);
}

/* Launches can be shared only if lists are made at the same steps. */
static void share_list_period(sim_batch batch) {
  int64_t shortest = INT64_MAX;
  for (int pass = 0; pass < 2; pass++)
    for (int k = 0; k < batch.count; k++) {
      orr_context *neighbors = instance_of_kind(batch.sims[k], ORR_NEIGHBORS);
      if (!neighbors || !neighbors->period || !batch.sims[k]->target.is_gpu) continue;
      shortest = SMALLER(shortest, neighbors->period);
      batch.sims[k]->needs_refresh |= shortest < neighbors->period; /* its list might not last to the next multiple */
      neighbors->period = shortest;
    }
}

/* So that a swap between two replicas does not set their steps apart. */
static void share_refresh(sim_batch batch) {
  bool any = false, any_anew = false;
  for (int pass = 0; pass < 2 && batch.sims[0]->target.is_gpu; pass++)
    for (int k = 0; k < batch.count; k++) {
      any = batch.sims[k]->needs_refresh |= any;
      any_anew = batch.sims[k]->wants_all_anew |= any_anew;
    }
}

orr_status batch_form(sim_batch batch) {
  for (int k = 0; k < batch.count; k++) {
    orr_sim *sim = batch.sims[k];
    sim->plans_are_stale |= sim->target.replicas != batch.count;
    sim->target.replicas = batch.count;
    if (instance_of_kind(sim, ORR_INTEGRATOR)) ORR_TRY(start_dynamics(sim));
  }
  share_list_period(batch);
  share_refresh(batch);
  return ORR_OK;
}

void save_batch(const orr_sim *sim, checkpoint *to) {
  const orr_context *neighbors = instance_of_kind(sim, ORR_NEIGHBORS);
  if (sim->target.replicas == 1 || !sim->target.is_gpu) return;
  checkpoint_add_integer(to, "replicas", sim->target.replicas);
  checkpoint_add_integer(to, "list period", neighbors ? neighbors->period : 0);
}

void resume_in_batch(orr_sim *sim) {
  orr_context *neighbors = instance_of_kind(sim, ORR_NEIGHBORS);
  const int64_t replicas = checkpoint_integer(sim->resumed_from, "replicas", 1);
  const int64_t period = checkpoint_integer(sim->resumed_from, "list period", 0);
  if (replicas > 1 && replicas <= INT32_MAX) sim->target.replicas = (int)replicas;
  if (neighbors && period > 0) neighbors->period = period;
}

/* Takes those that are furthest behind, and returns how many steps they may run. */
static int choose_turn(sim_batch batch, int64_t end, turn *now) {
  int64_t step = end;
  for (int k = 0; k < batch.count; k++) step = SMALLER(step, batch.sims[k]->step);
  int64_t count = SMALLER(end - step, ORR_EPOCH - step % ORR_EPOCH);
  now->count = 0;
  for (int k = 0; k < batch.count; k++) {
    orr_sim *sim = batch.sims[k];
    if (sim->step == step) now->sims[now->count++] = sim;
    const int64_t room = SMALLER(sim->lookahead - step % FIRST_LOOKAHEAD, steps_to_interlude(sim));
    count = SMALLER(count, sim->step == step ? room : sim->step - step);
  }
  return (int)count;
}

static orr_status end_steps(orr_sim *sim, int count) {
  orr_fault fault = {0};
  ORR_TRY(await_steps(sim, count, false, &fault));
  const int64_t reached = fault.code ? fault.step : sim->step + count;
  sim->attempt = reached > sim->step ? 0 : sim->attempt + 1;
  sim->step = reached;
  sim->lookahead = fault.code ? FIRST_LOOKAHEAD : SMALLER(2 * sim->lookahead, ORR_EPOCH);
  if (fault.code) return repair(sim, &fault, sim->attempt + 1);
  if (sim->division && sim->step % ORR_CHECKPOINT_STEPS == 0) balance_domains(sim);
  if (sim->step % ORR_EPOCH != 0 || sim->step == sim->reviewed_step) return ORR_OK;
  sim->reviewed_step = sim->step;
  return review_plugins(sim);
}

/* An interlude may make arrays, and so park others: those all come before any plan is taken. */
static orr_status run_turn(turn now, int count) {
  step_kind kinds[ORR_EPOCH];
  for (int member = 0; member < now.count; member++) ORR_TRY(run_interlude(now.sims[member]));
  /* Only now, since an interlude may shorten the lists' period. */
  if (now.sims[0]->division) count = (int)SMALLER(count, steps_to_partition(now.sims[0]));
  now.count = batch_fit((sim_batch){now.sims, now.count});
  for (int member = 0; member < now.count; member++) {
    orr_sim *sim = now.sims[member];
    dynamics_steps(sim, kinds, count);
    follow_interlude(sim, kinds);
    ORR_TRY(plan_steps(sim, kinds, count, now.plans + (ptrdiff_t)member * count));
  }
  ORR_TRY(start_steps(now.sims, now.count, now.plans, count));
  orr_status status = ORR_OK;
  for (int member = 0; member < now.count; member++)
    if (end_steps(now.sims[member], count) != ORR_OK) status = now.sims[member]->status;
  return status;
}

orr_status batch_advance(sim_batch batch, int64_t steps) {
  for (int k = 0; k < batch.count; k++) ORR_TRY(start_dynamics(batch.sims[k]));
  int64_t shared_at = batch.sims[0]->step;
  const int64_t end = shared_at + steps;
  turn now = make_turn(batch, (int)SMALLER(steps, ORR_EPOCH));
  orr_status status = ORR_OK;
  for (int count = 1; count > 0 && status == ORR_OK;) {
    count = choose_turn(batch, end, &now);
    const int64_t step = now.sims[0]->step;
    if (step % ORR_EPOCH == 0 && step > shared_at) share_list_period(batch), shared_at = step;
    if (count > 0) status = run_turn(now, count);
  }
  free_turn(batch, now);
  return status;
}

/* One that meets a fault stays unmeasured, and tries again when it is observed. */
static orr_status measure_turn(turn now) {
  now.count = batch_fit((sim_batch){now.sims, now.count});
  share_refresh((sim_batch){now.sims, now.count});
  for (int k = 0; k < now.count; k++) {
    const step_kind kind = dry_step(now.sims[k], ORR_KINETIC);
    ORR_TRY(plan_steps(now.sims[k], &kind, 1, now.plans + k));
  }
  ORR_TRY(start_steps(now.sims, now.count, now.plans, 1));
  for (int k = 0; k < now.count; k++) {
    orr_fault fault = {0};
    ORR_TRY(await_steps(now.sims[k], 1, false, &fault));
    if (fault.code)
      ORR_TRY(repair(now.sims[k], &fault, 1));
    else
      now.sims[k]->knowledge = MEASURED;
  }
  return ORR_OK;
}

orr_status batch_measure(sim_batch batch) {
  turn now = make_turn(batch, 1);
  for (int k = 0; k < batch.count; k++)
    if (batch.sims[k]->dynamics_started && batch.sims[k]->knowledge == UNMEASURED)
      now.sims[now.count++] = batch.sims[k];
  const orr_status status = now.count > 1 ? measure_turn(now) : ORR_OK;
  free_turn(batch, now);
  return status;
}
