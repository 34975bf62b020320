/* lower.c: turns the normal form into few steps. Whatever is fixed becomes a column that the host computes, sums are
 * nested as in Horner's rule, and powers become products. */
#include "algebra.h"
#include "formula.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
  formula *f;
  graph *g;
  bool hoists; /* if not, the columns are the parameters themselves */
  bool to_be_read;
  int room;     /* for columns; -1 once it has run out */
  int *lowered; /* by node, plus one; 0 until known */
  /* Column k holds number[k] times the node unit[k]. */
  int unit[MAX_COLUMNS];
  double number[MAX_COLUMNS];
} lowering;

static int lower_node(lowering *l, int node);

static int times(graph *g, int a, int b) {
  if (a == ONE || b == ONE) return a == ONE ? b : a;
  return graph_apply(g, OP_MULTIPLY, a, b, ZERO);
}

static int plus(graph *g, int a, int b) {
  const int minus_one = graph_constant(g, -1), operands[] = {a, b};
  for (int k = 0; k < 2; k++) {
    const graph_node n = g->nodes[operands[k]];
    if (n.op != OP_MULTIPLY || n.name) continue;
    if (n.operand[0] != minus_one && n.operand[1] != minus_one)
      return graph_apply(g, OP_MULTIPLY_ADD, n.operand[0], n.operand[1], operands[1 - k]);
    return graph_apply(g, OP_SUBTRACT, operands[1 - k], n.operand[n.operand[0] == minus_one], ZERO);
  }
  return graph_apply(g, OP_ADD, a, b, ZERO);
}

/* Coefficients that differ only by a number share a column, unless that number would strain a float's range. */
static bool serves(const lowering *l, int column, int unit, double number) {
  const double most = 1e12, ratio = fabs(number / l->number[column]);
  return l->unit[column] == unit && ratio < most && ratio > 1 / most;
}

static int lower_coefficient(lowering *l, product coefficient) {
  formula *f = l->f;
  const double number = coefficient.number;
  if (!coefficient.count) return graph_constant(l->g, number);
  coefficient.number = 1;
  const int unit = node_of(l->g, &coefficient);
  const double held = l->to_be_read && l->g->nodes[unit].op == OP_INPUT ? 1 : number;
  int k = 0;
  while (k < f->column_count && !serves(l, k, unit, held)) k++;
  if (k >= l->room) {
    l->room = -1;
    return ONE;
  }
  if (k == f->column_count) {
    l->unit[k] = unit, l->number[k] = held;
    f->column_values[k] = scale(l->g, l->number[k], unit);
    f->columns[f->column_count++] = graph_input(l->g, NULL, ON_PARAMETERS);
  }
  return times(l->g, graph_constant(l->g, number / l->number[k]), f->columns[k]);
}

/* Calls it inverse_r6, say. */
static int named_power(lowering *l, int node, int base, int power) {
  graph_node *nodes = l->g->nodes;
  if (nodes[base].op != OP_INPUT || nodes[base].depends != ON_GEOMETRY || nodes[node].name || node == ZERO) return node;
  const char *dot = strchr(nodes[base].name, '.');
  nodes[node].name = lasting_text(l->g->context, abs(power) > 1 ? "%s%s%d" : "%s%s", power < 0 ? "inverse_" : "",
                                  dot ? dot + 1 : nodes[base].name, abs(power));
  return node;
}

static int lower_power(lowering *l, int base, int power) {
  graph *g = l->g;
  const graph_node n = g->nodes[base];
  if (l->f->on_pairs && base == l->f->variables[0] && (power == 2 || power == -1))
    return l->f->inputs[power == 2 ? 1 : 2];
  if (n.op == OP_SQRT && power == 2) return lower_node(l, n.operand[0]);
  if (n.op == OP_SQRT && power == -1) return call(g, OP_RSQRT, lower_node(l, n.operand[0]));
  if (power == 1) return lower_node(l, base);
  if (power == -1) return named_power(l, call(g, OP_RECIPROCAL, lower_node(l, base)), base, -1);
  int part = power < 0 ? -1 : 1;
  while (2 * abs(part) < abs(power)) part *= 2;
  const int high = lower_power(l, base, part), low = 2 * part == power ? high : lower_power(l, base, power - part);
  return named_power(l, times(g, high, low), base, power);
}

static bool is_hoisted(const lowering *l, int node) {
  return l->hoists && is_fixed(l->g, node);
}

/* Factors that depend only on the time go together, as they are computed once for all atoms. */
static int lower_product(lowering *l, int node) {
  const product whole = product_of(l->g, node);
  product coefficient = {.number = whole.number};
  for (const factor *f = whole.factors; f < whole.factors + whole.count; f++)
    if (is_hoisted(l, f->base)) coefficient.factors[coefficient.count++] = *f;
  int result = lower_coefficient(l, coefficient);
  for (int on_time = 1; on_time >= 0; on_time--)
    for (const factor *f = whole.factors; f < whole.factors + whole.count; f++)
      if (!is_hoisted(l, f->base) && (l->g->nodes[f->base].depends == ON_TIME) == on_time)
        result = times(l->g, result, lower_power(l, f->base, f->power));
  return result;
}

