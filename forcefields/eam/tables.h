/* tables.h: an embedded-atom potential as its files give it, in eV and angstroms. */
#ifndef EAM_TABLES_H
#define EAM_TABLES_H

#include <orrery/host.h>

#define FORMAT_CHOICES "auto | funcfl | setfl | fs"
typedef enum { ANY_FORMAT, FUNCFL, SETFL, FINNIS_SINCLAIR } table_format;

enum { MAX_ELEMENTS = 64 };

/* Points from 0 on. */
typedef struct {
  int32_t count;
  double spacing;
} grid;

typedef struct {
  int element_count;
  orr_name names[MAX_ELEMENTS];
  grid densities, distances;
  double cutoff;
  const double *embedding[MAX_ELEMENTS];
  const double *density[MAX_ELEMENTS][MAX_ELEMENTS]; /* by source, then receiver */
  const double *pair[MAX_ELEMENTS][MAX_ELEMENTS];    /* r times the energy */
} eam_tables;

/* One setfl or Finnis-Sinclair file, or a funcfl file for each element. */
orr_status read_tables(orr_context *context, orr_texts paths, table_format format, eam_tables *tables);

/* Writes the four coefficients of `count` cubic pieces through the values, each times `scale`; see formulas.h. */
void fit_pieces(const double *values, int count, double scale, double (*pieces)[4]);

/* The values on another grid. */
double *resample(orr_context *context, const double *values, grid from, grid to);

#endif
