/* units.h: numbers with units, such as "2.5 kcal/mol/Å^2". */
#ifndef CORE_CONFIG_UNITS_H
#define CORE_CONFIG_UNITS_H

#include "config/workspace.h"

/* Reads a decimal number. Returns what follows it, less leading blanks, or NULL if there is no finite number. */
const char *units_split(const char *text, long double *number);
/* Whether this is ORR_ANY_UNIT. */
bool units_are_any(const char *unit);
/* Converts `text` to `unit`, which is NULL for a pure number. Returns NULL, or else what is wrong. */
const char *units_convert(workspace *work, const char *text, const char *unit, double *value);
/* How many of `unit` make one of its kind in nm, ps, kJ/mol, u, e, K, bar and rad. NAN if it is not a unit.
 * Those do not make a density or a concentration, so for such a unit it is 1. */
double units_per_internal(const char *unit);
/* A time on the wall clock, in ms, s, min, h or d. NAN if the text is anything else. */
double units_wall_seconds(const char *text);
/* The shortest text that reads back as `value`. */
const char *units_format(workspace *work, double value, const char *unit);

#endif
