/* timestep.c: estimates the period of every bond and angle, and refuses a time step too long for one of them. */
#include "topology.h"

#include <math.h>
#include <orrery/cell.h>
#include <stdio.h>
#include <string.h>

/* The fewest steps in a period; leapfrog diverges below pi. Hydrogen gets more, as its terms couple into modes that are
 * faster than any one of them. The heavy limit just admits triple bonds at 4 fs. */
static const double STEPS_IF_LIGHT = 7, STEPS_IF_HEAVY = 4.1;
static const double LIGHT_MASS = 2; /* u */

typedef struct {
  const orr_system *system;
  bond_graph graph;
  double *length; /* at rest, by chemical bond; 0 if nothing gives one */
} geometry;

typedef struct {
  const int32_t *atoms;
  int arity;
  bool light;                  /* its main mover is */
  double period, longest_step; /* ps */
} vibration;

static void record_lengths(const geometry *shape, const term *of) {
  for (int64_t row = 0; of->form->geometry == ORR_ON_BONDS && of->form->rest && row < of->table->count; row++) {
    const int64_t bond = graph_find(&shape->graph, of->table->atoms[2 * row], of->table->atoms[2 * row + 1]);
    if (bond >= 0 && shape->length[bond] == 0) shape->length[bond] = of->form->rest(term_row(of, row));
  }
}

/* Where the energy is least: the lowest of some samples, then bisection of the slope between its neighbors. */
static double find_minimum(const term *of, const double *derived) {
  enum { SAMPLES = 64, HALVINGS = 20 };
  int best = 0;
  double lowest = INFINITY;
  for (int k = 0; k < SAMPLES; k++) {
    const double energy = term_at(of, derived, sample_point(of, k, SAMPLES)).energy;
    if (energy < lowest) lowest = energy, best = k;
  }
  double low = sample_point(of, best - (best > 0), SAMPLES),
         high = sample_point(of, best + (best + 1 < SAMPLES), SAMPLES);
  for (int k = 0; k < HALVINGS; k++) {
    const double middle = (low + high) / 2;
    *(term_at(of, derived, middle).slope < 0 ? &low : &high) = middle;
  }
  return high;
}

typedef struct {
  double rest, curvature;
} well;

static well well_of(const term *of, int64_t row) {
  double derived[MAX_COLUMNS];
  derive_row(of, term_row(of, row), derived);
  const double rest = of->form->rest ? of->form->rest(term_row(of, row)) : find_minimum(of, derived);
  const double nudge = of->form->rest ? 1e-5 : 1e-3; /* wide enough to average over a table's noise */
  return (well){rest,
                (term_at(of, derived, rest + nudge).slope - term_at(of, derived, rest - nudge).slope) / (2 * nudge)};
}

/* Rest lengths come first, since the coordinates may not have been minimized yet. */
static double arm_length(const geometry *shape, int first, int second) {
  const int64_t bond = graph_find(&shape->graph, first, second);
  if (bond >= 0 && shape->length[bond] > 0) return shape->length[bond];
  const double *to = shape->system->position[first], *from = shape->system->position[second];
  double arm[3] = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
  if (shape->system->periodic) orr_cell_separation(shape->system->box, to, from, arm);
  return sqrt(arm[0] * arm[0] + arm[1] * arm[1] + arm[2] * arm[2]);
}

