/* molecules.h: which periodic image of one atom another is bonded to. */
#ifndef REPLICATE_MOLECULES_H
#define REPLICATE_MOLECULES_H

#include <orrery/host.h>

/* Moves atoms by box vectors until each molecule is whole. Returns a number for each atom: one for each molecule, or -1
 * in a molecule that closes through the boundary and so cannot be whole. The caller releases the array. */
int32_t *make_molecules_whole(orr_context *context, orr_system *system);

/* How many of each box vector to add to atom `to`, to bring it nearest to atom `from`. */
void nearest_image(const orr_system *system, int32_t to, int32_t from, int64_t shift[3]);

#endif
