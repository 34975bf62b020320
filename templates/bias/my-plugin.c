/* my-plugin.c: a bias on one variable. This one is a Gaussian barrier; put your own in its place.
 *
 * The function runs on the CPU and the GPU. Orrery sees to the forces, the virial, schedules and their work. Compute in
 * orr_real, write literals as ORR_R(0.5), and call orr_exp, orr_log, orr_sqrt, orr_cos and so on. */
#include <orrery/kernel/bias.h>

/* Name, unit and help. ORR_ITS_UNIT is the unit of whichever variable the bias acts on. */
#define PARAMETERS(X)                         \
  X(height, "kJ/mol", "Energy at the top")    \
  X(center, ORR_ITS_UNIT, "Where the top is") \
  X(width, ORR_ITS_UNIT, "Standard deviation", .above = "0")

/* It sees the variable s, its period (0 if it has none) and the parameters p, and returns U and dU/ds. */
ORR_BIAS_FUNCTION(PARAMETERS) {
  const orr_real x = orr_wrapped(s - p.center, period) / p.width, energy = p.height * orr_exp(-x * x / 2);
  return orr_biased(energy, -energy * x / p.width);
}

ORR_BIAS_PLUGIN("my-plugin", "A Gaussian barrier along a variable");
