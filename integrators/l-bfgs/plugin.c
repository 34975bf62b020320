/* plugin.c: minimizes the energy by L-BFGS with backtracking, within the constraints. */
#include "history.h"

#include <inttypes.h>
#include <math.h>
#include <orrery/dynamics.h>
#include <orrery/plugin.h>

enum { EVALUATE = 1, MOVE, NUDGE };
enum { MAX_NUDGES = 10, MAX_BACKTRACKS = 6 };

typedef struct {
  double tolerance;
  int64_t max_steps;
  orr_array *orders, *products;
  int nudges;
} minimizer;

static const orr_parameter parameters[] = {
    {"tolerance", ORR_NUMBER, offsetof(minimizer, tolerance), .unit = "kJ/mol/nm", .fallback = "25 kJ/mol/nm",
     .at_least = "0 kJ/mol/nm", .help = "Stop at this RMS force on an atom, less the forces along constraints"},
    {"max_steps", ORR_INTEGER, offsetof(minimizer, max_steps), .fallback = "2000", .at_least = "1",
     .help = "Stop after this many evaluations of the forces"},
    {0}};

typedef struct {
  double energy; /* INFINITY where a force is no number */
  double force;  /* RMS */
  double products[PRODUCTS];
} point;

typedef struct {
  minimizer *settings;
  orr_context *context;
  int atom_count; /* of those that can move */
  int64_t evaluations;
  double orders[ORDERS];
  history past;
  point best, trial;
  orr_fault fault; /* of the last evaluation */
} search;

static void plan(void *self, orr_context *context, orr_slot slot, const orr_step *step) {
  if (slot != ORR_SLOT_INTEGRATE) return;
  if (step->action == NUDGE) {
    const int attempt = ((const minimizer *)self)->nudges;
    orr->emit(context, &(orr_call){.op = "nudge", .with = ORR_WITH({"attempt", .number = attempt})});
    return;
  }
  const bool moves = step->action == MOVE;
  orr->emit(context, &(orr_call){.op = moves ? "propose_step" : "take_gradient"});
  orr->open_slot(context, moves ? ORR_SLOT_CONSTRAIN_MOVE : ORR_SLOT_CONSTRAIN_VELOCITY);
  orr->emit(context, &(orr_call){.op = moves ? "record_step" : "take_products"});
}

static orr_status evaluate(search *run) {
  point *trial = &run->trial;
  run->evaluations++;
  ORR_TRY(orr->perform(run->context, EVALUATE, ORR_FORCES | ORR_ENERGY, &run->fault));
  /* Any other fault is an error, which its owner explains if nobody is there to receive it. */
  if (run->fault.code && run->fault.code != ORR_FAULT_FORCE)
    ORR_TRY(orr->perform(run->context, EVALUATE, ORR_FORCES | ORR_ENERGY, NULL));
  trial->energy = run->fault.code == ORR_FAULT_FORCE ? INFINITY : orr->potential(run->context);
  orr->read(run->context, run->settings->products, trial->products);
  for (int k = 0; k < CLASHES; k++) trial->products[k] /= run->orders[PRODUCT_SCALE];
  trial->force = sqrt(trial->products[FORCE_SQUARED] / run->atom_count);
  return ORR_OK;
}

static orr_status move_and_evaluate(search *run) {
  orr->write(run->context, run->settings->orders, run->orders);
  ORR_TRY(orr->perform(run->context, MOVE, ORR_MOVES, NULL));
  return evaluate(run);
}

/* Makes the present positions the best point, with no history. */
static orr_status begin(search *run) {
  run->orders[PRODUCT_SCALE] = 1;
  orr->write(run->context, run->settings->orders, run->orders);
  ORR_TRY(evaluate(run));
  for (int attempt = 1; isinf(run->trial.energy); attempt++) {
    if (attempt > MAX_NUDGES)
      return orr->fail(run->context, "minimizing: the force on %s is not a number, even with all atoms moved a little",
                       orr->describe_atom(run->context, run->fault.atom));
    run->settings->nudges++;
    orr->replan(run->context);
    ORR_TRY(orr->perform(run->context, NUDGE, ORR_MOVES, NULL));
    ORR_TRY(evaluate(run));
  }
  run->best = run->trial;
  history_forget(&run->past);
  return ORR_OK;
}

/* Slopes of the energy along the trial's step, at its two ends. */
static double final_slope(const search *run) {
  return run->trial.products[STEP + run->past.next];
}

