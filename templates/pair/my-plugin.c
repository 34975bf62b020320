/* my-plugin.c: a term between all pairs of atoms. This one is Lennard-Jones; put your own in its place.
 *
 * The function is built into the pair loops of the CPU and the GPU, which see to images, exclusions, the cutoff and the
 * virial. Compute in orr_real, write literals as ORR_R(0.5), and call orr_exp, orr_log, orr_pow, orr_sqrt and so on. */
#include <orrery/kernel/pair.h>

/* Name, unit, help, and how the values of two atoms mix. A run file may give them in any unit. */
#define PARAMETERS(X)                                                \
  X(epsilon, "kJ/mol", "Depth of the well", .mixing = ORR_GEOMETRIC) \
  X(sigma, "nm", "Distance at which the energy is zero", .mixing = ORR_ARITHMETIC)

/* It sees r (nm), r2, inverse_r and the parameters p. The force is -dU/dr. */
ORR_PAIR_FUNCTION(PARAMETERS) {
  const orr_real s = p.sigma * inverse_r, s3 = s * s * s, s6 = s3 * s3;
  const orr_real energy = 4 * p.epsilon * s6 * (s6 - 1);
  const orr_real force = 24 * p.epsilon * s6 * (2 * s6 - 1) * inverse_r;
  return orr_pair(energy, force * inverse_r);
}

ORR_TERM_PLUGIN("my-plugin", "All pairs: 4 epsilon ((sigma / r)^12 - (sigma / r)^6)");
