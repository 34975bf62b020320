/* prmtop.h: an open AMBER topology, and the stages that turn it into a system. */
#ifndef PRMTOP_H
#define PRMTOP_H

#include "../amber.h"
#include "../riders.h"

#include <orrery/text.h>

/* Places in the POINTERS section, under AMBER's names. */
/* clang-format off */
typedef enum {
  NATOM, NTYPES, NBONH, MBONA, NTHETH, MTHETA, NPHIH, MPHIA, NHPARM, NPARM,
  NNB, NRES, NBONA, NTHETA, NPHIA, NUMBND, NUMANG, NPTRA, NATYP, NPHB,
  IFPERT, NBPER, NGPER, NDPER, MBPER, MGPER, MDPER, IFBOX, NMXRS, IFCAP,
  NUMEXTRA, NCOPY, POINTER_COUNT
} prmtop_pointer;
/* clang-format on */

enum { PRMTOP_MAX_SECTIONS = 200 };

typedef struct {
  char name[80];
  orr_text flag, format; /* bookmarks of the %FLAG and %FORMAT lines */
  char letter;           /* of the format: I, E, F or A; 0 if it is not a simple one */
  int per_line, width;
  int64_t count; /* of values, were every line but the last full */
  void *values;  /* once read */
} prmtop_section;

typedef struct {
  int32_t atoms[2];
  double length; /* nm, at rest */
} prmtop_bond;

typedef struct {
  orr_context *context;
  orr_text text;
  int section_count;
  prmtop_section sections[PRMTOP_MAX_SECTIONS];
  int32_t pointers[POINTER_COUNT];
  bool is_chamber; /* it holds a CHARMM force field */

  /* What the stages leave for later ones. */
  int64_t bond_count;
  prmtop_bond *bonds;
  int32_t *next_rider; /* see riders.h */
  const int32_t *pair_indices;
  const double *repulsion_14, *attraction_14;
} prmtop;

static inline bool has_extra_point_type(const orr_system *system, int32_t atom) {
  return !strncmp(system->type_name[atom].text, "EP", 2);
}

static inline bool is_extra_point(const orr_system *system, int32_t atom) {
  return system->mass[atom] == 0;
}

/* sections.c. Call prmtop_close whatever prmtop_open returns. */
orr_status prmtop_open(prmtop *file, orr_context *context, const char *path);
void prmtop_close(prmtop *file);
prmtop_section *prmtop_find(prmtop *file, const char *name);    /* or NULL */
bool prmtop_has_prefix(const prmtop *file, const char *prefix); /* whether any section's name begins so */
/* These lend the `count` values of a section until the file is closed. An empty section may be absent. */
orr_status prmtop_integers(prmtop *file, const char *name, int64_t count, const int32_t **values);
orr_status prmtop_reals(prmtop *file, const char *name, int64_t count, const double **values);
orr_status prmtop_names(prmtop *file, const char *name, int64_t count, const orr_name **values);
/* Refuses the file at the line of value `index` (from 0) of a section that is present. */
orr_status prmtop_reject(prmtop *file, const char *name, int64_t index, const char *format, ...) ORR_PRINTF(4);
/* Refuses value `index` of an integer section that has been read, unless it is within the limits. */
orr_status prmtop_check_range(prmtop *file, const char *name, int64_t index, int64_t value, int64_t least,
                              int64_t most);

/* support.c */
orr_status prmtop_check_name(const prmtop_section *section);
orr_status prmtop_read_pointers(prmtop *file);
orr_status prmtop_check_ending(prmtop *file);

/* The stages, in order. */
orr_status prmtop_read_atoms(prmtop *file, orr_system *system);
orr_status prmtop_read_bonds(prmtop *file, orr_system *system);
orr_status prmtop_read_elements(prmtop *file, orr_system *system);
orr_status prmtop_read_extra_points(prmtop *file, const orr_system *system);
orr_status prmtop_read_lennard_jones(prmtop *file, const orr_system *system);
orr_status prmtop_read_exclusions(prmtop *file, const orr_system *system);
orr_status prmtop_read_angles_and_dihedrals(prmtop *file, const orr_system *system);
orr_status prmtop_read_corrections(prmtop *file, const orr_system *system);

/* nonbonded.c: c12 and c6 of a 1-4 pair before it is scaled, once the Lennard-Jones table has been read. */
void prmtop_one_four(const prmtop *file, int32_t first_type, int32_t second_type, double c12_c6[2]);

#endif
