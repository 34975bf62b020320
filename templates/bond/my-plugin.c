/* my-plugin.c: a term on bonds. This one is a spring; put your own in its place.
 *
 * The function runs on the CPU and the GPU, inside loops that see to the geometry, the forces and the virial. Compute
 * in orr_real, write literals as ORR_R(0.5), and call orr_exp, orr_log, orr_sqrt, orr_cos and so on. */
#include <orrery/kernel/listed.h>

/* Name, unit and help. A run file may give them in any unit. */
#define PARAMETERS(X) X(k, "kJ/mol/nm^2", "Force constant") X(r0, "nm", "Length at rest")

/* It sees r (nm) and the parameters p, and returns U and dU/dr. */
ORR_BOND_FUNCTION(PARAMETERS) {
  const orr_real stretch = r - p.r0;
  return orr_listed(p.k * stretch * stretch / 2, p.k * stretch);
}

ORR_TERM_PLUGIN("my-plugin", "Bonds: k/2 (r - r0)^2");
