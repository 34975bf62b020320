/* my-plugin.c: a term on dihedrals. This one has a single well; put your own in its place.
 *
 * The function runs on the CPU and the GPU, inside loops that see to the geometry, the forces and the virial. Compute
 * in orr_real, write literals as ORR_R(0.5), and call orr_exp, orr_log, orr_sqrt, orr_cos and so on. */
#include <orrery/kernel/listed.h>

/* Name, unit and help. A run file may give them in any unit. */
#define PARAMETERS(X) X(k, "kJ/mol", "Half the barrier") X(phi0, "rad", "Dihedral at rest")

/* It sees phi (rad, from -pi to pi) and the parameters p, and returns U and dU/dphi. */
ORR_DIHEDRAL_FUNCTION(PARAMETERS) {
  return orr_listed(p.k * (1 - orr_cos(phi - p.phi0)), p.k * orr_sin(phi - p.phi0));
}

ORR_TERM_PLUGIN("my-plugin", "Dihedrals: k (1 - cos(phi - phi0))");
