/* system.h: a molecular system on the host, in input order, as formats read it and transforms edit it.
 * Its memory comes from orr_host.allocate. */
#ifndef ORRERY_SYSTEM_H
#define ORRERY_SYSTEM_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Pair list entries keep 24 bits for a slot, and sorting leaves some slots empty. The fuzzer's build lowers it. */
#ifndef ORR_MAX_ATOMS
#define ORR_MAX_ATOMS 15000000
#endif

/* Interactions of one form. Each table must be claimed by a plugin. Forms that are not terms:
 *   "exclusion"    2 atoms, no columns; each pair once, lower index first
 *   "constraint"   2 atoms (the heavy one first); length
 *   "rigid-water"  O, H, H; the O-H and H-H distances
 * A table whose form names an ORR_FORCE plugin brings that plugin into the run. */
typedef struct orr_table {
  const char *form;   /* the name of a term plugin, or one of the above */
  const char *energy; /* the name under which its energy is reported */
  int arity;          /* atoms a row. 0: a row for each ordered pair of types, type_count * first + second */
  int columns;
  int64_t count;
  int32_t *atoms;     /* count x arity */
  double *parameters; /* count x columns */
  int64_t data_count; /* numbers that all rows share, such as CMAP's grids; replicating leaves them alone */
  double *data;
  bool claimed;
  struct orr_table *next;
} orr_table;

static inline bool orr_holds_constraints(const orr_table *table) {
  return !strcmp(table->form, "constraint") || !strcmp(table->form, "rigid-water");
}

typedef struct {
  char text[16]; /* ends with a NUL */
} orr_name;

/* One number for each atom, such as "born_radius". A selection from an index file is a column of 0 and 1. */
typedef struct orr_column {
  const char *name;
  bool is_selection;
  double *values;
  struct orr_column *next;
} orr_column;

typedef struct {
  int32_t atom_count, type_count;
  double (*position)[3];
  double (*velocity)[3]; /* NULL if the files have none */
  double *mass, *charge;
  int32_t *element;                   /* atomic number; 0 if unknown, but hydrogen is always known */
  int32_t *type;                      /* row of the type-pair tables */
  int32_t *residue;                   /* from 0, never decreasing */
  orr_name *atom_name, *residue_name; /* both for each atom */

  int64_t bond_count; /* chemical bonds, whatever their terms; not the H-H "bond" of water */
  int32_t (*bonds)[2];
  orr_table *tables;

  bool periodic;
  double box[3][3];   /* rows a, b, c, with a along x and b in the xy plane */
  const char *preset; /* the settings that the topology's format implies; NULL if the user must choose */

  /* By atom, and NULL where the files have none. */
  orr_name *type_name;
  orr_name *segment_name;  /* CHARMM's segment, GROMACS's molecule type, a PDB file's chain */
  int32_t *residue_number; /* as the files give it; else residues count from 1 */
  orr_column *columns;
  bool *frozen; /* by atom; NULL if none is. On a device, a frozen atom has an inverse mass of 0 */
} orr_system;

/* As the input gave it, else counted from 1. The system must have residues. */
static inline int orr_residue_number(const orr_system *system, int atom) {
  return system->residue_number ? system->residue_number[atom] : system->residue[atom] + 1;
}

#endif
