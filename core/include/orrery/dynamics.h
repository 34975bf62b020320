/* dynamics.h: host-side help for integrators, thermostats, barostats and the like. */
#ifndef ORRERY_DYNAMICS_H
#define ORRERY_DYNAMICS_H

#include <math.h>
#include <orrery/host.h>
#include <string.h>

/* The row of an integrator's parameter table for the field `timestep` of its struct. */
#define ORR_TIMESTEP_KEY(type)                                                                                      \
  {                                                                                                                 \
    "timestep", ORR_NUMBER, offsetof(type, timestep),                                                               \
        .unit = "ps", .above = "0 fs",                                                                              \
        .help = "Time step: 2 fs with constrained bonds to hydrogen, 4 fs if hydrogen masses are repartitioned too" \
  }

/* All but virtual sites. */
static inline int orr_count_massive(const orr_system *system) {
  int count = 0;
  for (int atom = 0; atom < system->atom_count; atom++) count += system->mass[atom] > 0;
  return count;
}

/* Neither a virtual site nor frozen. */
static inline bool orr_is_mobile(const orr_system *system, int atom) {
  return system->mass[atom] > 0 && !(system->frozen && system->frozen[atom]);
}

static inline int orr_count_mobile(const orr_system *system) {
  int count = 0;
  for (int atom = 0; atom < system->atom_count; atom++) count += orr_is_mobile(system, atom);
  return count;
}

/* Three for each mobile atom, less the constraints. */
static inline int64_t orr_count_freedoms(const orr_system *system) {
  int64_t count = 3 * (int64_t)orr_count_mobile(system);
  for (const orr_table *table = system->tables; table; table = table->next)
    if (orr_holds_constraints(table)) count -= (table->arity == 3 ? 3 : 1) * table->count;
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

/* Only inside `report`: adds to the column "conserved", which starts from the total energy. A bath adds any energy of
 * its own, such as P V, less the work that it has done on the atoms. */
static inline void orr_add_to_conserved(orr_context *context, double energy) {
  double *const *sum = orr->extension(context, "conserved/1");
  if (sum) **sum += energy;
}

/* In `setup`: makes the plugin's array "work", one double that checkpoints keep. A scalar operation of a real step adds
 * to it the energy (kJ/mol) that the plugin gives the atoms. */
static inline void orr_keep_work(orr_context *context) {
  orr->keep_array(context, orr->array(context, "work", ORR_FLOAT64, 1));
}

/* In `report`: takes that work off the column "conserved". */
static inline void orr_report_work(orr_context *context) {
  double work = 0;
  orr->read(context, orr->find_array(context, "work"), &work);
  orr_add_to_conserved(context, -work);
}

#endif
