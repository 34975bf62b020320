/* formula.h: an energy and its derivatives, as the steps that a kernel takes. Every int here is a node or a count. */
#ifndef EXPRESSION_FORMULA_H
#define EXPRESSION_FORMULA_H

#include "graph.h"
#include "program.h"

#include <orrery/term.h>

enum { MAX_COLUMNS = ORR_MAX_TERM_COLUMNS, MAX_INPUTS = 3, MAX_OUTPUTS = 4 };

typedef struct {
  graph graph;
  bool on_pairs;
  /* As traced. */
  int variable_count, variables[MAX_INPUTS], time, energy;
  /* The kernel takes the variables, or for pairs r, r2 and inverse_r, then the time and the columns. */
  int input_count, inputs[MAX_INPUTS];
  int column_count, columns[MAX_COLUMNS];
  int column_values[MAX_COLUMNS]; /* from the parameters */
  /* The slope by each variable, or for pairs the force over r; then the energy. */
  int output_count, outputs[MAX_OUTPUTS];
} formula;

/* Fills in the kernel's part. If what is fixed needs more columns than `room`, the columns are the parameters. A
 * formula `to_be_read` has no column for a mere multiple of a parameter. */
void lower(formula *f, int room, bool to_be_read);

/* Returns false if it passes a limit of program.h. */
bool program_assemble(program *code, const graph *g, int time, node_list inputs, node_list results);

static inline bool uses_time(const formula *f) {
  return f->graph.nodes[f->energy].depends & ON_TIME;
}

#endif
