/* lennard-jones-c4.c: the 12-6-4 pair term, whose r^-4 part stands for the dipole that an ion induces. */
#include <orrery/kernel/pair.h>

#define PARAMETERS(X)                                          \
  X(c12, "kJ nm^12/mol", "Repulsion", .mixing = ORR_GEOMETRIC) \
  X(c6, "kJ nm^6/mol", "Dispersion", .mixing = ORR_GEOMETRIC)  \
  X(c4, "kJ nm^4/mol", "Induction")

ORR_PAIR_FUNCTION(PARAMETERS) {
  const orr_real inverse_r2 = inverse_r * inverse_r, inverse_r4 = inverse_r2 * inverse_r2;
  const orr_real inverse_r6 = inverse_r4 * inverse_r2;
  const orr_real repulsion = p.c12 * inverse_r6 * inverse_r6, dispersion = p.c6 * inverse_r6;
  const orr_real induction = p.c4 * inverse_r4;
  return orr_pair(repulsion * ORR_R(1.0 / 12) - dispersion * ORR_R(1.0 / 6) - induction * ORR_R(0.25),
                  (repulsion - dispersion - induction) * inverse_r2);
}

/* Most steps want only the force, so the function takes each coefficient times its power. */
ORR_DERIVE(derive) {
  p->c12 *= 12;
  p->c6 *= 6;
  p->c4 *= 4;
}

ORR_TERM_PLUGIN("lennard-jones-c4", "All pairs: c12 / r^12 - c6 / r^6 - c4 / r^4", .derive = derive);
