/* dispersion.c: what the cutoff and the modifier leave out of a pair term, in a fluid of uniform density. */
#include "topology.h"

typedef struct {
  const term *pair;
  double derived[MAX_COLUMNS];
} tail_row;

/* r^2 U dr beyond the cutoff, over x = cutoff / r. There r^-n becomes x^(n - 4), so the quadrature is exact for n from
 * 4 to 13; the panels serve other forms. */
static double tail_density(const void *user, double x) {
  const tail_row *row = user;
  const double r = row->pair->range.cutoff / x;
  return term_at(row->pair, row->derived, r).energy * r * r * r / x;
}

/* Whether the density stays bounded far out, as it does from r^-4 on. */
static bool converges(const tail_row *row) {
  return fabs(tail_density(row, 1e-4)) <= 1.5 * fabs(tail_density(row, 1e-3));
}

orr_status integrate_tail(const forcefield *self, term *pair, orr_context *context) {
  const int64_t count = self->classes.count;
  double *population = orr->allocate(context, (size_t)count, sizeof *population);
  for (int atom = 0; atom < orr->system(context)->atom_count; atom++) population[self->classes.of_atom[atom]]++;
  double beyond = 0, within = 0;
  tail_row row = {.pair = pair};
  for (int64_t first = 0; first < count; first++)
    for (int64_t second = 0; second <= first; second++) {
      if (row_is_off(pair, first * count + second)) continue;
      const double weight = (first == second ? 2 : 4) * ORR_PI * population[first] * population[second];
      derive_row(pair, term_row(pair, first * count + second), row.derived);
      within += weight * energy_lost_inside(pair, row.derived);
      if (!pair->range.has_tail) continue;
      if (!converges(&row))
        return refuse_term(pair, context, "dispersion_correction",
                           "the term %s falls off more slowly than r^-4, so it can have no tail; give it "
                           "dispersion_correction: false",
                           pair->plugin->name);
      beyond += weight * integrate(tail_density, &row, 0, 1, pair->node ? 16 : 4);
    }
  orr->release(context, population);
  if (!pair->range.has_tail) {
    orr_publish(context, "cutoff_step", orr->number(context, "cutoff_step", 0) + within);
    return ORR_OK;
  }
  pair->tail_energy = pair->range.modifier == MODIFIER_NONE ? beyond : beyond + within;
  /* The integral of -r^3 U' / 3, by parts. A shift changes no force, so it is the same with and without one. */
  pair->tail_virial = beyond + within;
  return ORR_OK;
}
