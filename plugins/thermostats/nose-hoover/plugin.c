/* plugin.c: a thermostat with no noise, which samples the canonical ensemble if the motion is ergodic. */
#include "../baths.h"

#include <math.h>

enum { ACTIONS_PER_TAU = 20 }; /* fewer would resonate with the oscillation */

typedef struct {
  thermostat shared;
  int64_t chain_length;
} nose_hoover;

static const orr_parameter parameters[] = {
    TEMPERATURE_KEY,
    {"tau", ORR_NUMBER, offsetof(thermostat, tau), .unit = "ps", .fallback = "2 ps", .above = "0 ps",
     .help = "Period of the oscillation, as in GROMACS: the first link's mass is N kT tau^2 / (4 pi^2)"},
    {"chain_length", ORR_INTEGER, offsetof(nose_hoover, chain_length), .fallback = "3", .at_least = "1",
     .at_most = "10", .help = "Links in each chain; 1 is the plain Nose-Hoover thermostat"},
    {"every", ORR_INTERVAL, offsetof(thermostat, every), .optional = true,
     .help = "Time between rescalings; by default the most steps that divide 100 and span at most 0.1 ps and tau / 20"},
    GROUPS_KEY,
    {0}};

static orr_status prepare(void *instance, orr_context *context) {
  thermostat *self = instance;
  ORR_TRY(prepare_baths(self, context, ACTIONS_PER_TAU));
  const double period = (double)self->every * orr->number(context, "timestep", 0);
  for (const heat_bath *bath = self->baths; bath < self->baths + self->bath_count; bath++) {
    if (fmax(bath->temperature->from, bath->temperature->to) == 0)
      return orr->reject(context, "temperature", "a Nose-Hoover bath at 0 K has no mass; cool with v-rescale");
    if (period * ACTIONS_PER_TAU > 1.000001 * bath->tau)
      return orr->reject(context, "tau", "tau (%g ps) must be at least %d times the %g ps between rescalings",
                         bath->tau, ACTIONS_PER_TAU, period);
  }
  orr_publish(context, "chain_length", (double)((const nose_hoover *)instance)->chain_length);
  return ORR_OK;
}

static orr_status setup(void *instance, orr_context *context) {
  const nose_hoover *self = instance;
  const size_t links = (size_t)(self->shared.bath_count * self->chain_length);
  orr->keep_array(context, orr->array(context, "chain_rates", ORR_FLOAT64, links));
  return set_up_baths(instance, context);
}

ORR_PLUGIN(.kind = ORR_THERMOSTAT, .name = "nose-hoover",
           .summary = "Nose-Hoover chains, which sample the canonical ensemble with no noise", .parameters = parameters,
           .size = sizeof(nose_hoover), .prepare = prepare, .verify = verify_baths, .setup = setup, .plan = plan_baths,
           .divides = true, .report = report_baths, .trades = true, .retune = retune_baths,
           .citation = "Martyna, Klein and Tuckerman, J. Chem. Phys. 97, 2635 (1992). doi:10.1063/1.463940");
