/* term.h: the energy of a restricted torsion. */
#include "../restricted-angle/cosine.h"

ORR_DIHEDRAL_TERM(restricted_cosine, restricted_parameters)
