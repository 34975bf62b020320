/* species.h: counting molecules by their formulas. */
#ifndef SPECIES_H
#define SPECIES_H

#include "../chemistry.h"

/* Writes a line for each formula among the molecules that the bonds make: step, time, count and formula. */
void write_census(orr_context *context, FILE *stream, const orr_frame *frame, const element_list *elements,
                  const orr_bond_order *bonds, int64_t bond_count);

/* Turns the lines of `census`, which is left at its end, into CSV with a column for each of the commonest formulas. */
void write_table(orr_context *context, FILE *census, int most_columns, FILE *table);

#endif
