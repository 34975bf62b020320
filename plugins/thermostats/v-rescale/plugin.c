/* plugin.c: a thermostat that rescales velocities by a random factor, and samples the canonical ensemble. */
#include "../baths.h"

static const orr_parameter parameters[] = {
    TEMPERATURE_KEY,
    {"tau", ORR_NUMBER, offsetof(thermostat, tau), .unit = "ps", .fallback = "2 ps", .above = "0 ps",
     .help = "Time in which the kinetic energy relaxes"},
    {"every", ORR_INTERVAL, offsetof(thermostat, every), .optional = true,
     .help = "Time between rescalings; by default the most steps that divide 100 and span at most 0.1 ps and tau / 10"},
    GROUPS_KEY,
    {0}};

static orr_status prepare(void *self, orr_context *context) {
  return prepare_baths(self, context, 10);
}

ORR_PLUGIN(.kind = ORR_THERMOSTAT, .name = "v-rescale",
           .summary = "Stochastic velocity rescaling, which samples the canonical ensemble", .parameters = parameters,
           .size = sizeof(thermostat), .prepare = prepare, .verify = verify_baths, .setup = set_up_baths,
           .plan = plan_baths, .divides = true, .report = report_baths, .trades = true, .retune = retune_baths,
           .citation = "Bussi, Donadio and Parrinello, J. Chem. Phys. 126, 014101 (2007). doi:10.1063/1.2408420");
