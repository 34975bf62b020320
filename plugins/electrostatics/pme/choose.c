/* choose.c: finds the cheapest setting that meets the force error. A model proposes, the probe measures, and each
 * measurement corrects the model. Nothing depends on a timing or on the device. */
#include "pme.h"

#include <float.h>
#include <orrery/cell.h>

enum { MOST_POINTS = 1 << 28, MOST_EDGE_POINTS = 1 << 24, ENOUGH_TRIALS = 3 };

/* The reference's error is to be at most this share of the goal, even if the system is as hard as charges at random
 * places, which fare this much worse than water. */
static const double reference_share = 0.2, worst_hardness = 8;
/* An edge is lengthened by up to this factor to reach a size that transforms fast. */
static const double rounding_up = 1.15;

typedef struct {
  pme_probe probe;
  double edges[3];               /* in cutoffs */
  double goal;                   /* kJ/mol/nm */
  double hardness[PME_METHODS];  /* the error measured, in kJ/mol/nm, over the one expected */
  double failed_at[PME_METHODS]; /* the highest resolution that missed the goal */
  bool measured[PME_METHODS];
} search;

typedef struct {
  int method;
  pme_mesh mesh;
  double rounding; /* the error that the working precision adds */
  double cost;     /* INFINITY: no candidate */
} candidate;

void pme_edge_lengths(orr_context *context, double lengths[3]) {
  double box[3][3];
  orr->positions(context, NULL, box);
  for (int k = 0; k < 3; k++) lengths[k] = orr_cell_length(box, k);
}

/* The first multiple of `step` from `least` up that has no prime factor above 5. */
static int smooth_size(int least, int step) {
  for (int size = (least + step - 1) / step * step;; size += step) {
    int rest = size;
    for (int factor = 2; factor <= 5; factor++)
      while (rest % factor == 0) rest /= factor;
    if (rest == 1) return size;
  }
}

static pme_mesh mesh_from(const search *search, int method, double resolution) {
  pme_mesh mesh = {.resolution = INFINITY};
  for (int k = 0; k < 3; k++) {
    const double wanted = fmin(ceil(resolution * search->edges[k]), MOST_EDGE_POINTS);
    const int plain = smooth_size(orr_max_int((int)wanted, 2 * pme_method_support(method)), 2);
    const int fast = smooth_size(plain, 16);
    mesh.size[k] = fast <= rounding_up * plain ? fast : plain;
    mesh.resolution = fmin(mesh.resolution, mesh.size[k] / search->edges[k]);
  }
  return mesh;
}

static pme_mesh finer_mesh(const search *search, int method, double resolution) {
  return mesh_from(search, method, fmax(PME_LEAST_RESOLUTION, resolution * (1 + 1e-9)));
}

static double point_count(pme_mesh mesh) {
  return (double)mesh.size[0] * mesh.size[1] * mesh.size[2];
}

/* In mixed precision: the pair polynomial's terms cancel, which costs digits, and forces are added in fixed point. */
static double rounding_error(const pme_probe *probe, const pme_split *split) {
  if (orr->target(probe->context)->is_double) return 0;
  const pme_polynomials polynomials = pme_pair_polynomials(split, 1);
  double squares = 0;
  for (int k = 0; k < split->terms; k++) squares += polynomials.force[k] * polynomials.force[k];
  return hypot(0.001, probe->force_scale * FLT_EPSILON * hypot(6, 0.1 * sqrt(squares)));
}

/* The time of a step, in units of what one mesh point takes. CPUs and GPUs agree roughly on these proportions. */
static double step_cost(const search *search, const pme_setting *setting) {
  const double per_charge = pow(setting->window.support, 3) / 16 + 0.6 * setting->split.terms;
  return (double)pme_point_count(setting->size) + search->probe.site_count * per_charge;
}

/* The method's coarsest mesh that is expected to meet the goal. */
static candidate propose_mesh(const search *search, int method) {
  pme_mesh mesh = finer_mesh(search, method, search->failed_at[method]);
  for (; point_count(mesh) <= MOST_POINTS; mesh = finer_mesh(search, method, mesh.resolution)) {
    const double expected = search->hardness[method] * pme_expected_error(method, mesh.resolution);
    if (expected <= search->goal) {
      const pme_setting setting = pme_make_setting(method, mesh);
      const double rounding = rounding_error(&search->probe, &setting.split);
      if (hypot(expected, rounding) <= search->goal)
        return (candidate){method, mesh, rounding, step_cost(search, &setting)};
    }
    if (mesh.resolution >= PME_MOST_RESOLUTION) break;
  }
  return (candidate){.cost = INFINITY};
}

