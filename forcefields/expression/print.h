/* print.h: nodes as statements of kernel code. Functions of the time alone are computed in double precision. */
#ifndef EXPRESSION_PRINT_H
#define EXPRESSION_PRINT_H

#include "graph.h"

#include <stdio.h>

typedef struct {
  const graph *g;
  FILE *out;
  int *uses;
  int *local_of; /* by node: the number of its local, or 0 if it is written where it is used */
} printer;

/* Declares the locals that the roots need, inside a function in which every input's name has a meaning. */
void print_locals(printer *p, node_list roots);
/* One of those roots, as an expression. */
void print_value(const printer *p, int node);
void print_finish(printer *p);

#endif
