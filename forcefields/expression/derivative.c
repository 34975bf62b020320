/* derivative.c: the rules of differentiation. */
#include "algebra.h"

#include <math.h>

/* Where the inner function is flat on one side, as max(0, x) is, the outer one's slope may be infinite there. */
static int chain(graph *g, int outer, int inner) {
  const graph_node n = g->nodes[inner];
  if (n.op != OP_WHERE || (n.operand[1] != ZERO && n.operand[2] != ZERO)) return multiply(g, outer, inner);
  return where(g, n.operand[0], multiply(g, outer, n.operand[1]), multiply(g, outer, n.operand[2]));
}

static int squared(graph *g, int a) {
  return raise_to(g, a, 2);
}

static int erf_slope(graph *g, int a) {
  return scale(g, M_2_SQRTPI, call(g, OP_EXP, scale(g, -1, squared(g, a))));
}

/* The derivative of a node by its first or second operand. */
static int partial(graph *g, int node, bool by_first) {
  const int a = g->nodes[node].operand[0], b = g->nodes[node].operand[1];
  switch (g->nodes[node].op) {
  case OP_GROUP:
  case OP_ADD: return ONE;
  case OP_MULTIPLY: return by_first ? b : a;
  case OP_WHOLE_POWER:
  case OP_POWER:
    return by_first ? multiply(g, b, power(g, a, subtract(g, b, ONE))) : multiply(g, node, call(g, OP_LOG, a));
  case OP_SQRT: return scale(g, 0.5, raise_to(g, node, -1));
  case OP_EXP: return node;
  case OP_LOG: return raise_to(g, a, -1);
  case OP_SIN: return call(g, OP_COS, a);
  case OP_COS: return scale(g, -1, call(g, OP_SIN, a));
  case OP_ATAN2: return divide(g, by_first ? b : scale(g, -1, a), add(g, squared(g, a), squared(g, b)));
  case OP_TANH: return subtract(g, ONE, squared(g, node));
  case OP_ERF: return erf_slope(g, a);
  case OP_ERFC: return scale(g, -1, erf_slope(g, a));
  case OP_ABS: return subtract(g, graph_apply(g, OP_BELOW, ZERO, a, ZERO), graph_apply(g, OP_BELOW, a, ZERO, ZERO));
  default: return ZERO; /* steps */
  }
}

static int slope_of(graph *g, int node, const int *slopes) {
  const graph_node n = g->nodes[node];
  if (n.op == OP_WHERE) return where(g, n.operand[0], slopes[n.operand[1]], slopes[n.operand[2]]);
  int slope = ZERO;
  for (int k = 0; k < operand_count(n.op); k++)
    if (slopes[n.operand[k]] != ZERO) slope = add(g, slope, chain(g, partial(g, node, k == 0), slopes[n.operand[k]]));
  return slope;
}

int derivative(graph *g, int node, int input) {
  int *uses = graph_count_uses(g, (node_list){&node, 1}),
      *slopes = orr->allocate(g->context, (size_t)node + 1, sizeof *slopes);
  for (int k = 0; k <= node; k++)
    if (uses[k]) slopes[k] = k == input ? ONE : slope_of(g, k, slopes);
  const int slope = slopes[node];
  orr->release(g->context, uses);
  orr->release(g->context, slopes);
  return slope;
}
