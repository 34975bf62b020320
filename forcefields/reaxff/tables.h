/* tables.h: the kernels' tables for the elements of one system. */
#ifndef REAXFF_TABLES_H
#define REAXFF_TABLES_H

#define ORR_DOUBLE 1
#include "file.h"
#include "layout.h"

/* What the file leaves to the run. */
typedef struct {
  double bond_cutoff, hbond_cutoff, three_body_cutoff, product_cutoff;
  bool has_lg;
} table_settings;

typedef struct {
  int type_count;
  const file_entry *element_of[MAX_TYPES];
  general_terms general;
  element_terms elements[MAX_TYPES];
  bond_terms *bonds;                           /* by the two types */
  double (*pair_rows)[PAIR_ROWS][MAX_TYPES];   /* by type */
  double (*hbond_rows)[HBOND_ROWS][MAX_TYPES]; /* by hydrogen and donor */
  bool has_hbonds;
  int32_t *angle_starts; /* by centre and the two ends; one more closes the last range */
  angle_terms *angles;
  int angle_count;
  int32_t *torsion_index; /* of i-j-k-l by j, k, l and i; -1 for none */
  torsion_terms *torsions;
  int torsion_count;
} term_tables;

/* `type_count` and `element_of` must be filled in. */
orr_status make_tables(orr_context *context, const parameter_file *file, const table_settings *settings,
                       term_tables *tables);

#endif
