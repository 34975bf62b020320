/* dynamics.h: host-side help for integrators, thermostats, barostats and the like. */
#ifndef ORRERY_DYNAMICS_H
#define ORRERY_DYNAMICS_H

#include <math.h>
#include <orrery/host.h>
#include <string.h>

/* All but virtual sites. */
static inline int orr_count_massive(const orr_system *system) {
  int count = 0;
  for (int atom = 0; atom < system->atom_count; atom++) count += system->mass[atom] > 0;
  return count;
}

/* Three for each atom with mass, less the constraints. */
static inline int64_t orr_count_freedoms(const orr_system *system) {
  int64_t count = 3 * (int64_t)orr_count_massive(system);
  for (const orr_table *table = system->tables; table; table = table->next) {
    if (!strcmp(table->form, "constraint")) count -= table->count;
    if (!strcmp(table->form, "rigid-water")) count -= 3 * table->count;
  }
  return count;
}

/* Steps between the actions of a bath with time constant `tau`: the most that span at most 0.1 ps and tau / 10.
 * They divide 100, so that the plugins' costlier steps coincide. */
static inline int64_t orr_coupling_period(double timestep, double tau) {
  const double longest = 1.000001 * fmin(0.1, tau / 10);
  int64_t period = 100;
  while (period > 1 && (100 % period || (double)period * timestep > longest)) period--;
  return period;
}

/* Whether a plugin with a period is to act in this step, which an observation of the same step is not. */
static inline bool orr_acts(const orr_step *step) {
  return step->due && step->flags & ORR_ADVANCES;
}

#endif
