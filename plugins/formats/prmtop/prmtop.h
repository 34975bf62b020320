/* prmtop.h: an open AMBER topology, and the stages that turn it into a system. */
#ifndef PRMTOP_H
#define PRMTOP_H

#include "../amber.h"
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

enum { PRMTOP_MAX_SECTIONS = 64 };

typedef struct {
  char name[80];
  orr_text flag, format; /* bookmarks of the %FLAG and %FORMAT lines */
  char letter;           /* of the format: I, E, F or A; 0 if it is not a simple one */
  int per_line, width;
  int64_t count; /* of values, were every line but the last full */
  void *values;  /* once read */
} prmtop_section;

typedef struct {
  orr_context *context;
  orr_text text;
  int section_count;
  prmtop_section sections[PRMTOP_MAX_SECTIONS];
  int32_t pointers[POINTER_COUNT];
} prmtop;

/* sections.c. Call prmtop_close whatever prmtop_open returns. */
orr_status prmtop_open(prmtop *file, orr_context *context, const char *path);
void prmtop_close(prmtop *file);
prmtop_section *prmtop_find(prmtop *file, const char *name); /* or NULL */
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
orr_status prmtop_read_lennard_jones(prmtop *file, const orr_system *system, const double **c12_c6);
orr_status prmtop_read_exclusions(prmtop *file, const orr_system *system);
orr_status prmtop_read_bonded(prmtop *file, orr_system *system, const double *c12_c6);
/* Also takes the H-H bonds of water out of system->bonds. */
orr_status prmtop_find_elements(prmtop *file, orr_system *system);

#endif
