/* term.h: the energy of a restricted bending term. */
#include "cosine.h"

ORR_ANGLE_TERM(restricted_cosine, restricted_parameters)