/* The row as an oscillator on its own: omega^2 is the curvature times the sum over atoms of |gradient|^2 / mass. */
static vibration vibration_of(const geometry *shape, const term *of, int64_t row, well bottom) {
  vibration mode = {.arity = of->form->geometry == ORR_ON_ANGLES ? 3 : 2};
  mode.atoms = of->table->atoms + row * mode.arity;
  double gradient2[3] = {1, 1, 0};
  if (mode.arity == 3) {
    const double a = arm_length(shape, mode.atoms[0], mode.atoms[1]),
                 b = arm_length(shape, mode.atoms[2], mode.atoms[1]);
    gradient2[0] = 1 / (a * a), gradient2[2] = 1 / (b * b);
    gradient2[1] = gradient2[0] + gradient2[2] - 2 * cos(bottom.rest) / (a * b);
  }
  double mobility = 0, largest_share = 0;
  for (int k = 0; k < mode.arity; k++) {
    const double mass = shape->system->mass[mode.atoms[k]], share = gradient2[k] / mass;
    if (mass == 0) return (vibration){.longest_step = INFINITY}; /* a site moves with its parents */
    if (share > largest_share) largest_share = share, mode.light = mass < LIGHT_MASS;
    mobility += share;
  }
  mode.period = bottom.curvature * mobility > 0 ? 2 * ORR_PI / sqrt(bottom.curvature * mobility) : INFINITY;
  mode.longest_step = mode.period / (mode.light ? STEPS_IF_LIGHT : STEPS_IF_HEAVY);
  return mode;
}

/* What else would allow a longer step, as the end of a sentence. */
static const char *other_remedy(const forcefield *self, const geometry *shape, const vibration *mode) {
  bool has_hydrogen = false;
  for (int k = 0; k < mode->arity; k++) has_hydrogen |= shape->system->element[mode->atoms[k]] == HYDROGEN;
  if (!has_hydrogen) return "";
  if (!self->rigid_water && graph_water(&shape->graph, mode->atoms[0]) >= 0)
    return ", or set rigid_water: true under forcefield";
  if (self->constraints == CONSTRAIN_NONE)
    return mode->light ? ", or set constraints: h-bonds under forcefield (for 2 fs), and also hydrogen_mass: 3.024 u "
                         "under system (for 4 fs)"
                       : ", or set constraints: h-bonds under forcefield";
  return mode->light ? ", or set hydrogen_mass: 3.024 u under system (for 4 fs)" : "";
}

static orr_status refuse(orr_context *context, double timestep, const vibration *mode, const char *remedy) {
  char names[3][96] = {""};
  for (int k = 0; k < mode->arity; k++)
    snprintf(names[k], sizeof names[k], "%s%s",
             k == 0                ? ""
             : k + 1 < mode->arity ? ", "
                                   : " and ",
             orr->describe_atom(context, mode->atoms[k]));
  return orr->reject(context, "integrator.timestep",
                     "a time step of %g fs is too long: the %s of %s%s%s vibrates with a period of %.1f fs. Use a step "
                     "of at most %g fs%s",
                     1000 * timestep, mode->arity == 2 ? "bond" : "angle", names[0], names[1], names[2],
                     1000 * mode->period, floor(1e5 * mode->longest_step) / 100, remedy);
}

/* The topology's terms with no rest value are not springs. */
static bool is_spring(const term *of) {
  return (of->form->geometry == ORR_ON_BONDS || of->form->geometry == ORR_ON_ANGLES) && (of->form->rest || of->node);
}

static void find_fastest(const geometry *shape, const term *of, vibration *worst) {
  well bottom = {0};
  for (int64_t row = 0; row < of->table->count; row++) {
    if (!row || memcmp(term_row(of, row), term_row(of, row - 1), of->table->columns * sizeof(double)) != 0)
      bottom = well_of(of, row);
    const vibration mode = vibration_of(shape, of, row, bottom);
    if (mode.longest_step < worst->longest_step) *worst = mode;
  }
}

orr_status check_timestep(const forcefield *self, orr_context *context, double timestep) {
  geometry shape = {.system = orr->system(context), .graph = graph_create(context)};
  shape.length = held_lengths(&shape.graph, context);
  EACH_TERM(listed, self->listed) record_lengths(&shape, listed);
  vibration worst = {.longest_step = timestep};
  EACH_TERM(listed, self->listed) {
    if (is_spring(listed)) find_fastest(&shape, listed, &worst);
  }
  const orr_status status =
      worst.atoms ? refuse(context, timestep, &worst, other_remedy(self, &shape, &worst)) : ORR_OK;
  graph_destroy(&shape.graph, context);
  orr->release(context, shape.length);
  return status;
}
