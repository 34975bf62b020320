/* algebra.c: sums, products and powers in their normal form. */
#include "algebra.h"

#include <math.h>
#include <stdlib.h>

/* (sigma / r)^n is taken apart only up to this power, since sigma^n and r^-n must each fit in a float. */
enum { MAX_SPLIT_POWER = 16, MAX_WHOLE_POWER = 1024 };

static int group(graph *g, int node) {
  return graph_apply(g, OP_GROUP, node, ZERO, ZERO);
}

static void include_factor(product *p, int base, int power) {
  int k = 0;
  while (k < p->count && p->factors[k].base < base) k++;
  if (k == p->count || p->factors[k].base != base) {
    memmove(p->factors + k + 1, p->factors + k, (size_t)(p->count++ - k) * sizeof(factor));
    p->factors[k] = (factor){base, 0};
  }
  p->factors[k].power += power;
  if (!p->factors[k].power) memmove(p->factors + k, p->factors + k + 1, (size_t)(--p->count - k) * sizeof(factor));
}

static void include_factors(const graph *g, product *p, int node) {
  const graph_node *n = g->nodes + node;
  if (n->op == OP_CONSTANT) {
    p->number *= n->number;
  } else if (n->op == OP_MULTIPLY) {
    include_factors(g, p, n->operand[0]);
    include_factors(g, p, n->operand[1]);
  } else if (n->op == OP_WHOLE_POWER) {
    include_factor(p, n->operand[0], (int)g->nodes[n->operand[1]].number);
  } else {
    include_factor(p, node, 1);
  }
}

product product_of(const graph *g, int node) {
  product p = {.number = 1};
  include_factors(g, &p, node);
  return p;
}

int node_of(graph *g, const product *p) {
  int node = graph_constant(g, p->number);
  for (const factor *f = p->factors; node != ZERO && f < p->factors + p->count; f++) {
    const int raised =
        f->power == 1 ? f->base : graph_apply(g, OP_WHOLE_POWER, f->base, graph_constant(g, f->power), ZERO);
    node = node == ONE ? raised : graph_apply(g, OP_MULTIPLY, node, raised, ZERO);
  }
  return node;
}

product part_of(const graph *g, int node, bool fixed) {
  const product whole = product_of(g, node);
  product part = {.number = fixed ? whole.number : 1};
  for (int k = 0; k < whole.count; k++)
    if (is_fixed(g, whole.factors[k].base) == fixed) part.factors[part.count++] = whole.factors[k];
  return part;
}

static int node_of_part(graph *g, int node, bool fixed) {
  const product part = part_of(g, node, fixed);
  return node_of(g, &part);
}

static bool is_within_limits(const graph *g, const product *p) {
  for (const factor *f = p->factors; f < p->factors + p->count; f++)
    if (abs(f->power) > (g->nodes[f->base].op == OP_GROUP ? MAX_WHOLE_POWER : MAX_SPLIT_POWER)) return false;
  return p->count <= MAX_FACTORS;
}

int multiply(graph *g, int a, int b) {
  product p = product_of(g, a);
  include_factors(g, &p, b);
  return is_within_limits(g, &p) ? node_of(g, &p) : multiply(g, group(g, a), group(g, b));
}

int scale(graph *g, double number, int a) {
  return multiply(g, graph_constant(g, number), a);
}

int divide(graph *g, int a, int b) {
  return multiply(g, a, raise_to(g, b, -1));
}

int raise_to(graph *g, int base, double exponent) {
  if (exponent == 0) return ONE;
  if (is_constant(g, base) || !(fabs(exponent) <= 0.5 * MAX_WHOLE_POWER) || 2 * exponent != round(2 * exponent))
    return graph_apply(g, OP_POWER, base, graph_constant(g, exponent), ZERO);
  if (exponent != round(exponent)) return raise_to(g, call(g, OP_SQRT, base), 2 * exponent);
  product p = product_of(g, base);
  p.number = pow(p.number, exponent);
  for (int k = 0; k < p.count; k++) p.factors[k].power *= (int)exponent;
  return is_within_limits(g, &p) ? node_of(g, &p) : raise_to(g, group(g, base), exponent);
}

