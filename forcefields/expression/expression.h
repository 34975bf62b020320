/* expression.h: one item of forcefield.terms, from its text to its kernels. */
#ifndef EXPRESSION_EXPRESSION_H
#define EXPRESSION_EXPRESSION_H

#include "formula.h"

#include <orrery/expression.h>
#include <orrery/plugin.h>

enum { MAX_NAMES = 256, MAX_FILES = 3 };

/* A name that the item, the term it replaces or the atoms offer. */
typedef struct {
  const orr_node *global, *in_rows; /* its value in `parameters`, and its first in per_type, per_atom or per_term */
  const orr_term_parameter *inherited;
  const char *atom_property;
  bool is_used;
} offer;

/* An item's text, traced. */
typedef struct {
  orr_context *context;
  const orr_node *item;
  orr_geometry geometry;
  bool folds_globals; /* if not, they are parameters like any other */
  formula formula;

  int name_count; /* the variables and the time come first */
  const char *names[MAX_NAMES];
  offer offers[MAX_NAMES];
  int file_count;
  const char *file_heads[MAX_FILES];

  /* The parameters that a row holds, and their nodes. The count may pass the limit, and the rest are then missing. */
  int given_count, given_nodes[MAX_COLUMNS];
  orr_term_parameter given[MAX_COLUMNS];
} reading;

typedef struct {
  orr_expression_writer writer; /* first, so that it leads back here */
  int acts_on;
  const char *energy;

  orr_context *context;
  int columns;
  bool uses_time;
  program deriving, kernel;
  orr_source sources[2];
  orr_module module;
  orr_binding with[2];
} expression;

static inline int column_limit(orr_geometry geometry) {
  return geometry == ORR_ON_PAIRS ? ORR_MAX_PAIR_TERM_COLUMNS : ORR_MAX_TERM_COLUMNS;
}

/* reading.c. Fills in the rest from the first four members. Close the formula's graph whatever the result. */
orr_status read_expression(reading *r);
/* The offer of a name, or NULL. */
offer *find_offer(reading *r, const char *name);

/* source.c. The kernel file of a lowered formula, whose rows have `columns` numbers. */
const char *write_kernel(reading *r, int columns);
/* Lowers the formula and writes it as a plugin. */
const char *write_plugin(reading *r, const char *name);

#endif
