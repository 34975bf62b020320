/* file.h: a ReaxFF parameter file as it is written, in A, kcal/mol and eV. */
#ifndef REAXFF_FILE_H
#define REAXFF_FILE_H

#include <orrery/host.h>

enum { GENERAL_COUNT = 39, MOST_NUMBERS = 34 };

typedef struct {
  orr_name symbol; /* of an element */
  int elements[4]; /* that any other entry names, from 1. 0 stands for any, at the end of a torsion */
  double numbers[MOST_NUMBERS];
  long long line;
} file_entry;

typedef struct {
  int count;
  file_entry *entries;
} file_block;

typedef struct {
  const char *path;
  double general[1 + GENERAL_COUNT]; /* from 1, as the literature counts them */
  file_block elements, bonds, off_diagonals, angles, torsions, hydrogen_bonds;
} parameter_file;

/* The places of an element's numbers. */
enum {
  SIGMA_RADIUS,
  VALENCY,
  MASS,
  VDW_RADIUS,
  VDW_WELL,
  SHIELDING,
  PI_RADIUS,
  ELECTRONS,
  ALPHA,
  GAMMA_W,
  ANGLE_VALENCY,
  OVUN5,
  CHI = 13,
  ETA,
  ROLE,
  PI_PI_RADIUS,
  LP2,
  BOC4 = 19,
  BOC3,
  BOC5,
  OVUN2 = 24,
  VAL3,
  BOC_VALENCY = 27,
  VAL5,
  CORE_RADIUS,
  CORE_HEIGHT,
  CORE_ALPHA,
  LG_STRENGTH,
  LG_RADIUS
};

/* Of a bond's. */
enum {
  SIGMA_DEPTH,
  PI_DEPTH,
  PI_PI_DEPTH,
  BE1,
  BO5,
  SWITCH_1_3,
  BO6,
  OVUN1,
  BE2,
  BO3,
  BO4,
  BO1 = 12,
  BO2,
  VALENCY_SWITCH
};

/* Entries that name an element past the last are left out. With `has_lg`, the file has the further numbers of the
 * low-gradient correction. */
orr_status read_parameter_file(orr_context *context, const char *path, bool has_lg, parameter_file *file);

#endif
