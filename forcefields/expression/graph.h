/* graph.h: formulas as a graph in which equal nodes are one node. A node is its index, and follows its operands. */
#ifndef EXPRESSION_GRAPH_H
#define EXPRESSION_GRAPH_H

#include "operations.h"

#include <orrery/host.h>

enum { MAX_NODES = 100000, MAX_DEPTH = 1000 };
/* The first two nodes. An unused operand is ZERO. */
enum { ZERO, ONE };
enum { ON_PARAMETERS = 1, ON_TIME = 2, ON_GEOMETRY = 4 };

typedef struct {
  operation op;
  int operand[3];
  double number;    /* of a constant */
  const char *name; /* of an input; others may have one for generated code */
  unsigned depends; /* ON_* */
  int depth;
} graph_node;

typedef struct {
  orr_context *context;
  graph_node *nodes;
  int count;
  int *buckets;
  bool is_too_large; /* from then on, every new node is ZERO */
} graph;

typedef struct {
  const int *nodes;
  int count;
} node_list;

void graph_open(graph *g, orr_context *context);
void graph_close(graph *g);

int graph_constant(graph *g, double number);
/* A new node each time. */
int graph_input(graph *g, const char *name, unsigned depends);
/* The node as it is given, or a constant if its operands are. */
int graph_apply(graph *g, operation op, int a, int b, int c);
/* For each node, how many of the roots and the nodes that they need refer to it. The caller releases it. */
int *graph_count_uses(const graph *g, node_list roots);

/* Text that lasts as long as the simulation. */
const char *lasting_text(orr_context *context, const char *format, ...) ORR_PRINTF(2);

int operand_count(operation op);
double operate(operation op, double a, double b, double c);

static inline bool is_constant(const graph *g, int node) {
  return g->nodes[node].op == OP_CONSTANT;
}

/* It is the same throughout a run. */
static inline bool is_fixed(const graph *g, int node) {
  return g->nodes[node].depends <= ON_PARAMETERS;
}

#endif
