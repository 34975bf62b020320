/* angstrom.h: the units and the harmonic form that AMBER and CHARMM share. */
#ifndef FORMATS_ANGSTROM_H
#define FORMATS_ANGSTROM_H

#include "rows.h"

#include <orrery/energy_units.h>

#define NM_PER_ANGSTROM 0.1
#define KJ_PER_KCAL ORR_KCAL
#define KJ_PER_MOL_PER_EV ORR_ELECTRONVOLT

/* Appends K (x - rest)^2, which has no factor of a half. K is in kcal/mol, and `unit` is the file's unit of x in ours.
 */
static inline void append_harmonic(table_rows *rows, const int32_t *atoms, double stiffness, double rest, double unit) {
  append_row(rows, atoms, (double[]){2 * KJ_PER_KCAL / (unit * unit) * stiffness, unit * rest});
}

#endif
