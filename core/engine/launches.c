/* launches.c: fuses a step's operations into launches, and orders those by the arrays that they touch. */
#include "engine.h"

#include <string.h>

typedef enum { UNUSED = 0, READ = 1, WRITTEN = 2, ADDED = 4 } usage;

static orr_shape shape_of(const orr_bound_op *op) {
  return op->op               ? op->op->shape
         : op->transfer.start ? ORR_TRANSFER_SHAPE
         : op->copy.from      ? ORR_COPY_SHAPE
                              : ORR_FFT_SHAPE;
}

static unsigned usage_of(const orr_bound_op *op, const orr_array *array) {
  if (op->transfer.start) return array == op->transfer.sent || array == op->transfer.received ? WRITTEN : UNUSED;
  if (op->copy.from) return array == op->copy.from ? READ : array == op->copy.to ? WRITTEN : UNUSED;
  if (!op->op) return array == op->fft.values || array == op->fft.spectrum ? WRITTEN : UNUSED;
  static const usage by_role[] = {[ORR_READS] = READ, [ORR_WRITES] = WRITTEN, [ORR_ADDS] = ADDED, [ORR_SHARES] = ADDED};
  unsigned found = array == op->call.live.array ? READ : UNUSED;
  for (int k = 0; op->op->fields[k].name; k++)
    if (op->arrays[k] == array) found |= by_role[op->op->fields[k].role];
  return found;
}

/* A CPU's threads add to copies of an array, which are merged whole. */
static bool keep_apart(const orr_sim *sim, const orr_bound_op *a, const orr_bound_op *b, unsigned usage) {
  return a->call.reach && b->call.reach && a->call.reach != b->call.reach &&
         (!(usage & ADDED) || sim->target.is_gpu || sim->target.threads == 1);
}

/* Within a pass, each group reads and writes only its own elements, so only additions can cross between groups. */
static bool conflict(const orr_sim *sim, const orr_bound_op *a, const orr_bound_op *b, bool in_one_pass) {
  if (usage_of(a, sim->run_status) || usage_of(b, sim->run_status) || (a->transfer.start && b->transfer.start))
    return true;
  for (const owned_array *array = sim->arrays; array; array = array->next) {
    const unsigned first = usage_of(a, &array->public), second = usage_of(b, &array->public), both = first | second;
    if (first && second && both != READ && both != ADDED && (!in_one_pass || both & ADDED) &&
        !keep_apart(sim, a, b, both))
      return true;
  }
  return false;
}

static bool conflicts_with(const orr_sim *sim, const orr_launch *launch, const orr_bound_op *op, bool in_one_pass) {
  for (int k = 0; k < launch->op_count; k++)
    if (conflict(sim, &launch->ops[k], op, in_one_pass)) return true;
  return false;
}

static bool are_alike(const orr_bound_op *a, const orr_bound_op *b) {
  return a->call.harmless == b->call.harmless && a->call.reach == b->call.reach;
}

static bool may_join(const orr_sim *sim, const orr_launch *launch, const orr_bound_op *op) {
  if (!sim->fused || launch->shape != shape_of(op)) return false;
  switch (launch->shape) {
  case ORR_ITEM_SHAPE: return are_alike(launch->ops, op) && !conflicts_with(sim, launch, op, false);
  case ORR_GROUP_SHAPE:
  case ORR_SCALAR_SHAPE: return !conflicts_with(sim, launch, op, true);
  default: return false;
  }
}

static bool add_to_one_array(const orr_sim *sim, const orr_bound_op *a, const orr_bound_op *b) {
  for (const owned_array *array = sim->arrays; array; array = array->next)
    if (usage_of(a, &array->public) & usage_of(b, &array->public) & ADDED) return true;
  return false;
}

/* Moves each item operation up to an earlier one that adds to the same array, if nothing between them is in the way.
 * So all plugins' listed terms share one launch. */
static void gather_items(const orr_sim *sim, draft *steps) {
  for (int k = 0; k < steps->count; k++) {
    const orr_bound_op op = steps->ops[k];
    for (int earlier = k - 1; earlier >= 0 && shape_of(&op) == ORR_ITEM_SHAPE; earlier--) {
      orr_bound_op *other = &steps->ops[earlier];
      if (shape_of(other) == ORR_GROUP_SHAPE || conflict(sim, other, &op, false)) break;
      if (shape_of(other) != ORR_ITEM_SHAPE || !are_alike(other, &op) || !add_to_one_array(sim, other, &op)) continue;
      memmove(other + 2, other + 1, (size_t)(k - earlier - 1) * sizeof op);
      other[1] = op;
      break;
    }
  }
}

static void append(recorded_plan *plan, const orr_bound_op *op) {
  plan->ops[plan->op_count++] = *op;
  plan->launches[plan->plan.launch_count - 1].op_count++;
}

static void append_own(orr_sim *sim, recorded_plan *plan, const char *name) {
  orr_bound_op op;
  if (bind_call(sim_context(sim), &(orr_call){.op = name}, plan->kind.flags, &op)) append(plan, &op);
}