/* The power of `common.base` in a term, if it has the sign of `common.power`; else 0. */
static int power_in(const graph *g, int term, factor common) {
  const product p = product_of(g, term);
  for (const factor *f = p.factors; f < p.factors + p.count; f++)
    if (f->base == common.base && f->power * common.power > 0) return f->power;
  return 0;
}

/* The varying factor that most terms share. Its power is 0 if no two share one. */
static factor commonest_factor(const graph *g, const sum *s) {
  factor best = {ZERO, 0};
  int most = 1;
  for (int k = 0; k < s->count; k++) {
    product p = part_of(g, s->terms[k], false);
    for (factor *f = p.factors; f < p.factors + p.count; f++) {
      int sharing = 0;
      for (int other = 0; other < s->count; other++) {
        const int power = power_in(g, s->terms[other], *f);
        sharing += power != 0;
        if (power && abs(power) < abs(f->power)) f->power = power;
      }
      if (sharing > most) most = sharing, best = *f;
    }
  }
  return best;
}

static int without_factor(graph *g, int term, factor common) {
  const product whole = product_of(g, term);
  product rest = {.number = whole.number};
  for (int k = 0; k < whole.count; k++) {
    factor f = whole.factors[k];
    if (f.base == common.base) f.power -= common.power;
    if (f.power) rest.factors[rest.count++] = f;
  }
  return node_of(g, &rest);
}

static int lower_sum(lowering *l, const sum *s) {
  const factor common = commonest_factor(l->g, s);
  if (!common.power) {
    int result = s->count ? lower_product(l, s->terms[0]) : ZERO;
    for (int k = 1; k < s->count; k++) result = plus(l->g, result, lower_product(l, s->terms[k]));
    return result;
  }
  sum inside = {0}, outside = {0};
  for (int k = 0; k < s->count; k++)
    if (power_in(l->g, s->terms[k], common))
      inside.terms[inside.count++] = without_factor(l->g, s->terms[k], common);
    else
      outside.terms[outside.count++] = s->terms[k];
  const int nested = lower_sum(l, &inside), result = times(l->g, nested, lower_power(l, common.base, common.power));
  return outside.count ? plus(l->g, result, lower_sum(l, &outside)) : result;
}

/* A sum whose terms all have coefficients takes in an outer one for free. */
static bool absorbs_factors(graph *g, int inner) {
  const sum s = terms_of(g, inner);
  for (int k = 0; k < s.count; k++) {
    const product coefficient = part_of(g, s.terms[k], true);
    if (!coefficient.count && fabs(coefficient.number) == 1) return false;
  }
  return true;
}

static int lower_polynomial(lowering *l, int node) {
  const int inner = inner_sum(l->g, node);
  if (inner == ZERO || (inner != node && !absorbs_factors(l->g, inner))) return lower_product(l, node);
  const sum s = terms_of(l->g, node);
  return lower_sum(l, &s);
}

static int lower_anew(lowering *l, int node) {
  const graph_node n = l->g->nodes[node];
  if (n.op == OP_CONSTANT || is_hoisted(l, node)) return lower_product(l, node);
  if (n.op == OP_INPUT && n.depends == ON_PARAMETERS) return lower_coefficient(l, product_of(l->g, node));
  if (n.op == OP_INPUT) return node;
  if (n.op == OP_MULTIPLY || n.op == OP_WHOLE_POWER || (n.op == OP_ADD && !is_fixed(l->g, node)))
    return lower_polynomial(l, node);
  int operands[3] = {ZERO, ZERO, ZERO};
  for (int k = 0; k < operand_count(n.op); k++) operands[k] = lower_node(l, n.operand[k]);
  return n.op == OP_GROUP ? operands[0] : graph_apply(l->g, n.op, operands[0], operands[1], operands[2]);
}

static int lower_node(lowering *l, int node) {
  if (!l->lowered[node] && !l->g->is_too_large) l->lowered[node] = lower_anew(l, node) + 1;
  return l->g->is_too_large ? ZERO : l->lowered[node] - 1;
}

/* Forces come first, so the columns hold their coefficients. */
static bool lower_outputs(lowering l, const int *outputs) {
  formula *f = l.f;
  const graph *g = l.g;
  l.lowered = orr->allocate(g->context, MAX_NODES, sizeof *l.lowered);
  f->column_count = 0;
  for (int k = 0; k < f->output_count; k++) f->outputs[k] = lower_node(&l, outputs[k]);
  orr->release(g->context, l.lowered);
  return l.room >= 0;
}

void lower(formula *f, int room, bool to_be_read) {
  graph *g = &f->graph;
  int outputs[MAX_OUTPUTS];
  f->input_count = f->variable_count;
  f->output_count = f->variable_count + 1;
  for (int k = 0; k < f->variable_count; k++) {
    f->inputs[k] = f->variables[k];
    outputs[k] = derivative(g, f->energy, f->variables[k]);
  }
  outputs[f->variable_count] = f->energy;
  if (f->on_pairs) {
    f->input_count = 3;
    f->inputs[1] = graph_input(g, "r2", ON_GEOMETRY);
    f->inputs[2] = graph_input(g, "inverse_r", ON_GEOMETRY);
    outputs[0] = scale(g, -1, divide(g, outputs[0], f->variables[0]));
  }
  if (!lower_outputs((lowering){f, g, .hoists = true, .to_be_read = to_be_read, .room = room}, outputs))
    lower_outputs((lowering){f, g, .room = MAX_COLUMNS}, outputs);
}
