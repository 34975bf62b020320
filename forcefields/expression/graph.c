/* graph.c: stores nodes, finds equal ones and folds constants. */
#include "graph.h"

#include <stdarg.h>
#include <stdio.h>

#define ORR_DOUBLE 1
#include <orrery/kernel/real.h>

enum { BUCKET_BITS = 18, BUCKETS = 1 << BUCKET_BITS };
_Static_assert(BUCKETS > 2 * MAX_NODES, "the hash table must stay sparse");

const char *lasting_text(orr_context *context, const char *format, ...) {
  va_list values, again;
  va_start(values, format);
  va_copy(again, values);
  const size_t size = (size_t)vsnprintf(NULL, 0, format, values) + 1;
  char *text = orr->allocate(context, size, 1);
  vsnprintf(text, size, format, again);
  va_end(again);
  va_end(values);
  return text;
}

int operand_count(operation op) {
#define COUNT_ROW(name, operands, code) [OP_##name] = (operands),
  static const int counts[] = {OPERATIONS(COUNT_ROW)};
  return counts[op];
}

double operate(operation op, double a, double b, double c) {
#define OPERATE_CASE(name, operands, code) \
  case OP_##name: return (code);
  switch (op) {
    OPERATIONS(OPERATE_CASE) /* NOLINT(bugprone-branch-clone): the powers differ only to the algebra */
  default: return NAN;
  }
}

static uint64_t bits_of(double number) {
  uint64_t bits;
  memcpy(&bits, &number, sizeof bits);
  return bits;
}

static int append(graph *g, graph_node node) {
  g->is_too_large |= g->count == MAX_NODES || node.depth > MAX_DEPTH;
  if (g->is_too_large) return ZERO;
  g->nodes[g->count] = node;
  return g->count++;
}

/* A bucket holds a node's index plus one. */
static int find_or_append(graph *g, graph_node node) {
  const uint64_t spread = 0x9E3779B97F4A7C15;
  uint64_t hash = (bits_of(node.number) >> 32 ^ bits_of(node.number) ^ node.op) * spread;
  for (int k = 0; k < 3; k++) hash = (hash + (uint64_t)node.operand[k]) * spread;
  size_t bucket = hash >> (64 - BUCKET_BITS);
  for (; g->buckets[bucket]; bucket = (bucket + 1) % BUCKETS) {
    const graph_node *other = g->nodes + g->buckets[bucket] - 1;
    if (other->op == node.op && bits_of(other->number) == bits_of(node.number) &&
        !memcmp(other->operand, node.operand, sizeof node.operand))
      return g->buckets[bucket] - 1;
  }
  const int index = append(g, node);
  if (!g->is_too_large) g->buckets[bucket] = index + 1;
  return index;
}

void graph_open(graph *g, orr_context *context) {
  *g = (graph){.context = context,
               .nodes = orr->allocate(context, MAX_NODES, sizeof *g->nodes),
               .buckets = orr->allocate(context, BUCKETS, sizeof *g->buckets)};
  graph_constant(g, 0);
  graph_constant(g, 1);
}

void graph_close(graph *g) {
  orr->release(g->context, g->nodes);
  orr->release(g->context, g->buckets);
}

int graph_constant(graph *g, double number) {
  return find_or_append(g, (graph_node){.op = OP_CONSTANT, .number = number == 0 ? 0 : number});
}

int graph_input(graph *g, const char *name, unsigned depends) {
  return append(g, (graph_node){.op = OP_INPUT, .name = name, .depends = depends});
}

int graph_apply(graph *g, operation op, int a, int b, int c) {
  const bool swaps = (op == OP_ADD || op == OP_MULTIPLY) && a > b;
  graph_node node = {.op = op, .operand = {swaps ? b : a, swaps ? a : b, c}};
  for (int k = 0; k < 3; k++) {
    node.depends |= g->nodes[node.operand[k]].depends;
    node.depth = orr_max_int(node.depth, g->nodes[node.operand[k]].depth + 1);
  }
  if (node.depends) return find_or_append(g, node);
  return graph_constant(g, operate(op, g->nodes[a].number, g->nodes[b].number, g->nodes[c].number));
}

int *graph_count_uses(const graph *g, node_list roots) {
  int *uses = orr->allocate(g->context, (size_t)g->count, sizeof *uses);
  for (int k = 0; k < roots.count; k++) uses[roots.nodes[k]]++;
  for (int node = g->count - 1; node >= 0; node--)
    for (int k = 0; uses[node] && k < operand_count(g->nodes[node].op); k++) uses[g->nodes[node].operand[k]]++;
  return uses;
}
