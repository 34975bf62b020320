/* term.h: the energy of a Morse bond. */
#include <orrery/kernel/listed.h>

typedef struct ORR_ALIGNED(16) {
  orr_real depth, beta, r0, padding;
} morse_bond_parameters;

ORR_FUNCTION orr_listed_result morse_bond(orr_real r, morse_bond_parameters p) {
  const orr_real decay = orr_exp(-p.beta * (r - p.r0)), rise = 1 - decay;
  return orr_listed(p.depth * rise * rise, 2 * p.depth * p.beta * rise * decay);
}
ORR_BOND_TERM(morse_bond, morse_bond_parameters)
