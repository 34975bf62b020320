/* kernels.h: the Langevin middle scheme: kick, half a drift, friction and noise, half a drift.
 * The solver projects only what the bath adds. One projection is then enough, and no noise is left along a constraint
 * to be counted as heat. */
#include <orrery/kernel.h>
#include <orrery/kernel/domains.h>
#include <orrery/kernel/ramp.h>
#include <orrery/kernel/random.h>
#include <orrery/kernel/thermo.h>

typedef struct {
  orr_real loss;  /* the share of velocity lost in a step */
  orr_real noise; /* the variance added at unit mass, kJ/mol */
} stirring_rates;

typedef struct {
  orr_ramp temperature, friction;
} bath_schedules;

#define SET_FIELDS(X)                 \
  X(WRITES, stirring_rates, stirring) \
  X(VALUE, double, timestep)          \
  X(READS, bath_schedules, bath_ramps) X(VALUE, int64_t, first_step)
ORR_SCALAR_OP(set_stirring, SET_FIELDS) {
  const double decay = (double)ORR_RAMP_NOW(args, bath_ramps->friction) * args->timestep,
               loss = decay * orr_mean_decay(decay);
  args->stirring->loss = ORR_R(loss);
  args->stirring->noise =
      ORR_R(loss * (2 - loss) * ORR_BOLTZMANN * (double)ORR_RAMP_NOW(args, bath_ramps->temperature));
}

/* Parks the kicked velocity in `displacement`, and leaves the bath's change of it in `velocity`. */
#define STIR_FIELDS(X) \
  ORR_DOMAIN_FIELDS(X) X(READS, stirring_rates, stirring) X(VALUE, orr_real, timestep) X(VALUE, int64_t, seed)
ORR_ARGUMENTS(stir, STIR_FIELDS)

ORR_FUNCTION orr_vec noise_of(const stir_args *args, int id) {
  return orr_normal_vector(orr_random_at(args->seed, ORR_RANDOM_LANGEVIN, args->launch.step), id);
}

ORR_FUNCTION void stir_atom(const stir_args *args, orr_atom *atom, orr_vec normal) {
  const orr_vec kicked = orr_plus_times(atom->velocity, args->timestep * atom->inverse_mass, atom->force);
  atom->velocity = orr_plus_times(orr_times(orr_sqrt(args->stirring->noise * atom->inverse_mass), normal),
                                  -args->stirring->loss, kicked);
  atom->displacement = kicked;
}

#if ORR_GPU
ORR_GROUP_OP_ON(kick_and_stir, stir, STIR_FIELDS) {
  ORR_EACH_ATOM (group, k) stir_atom(args, &group->atom[k], noise_of(args, ORR_ID_OF(args, group->atom[k].index)));
}
#else
#include "stir_cpu.h"
#endif

ORR_FUNCTION double heat_of_step(const orr_group *group) {
  orr_real heat = 0;
  ORR_EACH_ATOM (group, k) {
    const orr_vec kicked = group->atom[k].displacement, change = group->atom[k].velocity;
    heat += orr_mass(&group->atom[k]) * orr_dot(change, orr_plus_times(kicked, ORR_R(0.5), change));
  }
  return (double)heat;
}

/* Each group adds up the heat that it is given, so that a step needs no sum. The array is by atom, and only its total
 * has a meaning: a group may use any element that is on its rank, and consecutive ones are faster. */
#define COUNT_FIELDS(X) X(WRITES, double, group_heat) X(CONSTANT, int32_t, is_divided)
ORR_GROUP_OP(count_heat, COUNT_FIELDS) {
  args->group_heat[args->is_divided ? group->atom[0].index : group->index] += heat_of_step(group);
}

/* The kinetic energy of an observed step is a mean over before and after, so it holds half of that step's heat. */
#define TOTAL_FIELDS(X) X(READS, double, group_heat) X(ADDS, orr_sum, heat)
ORR_GROUP_OP(total_heat, TOTAL_FIELDS) {
  double earlier = 0;
  ORR_EACH_ATOM (group, k) earlier += args->group_heat[group->atom[k].index];
  orr_add_to_sum(args->heat, earlier + heat_of_step(group) / 2);
}

#define DRIFT_FIELDS(X) X(VALUE, orr_real, timestep)
ORR_ATOM_OP(drift, DRIFT_FIELDS) {
  const orr_vec kicked = atom->displacement, change = atom->velocity;
  atom->velocity = orr_plus(kicked, change);
  atom->displacement = orr_times(args->timestep, orr_plus_times(kicked, ORR_R(0.5), change));
}
