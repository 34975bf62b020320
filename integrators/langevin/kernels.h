/* kernels.h: the Langevin middle scheme: kick, half a drift, friction and noise, half a drift.
 * The solver projects only what the bath adds. One projection is then enough, and no noise is left along a constraint
 * to be counted as heat. */
#include <orrery/kernel.h>
#include <orrery/kernel/ramp.h>
#include <orrery/kernel/random.h>

typedef struct {
  orr_real loss;  /* the share of velocity lost in a step */
  orr_real noise; /* the variance added at unit mass, kJ/mol */
} stirring_rates;

/* 1 - exp(-x), which a subtraction would spoil for small x. */
ORR_FUNCTION double share_lost(double x) {
  return x < 1e-3 ? x * (1 - x / 2 * (1 - x / 3 * (1 - x / 4 * (1 - x / 5)))) : 1 - exp(-x);
}

#define SET_FIELDS(X)                 \
  X(WRITES, stirring_rates, stirring) \
  X(VALUE, double, timestep)          \
  X(VALUE, orr_ramp, bath_temperature) X(VALUE, orr_ramp, friction) X(VALUE, int64_t, first_step)
ORR_SCALAR_OP(set_stirring, SET_FIELDS) {
  const double loss = share_lost((double)ORR_RAMP_NOW(args, friction) * args->timestep);
  args->stirring->loss = ORR_R(loss);
  args->stirring->noise = ORR_R(loss * (2 - loss) * ORR_BOLTZMANN * (double)ORR_RAMP_NOW(args, bath_temperature));
}

/* Parks the kicked velocity in `displacement`, and leaves the bath's change of it in `velocity`. */
#define STIR_FIELDS(X) X(READS, stirring_rates, stirring) X(VALUE, orr_real, timestep) X(VALUE, int64_t, seed)
ORR_ATOM_OP(kick_and_stir, STIR_FIELDS) {
  const orr_vec normal =
      orr_normal_vector(orr_random_at(args->seed, ORR_RANDOM_LANGEVIN, args->launch.step), atom->index);
  const orr_vec kicked = orr_plus_times(atom->velocity, args->timestep * atom->inverse_mass, atom->force);
  atom->velocity = orr_plus_times(orr_times(orr_sqrt(args->stirring->noise * atom->inverse_mass), normal),
                                  -args->stirring->loss, kicked);
  atom->displacement = kicked;
}

#define DRIFT_FIELDS(X) X(VALUE, orr_real, timestep)
ORR_ATOM_OP(drift, DRIFT_FIELDS) {
  const orr_vec kicked = atom->displacement, change = atom->velocity;
  atom->velocity = orr_plus(kicked, change);
  atom->displacement = orr_times(args->timestep, orr_plus_times(kicked, ORR_R(0.5), change));
}
