/* term.h: the 12-6-4 energy of a pair. */
#include <orrery/kernel/pair.h>

typedef struct {
  orr_real twelve_c12, six_c6, four_c4;
} c4_parameters;

ORR_FUNCTION orr_pair_result lennard_jones_c4(orr_real r2, orr_real inverse_r, c4_parameters p) {
  (void)r2;
  const orr_real inverse_r2 = inverse_r * inverse_r, inverse_r4 = inverse_r2 * inverse_r2;
  const orr_real inverse_r6 = inverse_r4 * inverse_r2;
  const orr_real repulsion = p.twelve_c12 * inverse_r6 * inverse_r6, dispersion = p.six_c6 * inverse_r6;
  const orr_real induction = p.four_c4 * inverse_r4;
  return orr_pair(repulsion * ORR_R(1.0 / 12) - dispersion * ORR_R(1.0 / 6) - induction * ORR_R(0.25),
                  (repulsion - dispersion - induction) * inverse_r2);
}
ORR_PAIR_TERM(lennard_jones_c4, c4_parameters)