/* Adds an operation to the last launch or to a new one. A pass that is cut hands its groups on through memory. */
static void place(orr_sim *sim, recorded_plan *plan, const orr_bound_op *op, bool pass_has_begun, bool pass_goes_on) {
  const int count = plan->plan.launch_count;
  const orr_launch *last = count ? &plan->launches[count - 1] : NULL;
  if (!last || !may_join(sim, last, op)) {
    if (count == ORR_MAX_LAUNCHES) {
      host_fail(sim_context(sim), "a step has more than %d launches", ORR_MAX_LAUNCHES);
      return;
    }
    if (last && last->shape == ORR_GROUP_SHAPE && pass_goes_on) append_own(sim, plan, "suspend");
    plan->launches[plan->plan.launch_count++] = (orr_launch){.shape = shape_of(op), .ops = plan->ops + plan->op_count};
    if (shape_of(op) == ORR_GROUP_SHAPE) append_own(sim, plan, "load_group");
    if (shape_of(op) == ORR_GROUP_SHAPE && pass_has_begun) append_own(sim, plan, "resume");
  }
  append(plan, op);
}

static bool needs_clearing(const orr_sim *sim, const draft *steps, const owned_array *array) {
  if (&array->public == sim->energy) return steps->kind.flags & ORR_ENERGY;
  if (&array->public == sim->virial) return steps->kind.flags & ORR_VIRIAL;
  if (array->sharing != HOLDS_NOTHING) return true;
  for (int k = 0; array->is_sums && k < steps->count; k++)
    if (usage_of(&steps->ops[k], &array->public) & ADDED) return true;
  return false;
}

static void place_clearing(orr_sim *sim, const draft *steps, recorded_plan *plan) {
  for (owned_array *array = sim->arrays; array; array = array->next) {
    if (!needs_clearing(sim, steps, array)) continue;
    const orr_call call = {.op = "clear_sums",
                           .with = ORR_WITH({"words", .array = &array->public}),
                           .count = (int)array->public.count,
                           .harmless = true};
    orr_bound_op op;
    if (bind_call(sim_context(sim), &call, steps->kind.flags, &op)) place(sim, plan, &op, false, false);
  }
}

/* A loop's calls are its plugin's kernels, and from here on they count the launches between those too. */
static void widen_loop(recorded_plan *plan, int last) {
  orr_call *call = &plan->ops[plan->launches[last].ops - plan->ops].call;
  int launches = 0;
  for (int found = 0; found < call->loop.calls; launches++)
    found += plan->launches[last - launches].shape == ORR_KERNEL_SHAPE;
  call->loop.calls = launches;
}

/* The last launch of the loop that holds this one, or -1. */
static int end_of_loop(const recorded_plan *plan, int index) {
  for (int last = index; last < plan->plan.launch_count; last++)
    if (last - plan->launches[last].ops->call.loop.calls < index) return last;
  return -1;
}

static bool must_follow(const orr_sim *sim, const recorded_plan *plan, int later, int earlier) {
  const orr_launch *launch = &plan->launches[later];
  const int loop_calls = plan->launches[earlier].ops->call.loop.calls;
  if (end_of_loop(plan, earlier) >= later) return true;
  for (int other = earlier - (loop_calls ? loop_calls - 1 : 0); other <= earlier; other++)
    for (int k = 0; k < launch->op_count; k++)
      if (conflicts_with(sim, &plan->launches[other], &launch->ops[k], false)) return true;
  return false;
}

static void order_launches(const orr_sim *sim, recorded_plan *plan) {
  for (int later = 0; later < plan->plan.launch_count; later++) {
    orr_launch *launch = &plan->launches[later];
    for (int earlier = later - 1; earlier >= 0; earlier--)
      if (!(launch->ancestors >> earlier & 1) && must_follow(sim, plan, later, earlier)) {
        launch->after |= orr_launch_bit(earlier);
        launch->ancestors |= plan->launches[earlier].ancestors | orr_launch_bit(earlier);
      }
  }
}

void form_launches(orr_sim *sim, draft *steps, recorded_plan *plan) {
  if (sim->fused) gather_items(sim, steps);
  size_t room = 4 * (size_t)steps->count; /* a group operation alone gains three of the core's */
  for (const owned_array *array = sim->arrays; array; array = array->next) room += array->is_sums;
  plan->ops = host_allocate(sim_context(sim), room, sizeof *plan->ops);
  plan->plan.launches = plan->launches;

  int first_in_pass = steps->count, last_in_pass = -1;
  for (int k = 0; k < steps->count; k++)
    if (shape_of(&steps->ops[k]) == ORR_GROUP_SHAPE) first_in_pass = SMALLER(first_in_pass, k), last_in_pass = k;
  place_clearing(sim, steps, plan);
  for (int k = 0; k < steps->count && sim->status == ORR_OK; k++)
    place(sim, plan, &steps->ops[k], k > first_in_pass, k <= last_in_pass);
  for (int k = 0; k < plan->plan.launch_count; k++) widen_loop(plan, k);
  order_launches(sim, plan);
}
