/* plugin.c: electrostatics. This one damps Coulomb's law and shifts it, so that energy and force vanish at the cutoff:
 *
 *   erfc(alpha r) / r + k r^2 - c
 *
 * The pair loop does all the work. It computes 1 / r less a polynomial in r^2, which this plugin publishes. A method
 * with a long-range part would also emit operations of its own, from a `plan` function. */
#include <math.h>
#include <orrery/plugin.h>

enum { TERMS = 11 };
#define MOST_DAMPING 1.5 /* alpha times the cutoff. Up to here, that many terms give erf to 1e-5 */

typedef struct {
  double alpha;
} electrostatics;

static const orr_parameter parameters[] = {{"alpha", ORR_NUMBER, offsetof(electrostatics, alpha), .unit = "/nm",
                                            .fallback = "1 /nm", .at_least = "0 /nm",
                                            .help = "Damping; at most 1.5 over the cutoff"},
                                           {0}};

static orr_status prepare(void *instance, orr_context *context) {
  const electrostatics *self = instance;
  const double cutoff = orr->number(context, "cutoff", INFINITY);
  if (!isfinite(cutoff)) return orr->reject(context, "", "this method needs forcefield.cutoff");
  if (self->alpha * cutoff > MOST_DAMPING)
    return orr->reject(context, "alpha", "alpha may be at most %g /nm with this cutoff", MOST_DAMPING / cutoff);

  /* The Taylor series of erf(alpha r) / r, with its value and its slope by r^2 at the cutoff. */
  double energy[TERMS + 1], factor = 2 * self->alpha / sqrt(ORR_PI), value = 0, slope = 0;
  for (int n = 0; n <= TERMS; n++) {
    energy[n] = factor / (2 * n + 1);
    factor *= -self->alpha * self->alpha / (n + 1);
    value += energy[n] * pow(cutoff, 2 * n);
    slope += n * energy[n] * pow(cutoff, 2 * n - 2);
  }
  const double k = slope + 0.5 / pow(cutoff, 3);
  energy[1] -= k;
  energy[0] += 1 / cutoff - value + k * cutoff * cutoff;
  double force[TERMS];
  for (int n = 0; n < TERMS; n++) force[n] = -2 * (n + 1) * energy[n + 1];

  orr_publish(context, "coulomb_scale", ORR_COULOMB);
  orr_publish(context, "coulomb_terms", TERMS);
  orr->publish(context, "coulomb_energy", energy, TERMS + 1);
  orr->publish(context, "coulomb_force", force, TERMS);
  return ORR_OK;
}

ORR_PLUGIN(.kind = ORR_ELECTROSTATICS, .name = "my-plugin", .summary = "Damped Coulomb forces, shifted at the cutoff",
           .parameters = parameters, .size = sizeof(electrostatics), .prepare = prepare);
