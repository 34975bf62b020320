/* my-plugin.c: an external field, which acts on single atoms. This one is a bump; put your own in its place.
 *
 * The function runs on the CPU and the GPU, inside loops that see to the geometry, the forces and the virial. Compute
 * in orr_real, write literals as ORR_R(0.5), and call orr_exp, orr_log, orr_sqrt, orr_cos and so on. */
#include <orrery/kernel/external.h>

/* Name, unit, help and limits. A run file may give them in any unit. */
#define PARAMETERS(X) X(height, "kJ/mol", "Energy at the centre") X(width, "nm", "Standard deviation", .above = "0 nm")

/* It sees the vector x (nm), the time t (ps) and the parameters p, and returns U and its gradient. */
ORR_POSITION_FUNCTION(PARAMETERS) {
  const orr_real variance = p.width * p.width, energy = p.height * orr_exp(-orr_dot(x, x) / (2 * variance));
  return orr_external(energy, orr_times(-energy / variance, x));
}

/* With is_centred, x counts from the middle of the box, or from the run file's `centre`. */
ORR_TERM_PLUGIN("my-plugin", "Positions: height exp(-x^2 / (2 width^2))", .is_centred = true);
