/* dispersion.c: what the cutoff leaves out of the pair term, in a fluid of uniform density. */
#include "topology.h"

#include <math.h>

/* The integral of r^2 U from the cutoff to infinity, taken over x = cutoff / r. There r^-n becomes x^(n - 4), so
 * five-point Gauss-Legendre is exact for n from 4 to 13; the panels serve other forms. */
static double tail_integral(const term *pair, int64_t row, double cutoff) {
  enum { PANELS = 4, POINTS = 5 };
  const double inner = sqrt(5 - 2 * sqrt(10.0 / 7)) / 3, inner_weight = (322 + 13 * sqrt(70)) / 900;
  const double outer = sqrt(5 + 2 * sqrt(10.0 / 7)) / 3, outer_weight = (322 - 13 * sqrt(70)) / 900;
  const double node[POINTS] = {-outer, -inner, 0, inner, outer};
  const double weight[POINTS] = {outer_weight, inner_weight, 128.0 / 225, inner_weight, outer_weight};
  double sum = 0;
  for (int panel = 0; panel < PANELS; panel++)
    for (int k = 0; k < POINTS; k++) {
      const double x = (panel + (1 + node[k]) / 2) / PANELS, r = cutoff / x;
      sum += weight[k] * term_at(pair, row, r).energy * r * r * r / x;
    }
  return sum / (2 * PANELS);
}

void integrate_tail(forcefield *self, orr_context *context) {
  const orr_system *system = orr->system(context);
  const int64_t types = system->type_count;
  double *population = orr->allocate(context, (size_t)types, sizeof *population);
  for (int atom = 0; atom < system->atom_count; atom++) population[system->type[atom]]++;
  double beyond = 0, within = 0; /* `within` is what a shift takes from the pairs inside the cutoff */
  for (int64_t row = 0; row < types * types; row++) {
    const double weight = 2 * ORR_PI * population[row / types] * population[row % types];
    beyond += weight * tail_integral(&self->pair, row, self->cutoff);
    within += weight * term_at(&self->pair, row, self->cutoff).energy * pow(self->cutoff, 3) / 3;
  }
  orr->release(context, population);
  self->tail_energy = shifts_energy(self) ? beyond + within : beyond;
  /* The integral of -r^3 U' / 3, by parts. A shift changes no force, so it is the same with and without one. */
  self->tail_virial = beyond + within;
}