static double first_slope(const search *run) {
  return final_slope(run) - run->trial.products[STEP_DOT_CHANGE];
}

/* Rounding and pairs that cross the cutoff blur the energy. Within that blur the slopes decide. */
static bool has_descended(const search *run) {
  const double rise = run->trial.energy - run->best.energy, blur = 1e-5 * (fabs(run->best.energy) + run->atom_count);
  return rise < -blur || (rise <= blur && first_slope(run) + final_slope(run) < 0);
}

/* The share of a failed step at which a parabola has its minimum. */
static double better_share(const search *run) {
  const double slope = first_slope(run), bend = run->trial.energy - run->best.energy - slope;
  return slope < 0 && bend > 0 ? fmax(0.1, fmin(-slope / (2 * bend), 0.5)) : 0.1;
}

static void order_retreat(search *run, double share) {
  for (int k = 0; k < BASIS; k++) run->orders[k] = 0;
  run->orders[STEP + run->past.next] = share - 1;
  run->orders[STARTS_TRIAL] = 0;
}

/* Tries one step, and shortens it until the energy falls. If it never does, the atoms go back. */
static orr_status take_step(search *run, bool *descended) {
  history_direction(&run->past, run->orders);
  run->orders[TRIAL_PAIR] = run->past.next;
  run->orders[STARTS_TRIAL] = 1;
  run->orders[PRODUCT_SCALE] = exp2(rint(log2(1e10 / fmax(run->best.products[FORCE_SQUARED], 1e-20))));
  ORR_TRY(move_and_evaluate(run));
  for (int k = 0; k < MAX_BACKTRACKS && !has_descended(run); k++) {
    order_retreat(run, better_share(run));
    ORR_TRY(move_and_evaluate(run));
  }
  *descended = has_descended(run);
  if (!*descended) {
    order_retreat(run, 0);
    orr->write(run->context, run->settings->orders, run->orders);
    ORR_TRY(orr->perform(run->context, MOVE, ORR_MOVES, NULL));
    return begin(run);
  }
  history_add(&run->past, run->trial.products);
  /* Forces that were cut down say nothing about curvature. */
  if (run->best.products[CLASHES] > 0 || run->trial.products[CLASHES] > 0) history_forget(&run->past);
  run->best = run->trial;
  return ORR_OK;
}

/* Why the search ends here, as the end of a sentence; or NULL. */
static const char *reason_to_stop(const search *run, int failures) {
  if (run->best.force <= run->settings->tolerance && run->best.products[CLASHES] == 0) return "";
  if (failures == 2) return "; above the tolerance, but no step goes downhill";
  return run->evaluations >= run->settings->max_steps ? "; above the tolerance, but max_steps is reached" : NULL;
}

static orr_status minimize(void *self, orr_context *context) {
  minimizer *settings = self;
  search run = {.settings = settings, .context = context, .atom_count = orr_count_mobile(orr->system(context))};
  settings->orders = orr->array(context, "orders", ORR_REAL, ORDERS);
  settings->products = orr->sums(context, "products", PRODUCTS);
  orr->atom_array(context, "vectors", (orr_atom_layout){ORR_REAL, 3, ORR_TRAVELS, VECTORS});

  ORR_TRY(begin(&run));
  const double first_energy = run.best.energy;
  const char *reason;
  for (int failures = 0; !(reason = reason_to_stop(&run, failures));) {
    bool descended;
    ORR_TRY(take_step(&run, &descended));
    failures = descended ? 0 : failures + 1;
  }
  orr->note(context, "minimized: %.7g to %.7g kJ/mol in %" PRId64 " evaluations, RMS force %.3g kJ/mol/nm%s%s",
            first_energy, run.best.energy, run.evaluations, run.best.force, reason,
            run.best.products[CLASHES] > 0 ? "; clashes remain" : "");
  orr->array(context, "vectors", ORR_REAL, 0);
  return ORR_OK;
}

ORR_PLUGIN(.kind = ORR_MINIMIZER, .name = "l-bfgs",
           .summary = "Minimizes the energy within the constraints, and survives clashes", .parameters = parameters,
           .size = sizeof(minimizer), .interface = &(const orr_minimizer){minimize}, .plan = plan, .divides = true,
           .citation = "Liu and Nocedal, Math. Program. 45, 503 (1989). doi:10.1007/BF01589116");