int power(graph *g, int base, int exponent) {
  if (is_constant(g, exponent)) return raise_to(g, base, g->nodes[exponent].number);
  return graph_apply(g, OP_POWER, base, exponent, ZERO);
}

int where(graph *g, int condition, int if_true, int if_false) {
  if (is_constant(g, condition) || if_true == if_false) return condition == ZERO ? if_false : if_true;
  return graph_apply(g, OP_WHERE, condition, if_true, if_false);
}

int call(graph *g, operation op, int a) {
  return graph_apply(g, op, a, ZERO, ZERO);
}

int inner_sum(const graph *g, int node) {
  const product varying = part_of(g, node, false);
  int found = ZERO;
  for (const factor *f = varying.factors; f < varying.factors + varying.count; f++) {
    if (g->nodes[f->base].op == OP_INPUT) continue;
    if (found != ZERO || g->nodes[f->base].op != OP_ADD || f->power != 1) return ZERO;
    found = f->base;
  }
  return found;
}

static void include_term(graph *g, sum *s, int term) {
  if (term == ZERO) return;
  const int varying = node_of_part(g, term, false);
  for (int k = 0; k < s->count; k++) {
    if (node_of_part(g, s->terms[k], false) != varying) continue;
    s->terms[k] = multiply(g, add(g, node_of_part(g, s->terms[k], true), node_of_part(g, term, true)), varying);
    if (s->terms[k] == ZERO) s->terms[k] = s->terms[--s->count];
    return;
  }
  s->overflows |= s->count == MAX_TERMS;
  if (!s->overflows) s->terms[s->count++] = term;
}

/* Includes each term of `node` times `outside`. */
static void include_terms(graph *g, sum *s, int outside, int node) {
  if (g->nodes[node].op == OP_ADD && !is_fixed(g, node)) {
    include_terms(g, s, outside, g->nodes[node].operand[0]);
    include_terms(g, s, outside, g->nodes[node].operand[1]);
  } else {
    include_term(g, s, multiply(g, outside, node));
  }
}

static void include_multiplied_out(graph *g, sum *s, int node) {
  const int inner = inner_sum(g, node);
  if (inner == ZERO)
    include_term(g, s, node);
  else
    include_terms(g, s, divide(g, node, inner), inner);
}

sum terms_of(graph *g, int node) {
  sum s = {0};
  include_multiplied_out(g, &s, node);
  return s;
}

/* The host computes these once, so only multiples of one thing are worth joining. */
static int add_fixed(graph *g, int a, int b) {
  product p = product_of(g, a);
  const product q = product_of(g, b);
  if (p.count != q.count || memcmp(p.factors, q.factors, (size_t)p.count * sizeof(factor)) != 0)
    return graph_apply(g, OP_ADD, a, b, ZERO);
  p.number += q.number;
  return node_of(g, &p);
}

static int compare_nodes(const void *a, const void *b) {
  return *(const int *)a - *(const int *)b;
}

int add(graph *g, int a, int b) {
  if (a == ZERO || b == ZERO) return a == ZERO ? b : a;
  if (is_fixed(g, a) && is_fixed(g, b)) return add_fixed(g, a, b);
  sum s = terms_of(g, a);
  include_multiplied_out(g, &s, b);
  if (s.overflows) return add(g, group(g, a), group(g, b));
  qsort(s.terms, (size_t)s.count, sizeof *s.terms, compare_nodes);
  int node = s.count ? s.terms[0] : ZERO;
  for (int k = 1; k < s.count; k++) node = graph_apply(g, OP_ADD, node, s.terms[k], ZERO);
  return node;
}

int subtract(graph *g, int a, int b) {
  return add(g, a, scale(g, -1, b));
}