static candidate propose(const search *search) {
  candidate cheapest = {.cost = INFINITY};
  for (int method = 0; method < PME_METHODS; method++) {
    if (search->failed_at[method] >= PME_MOST_RESOLUTION) continue;
    const candidate next = propose_mesh(search, method);
    if (next.cost < cheapest.cost) cheapest = next;
  }
  return cheapest;
}

/* Until a method has been measured itself, it is taken to fare like the last that was. */
static double run_trial(search *search, const candidate *trial, const pme_setting *setting) {
  const double measured = pme_measure_error(&search->probe, setting), error = hypot(measured, trial->rounding);
  for (int method = 0; method < PME_METHODS; method++)
    if (method == trial->method || !search->measured[method])
      search->hardness[method] = measured / pme_expected_error(trial->method, trial->mesh.resolution);
  search->measured[trial->method] = true;
  if (error > search->goal) search->failed_at[trial->method] = trial->mesh.resolution;
  return error;
}

/* False if no setting meets the goal. */
static bool find_cheapest(search *search, pme_choice *best) {
  double best_cost = INFINITY;
  for (int trials = 0; trials < ENOUGH_TRIALS || isinf(best_cost); trials++) {
    const candidate trial = propose(search);
    if (trial.cost >= best_cost) break;
    const pme_setting setting = pme_make_setting(trial.method, trial.mesh);
    const double error = run_trial(search, &trial, &setting);
    if (error <= search->goal) *best = (pme_choice){trial.method, trial.mesh, error}, best_cost = trial.cost;
  }
  return !isinf(best_cost);
}

static double reference_error(const search *search, pme_mesh mesh) {
  return worst_hardness * search->probe.force_scale * pme_expected_error(PME_METHODS - 1, mesh.resolution);
}

static pme_mesh reference_mesh(const search *search) {
  const int method = PME_METHODS - 1;
  pme_mesh mesh = finer_mesh(search, method, 0);
  while (point_count(mesh) <= MOST_POINTS && mesh.resolution < PME_MOST_RESOLUTION &&
         reference_error(search, mesh) > reference_share * search->goal)
    mesh = finer_mesh(search, method, mesh.resolution);
  return mesh;
}

static orr_status choose(search *search, double force_error, pme_choice *choice) {
  orr_context *context = search->probe.context;
  const pme_mesh mesh = reference_mesh(search);
  if (point_count(mesh) > MOST_POINTS)
    return orr->reject(context, "",
                       "this box needs a mesh of at least %d x %d x %d points, and the limit is %d in all; use a "
                       "longer cutoff or a larger force_error",
                       mesh.size[0], mesh.size[1], mesh.size[2], MOST_POINTS);
  search->goal = sqrt(fmax(0, pow(search->goal, 2) - pow(reference_error(search, mesh), 2)));
  if (!isinf(propose(search).cost)) {
    const pme_setting reference = pme_make_setting(PME_METHODS - 1, mesh);
    pme_set_reference(&search->probe, &reference);
    if (find_cheapest(search, choice)) return ORR_OK;
  }
  if (orr->target(context)->is_double)
    return orr->reject(context, "force_error",
                       "no mesh brings this system's force error down to %g kJ/mol/nm; allow a larger one",
                       force_error);
  return orr->reject(context, "force_error",
                     "mixed precision cannot bring this system's force error down to %g kJ/mol/nm; allow a larger "
                     "one, or run with --precision double",
                     force_error);
}

orr_status pme_choose(orr_context *context, double cutoff, double force_error, pme_choice *choice) {
  search search = {.probe = pme_create_probe(context, cutoff)};
  search.goal = force_error / (1 + 2 / sqrt(search.probe.sample_count)); /* room for the luck of the sample */
  pme_edge_lengths(context, search.edges);
  for (int k = 0; k < 3; k++) search.edges[k] /= cutoff;
  for (int method = 0; method < PME_METHODS; method++) search.hardness[method] = search.probe.force_scale;
  const orr_status status = choose(&search, force_error, choice);
  pme_destroy_probe(&search.probe);
  return status;
}
