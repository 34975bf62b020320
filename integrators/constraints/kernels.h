/* kernels.h: constraints on rigid water, on any other set that fits a group, and on larger nets.
 *
 * In single precision, a steady error of one part in 1e7 in the constraint forces already makes the energy drift. So
 * all solvers act only through equal and opposite impulses along the old bonds, and all end by measuring what error
 * is left in the displacements as they stand. */
#include "conjugate.h"
#include "settle.h"
#include "shake.h"
