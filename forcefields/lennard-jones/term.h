/* term.h: the Lennard-Jones energy of a pair. */
#include <orrery/kernel/pair.h>

typedef struct ORR_ALIGNED(2 * sizeof(orr_real)) {
  orr_real twelve_c12, six_c6;
} lennard_jones_parameters;

ORR_FUNCTION orr_pair_result lennard_jones(orr_real r2, orr_real inverse_r, lennard_jones_parameters p) {
  (void)r2;
  const orr_real inverse_r2 = inverse_r * inverse_r, inverse_r6 = inverse_r2 * inverse_r2 * inverse_r2;
  return orr_pair((p.twelve_c12 * inverse_r6 * ORR_R(0.5) - p.six_c6) * inverse_r6 * ORR_R(1.0 / 6),
                  (p.twelve_c12 * inverse_r6 - p.six_c6) * inverse_r6 * inverse_r2);
}
ORR_PAIR_TERM(lennard_jones, lennard_jones_parameters)
