/* kernels.h: constraints on rigid water and on stars, which are an atom and the hydrogens bonded to it.
 *
 * In single precision, a steady error of one part in 1e7 in the constraint forces already makes the energy drift. So
 * both solvers act only through equal and opposite impulses along the old bonds, and both end by measuring what error
 * is left in the displacements as they stand, and removing it. */
#include "settle.h"
#include "shake.h"
