/* kernels.h: the Nose-Hoover chains of Martyna, Klein and Tuckerman (1992). A chain's links are rates of friction, in
 * 1/ps: the first brakes the atoms, and each of the others the link before it. */
#include "../rescaling.h"

/* The longest step of a chain, as a share of tau. */
#define LONGEST_SUBSTEP (1.0 / 160)

typedef struct {
  double *rate;
  int length;
  double degrees, thermal_energy;
  double inertia; /* of each link but the first, whose inertia is `degrees` times this */
} nose_hoover_chain;

/* Advances one link with the others held. The solution is exact, so it stays stable under any friction. */
ORR_FUNCTION void advance_link(nose_hoover_chain chain, int link, double kinetic, double time) {
  const double *rate = chain.rate;
  const double twice_energy = link == 0
                                  ? 2 * kinetic / chain.degrees
                                  : (link == 1 ? chain.degrees : 1) * chain.inertia * rate[link - 1] * rate[link - 1];
  const double decay = link + 1 < chain.length ? rate[link + 1] * time : 0;
  const double slope = (twice_energy - chain.thermal_energy) / chain.inertia * time - decay * rate[link];
  chain.rate[link] += slope * orr_mean_decay(decay);
}

/* Follows the chain and the kinetic energy over one period, in which only the chain acts. */
#define CHOOSE_FIELDS(X) BATH_FIELDS(X) X(WRITES, double, chain_rates) X(VALUE, int32_t, chain_length)
ORR_SCALAR_OP(choose_scale, CHOOSE_FIELDS) {
  const orr_ramp temperature = args->temperatures[args->bath];
  const double hottest = (double)orr_max(temperature.from, temperature.to);
  const nose_hoover_chain chain = {args->chain_rates + (int64_t)args->bath * args->chain_length, args->chain_length,
                                   args->degrees, THERMAL_ENERGY_OF(args),
                                   ORR_BOLTZMANN * hottest * args->tau * args->tau / (4 * ORR_PI * ORR_PI)};
  const double energy = KINETIC_OF(args);
  const int substeps = 1 + (int)(PERIOD_OF(args) / (LONGEST_SUBSTEP * args->tau) * 0.999999);
  const double time = PERIOD_OF(args) / substeps;
  /* A chain would take many periods to lift atoms from near 0 K, so they get a rising schedule's share directly. */
  const double rise = chain.thermal_energy - ORR_BOLTZMANN * (double)ORR_RAMP_NOW(args, temperatures[args->bath]);
  const bool rises = temperature.to > temperature.from;
  double scale = rises && energy > 0 ? sqrt(1 + fmax(rise, 0) * chain.degrees / (2 * energy)) : 1;
  for (int k = 0; k < substeps && energy > 0; k++) {
    for (int link = chain.length - 1; link >= 0; link--) advance_link(chain, link, energy * scale * scale, time / 2);
    scale *= exp(-chain.rate[0] * time);
    for (int link = 0; link < chain.length; link++) advance_link(chain, link, energy * scale * scale, time / 2);
  }
  settle_on_scale(ORR_R(scale), energy, args->velocity_scale + args->bath, args->work);
}
