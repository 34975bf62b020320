/* atoms.h: each atom's parameters for charge equilibration. */
#ifndef QEQ_ATOMS_H
#define QEQ_ATOMS_H

#include <orrery/plugin.h>

/* The words of the kernels' atom_terms. */
enum { ELECTRONEGATIVITY, HARDNESS, SOFTENING, ATOM_WORDS };

/* Takes the force field's columns, then the list of the key `parameters`, which may be NULL. */
orr_status gather_atom_parameters(orr_context *context, const orr_node *items, double (*atoms)[ATOM_WORDS]);

#endif
