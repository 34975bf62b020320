/* term.h: how a term describes itself to the force field. The macros of kernel/term.h fill this in. */
#ifndef ORRERY_TERM_H
#define ORRERY_TERM_H

#include <orrery/host.h>

/* The value is the arity of the term's tables. */
typedef enum { ORR_ON_PAIRS, ORR_ON_POSITIONS, ORR_ON_BONDS, ORR_ON_ANGLES, ORR_ON_DIHEDRALS } orr_geometry;

/* How a pair's value follows from those of its two atoms. */
typedef enum {
  ORR_UNMIXED, /* the two must be equal */
  ORR_ARITHMETIC,
  ORR_GEOMETRIC,
  ORR_HARMONIC,
  ORR_OF_FIRST, /* with ORR_OF_SECOND and `key`, for a function that mixes by itself and treats both atoms alike */
  ORR_OF_SECOND,
} orr_mixing;

enum { ORR_MAX_TERM_COLUMNS = 32, ORR_MAX_PAIR_TERM_COLUMNS = 14 };

/* A table ends with a row of zeros. Defaults and limits are text, written as in a run file. */
typedef struct {
  const char *name;
  const char *unit; /* NULL for a pure number; may be ORR_ANY_UNIT */
  const char *help;
  const char *fallback, *above, *at_least;
  orr_mixing mixing;
  const char *key;           /* its name in run files, if that is not `name`. Several rows may share one */
  const char *atom_property; /* the default is the atom's "charge", "mass", starting "x", "y" or "z", or that column */
  bool is_curve;             /* its value is a CSV file of energies, for orr_curve */
  bool is_derived;           /* only `derive` sets it. Such rows follow all that are given */
} orr_term_parameter;

/* A second way to write all of a term's given parameters, such as sigma and epsilon for c12 and c6. */
typedef struct {
  const orr_term_parameter *parameters;
  void (*to_row)(const double *values, double *row);
  void (*from_row)(const double *row, double *values); /* NAN where there is no such value */
} orr_term_alternative;

typedef struct orr_term {
  orr_geometry geometry;
  int columns; /* of the kernel's row, derived ones included */
  /* One for each column. Any after those are constants, which `make` has read from the item's `parameters`. */
  const orr_term_parameter *parameters;
  const orr_term_alternative *alternative;
  /* Optional: the distance or angle at rest, for a term that a constraint may replace. */
  double (*rest)(const double *row);
  /* Optional: rewrites a copy of a row as the kernel takes it. A value that is not finite refuses the row. */
  void (*derive)(double *row);
  /* For positions: they count from the box's centre, unless the item names another. */
  bool is_centred;

  /* Optional: makes the term for an item of forcefield.terms, before transforms act. `made` starts as a copy of this
   * descriptor, and `self` holds the item's values for the plugin's own keys. The context is the force field's. */
  orr_status (*make)(void *self, orr_context *context, const orr_node *item, struct orr_term *made);
  /* The rest is for `make` to set. */
  const orr_module *module;                           /* holds the operation "term"; NULL for the plugin's own */
  const orr_binding *with;                            /* numbers for further fields of that operation */
  void (*derive_made)(const void *self, double *row); /* as `derive` */
  /* Whether a derived row has no energy at any place and time. Without it, pair terms are judged by samples. */
  bool (*vanishes_made)(const void *self, const double *row);
} orr_term;

#endif
