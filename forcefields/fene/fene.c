/* fene.c: a spring that cannot be stretched past a given length. */
#include <orrery/kernel/listed.h>

#define PARAMETERS(X) X(k, "kJ/mol/nm^2", "Force constant at no length") X(r0, "nm", "Greatest length", .above = "0 nm")

/* From 0.999 r0 on the force stays as it is, so that a minimizer can pull a longer bond back. */
ORR_BOND_FUNCTION(PARAMETERS) {
  const orr_real within = orr_min(r, ORR_R(0.999) * p.r0), slack = (p.r0 - within) * (p.r0 + within) / (p.r0 * p.r0);
  const orr_real slope = p.k * within / slack;
  return orr_listed(ORR_R(-0.5) * p.k * p.r0 * p.r0 * orr_log(slack) + slope * (r - within), slope);
}

ORR_TERM_PLUGIN("fene", "Bonds of finite length: -k/2 r0^2 ln(1 - (r / r0)^2)");
