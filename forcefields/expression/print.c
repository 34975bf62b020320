/* print.c: writes C that a person can follow. A node gets a local if it is shared, has a name or would make a long
 * line. */
#include "print.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_IN_A_LINE = 5 }; /* operations */
typedef enum { AS_CALL, AS_PRODUCT, AS_SUM, AS_CHOICE } binding;

static const char *code_of(operation op) {
#define CODE_ROW(name, operands, code) [OP_##name] = #code,
  static const char *const codes[] = {OPERATIONS(CODE_ROW)};
  return codes[op];
}

static binding binding_of(operation op) {
  const char *code = code_of(op);
  if (!code || !strpbrk(code, "?+-*/")) return AS_CALL;
  return strchr(code, '?') ? AS_CHOICE : strpbrk(code, "+-") ? AS_SUM : AS_PRODUCT;
}

static operation printed_op(const printer *p, int node) {
  const graph_node *n = p->g->nodes + node;
  return n->op == OP_WHOLE_POWER && p->g->nodes[n->operand[1]].number == -1 ? OP_RECIPROCAL : n->op;
}

static bool is_root(node_list roots, int node) {
  for (int k = 0; k < roots.count; k++)
    if (roots.nodes[k] == node) return true;
  return false;
}

static bool is_double(const printer *p, int node) {
  return p->g->nodes[node].depends == ON_TIME;
}

/* The fewest digits that read back the same. */
static void print_number(FILE *out, double number, bool in_double) {
  char text[32];
  for (int digits = 15; digits <= 17; digits++) {
    snprintf(text, sizeof text, "%.*g", digits, number);
    if (strtod(text, NULL) == number) break;
  }
  const double inverse = round(1 / number);
  if (in_double)
    fprintf(out, strpbrk(text, ".e") ? "%s" : "%s.0", text);
  else if (strlen(text) > 10 && fabs(inverse) < 1000 && 1 / inverse == number)
    fprintf(out, "ORR_R(1.0 / %g)", inverse);
  else
    fprintf(out, "ORR_R(%s)", text);
}

static void print_operation(const printer *p, int node);

/* Anything that binds more loosely than `loosest` goes in parentheses. */
static void print_operand(const printer *p, int node, bool in_double, binding loosest) {
  const graph_node *n = p->g->nodes + node;
  const bool is_cast = is_double(p, node) && !in_double;
  const bool is_inline = n->op > OP_INPUT && !p->local_of[node];
  const bool is_enclosed = is_cast || (is_inline && binding_of(printed_op(p, node)) > loosest);
  fputs(is_cast ? "ORR_R(" : is_enclosed ? "(" : "", p->out);
  if (n->op == OP_CONSTANT)
    print_number(p->out, n->number, in_double);
  else if (is_inline)
    print_operation(p, node);
  else if (n->name)
    fputs(n->name, p->out);
  else
    fprintf(p->out, "part_%d", p->local_of[node]);
  if (is_enclosed) fputc(')', p->out);
}

/* What may stand, without parentheses, for the operand at `at` in an operation's code. */
static binding room_at(const char *code, const char *at) {
  if (!strpbrk(code, "?+-*/")) return AS_CHOICE;
  if (at == code) return at[1] && at[2] == '*' ? AS_PRODUCT : AS_SUM;
  const char *before = at - code >= 2 ? at - 2 : code;
  return strchr("*/", *before) ? AS_CALL : strchr("+-", *before) ? AS_PRODUCT : AS_SUM;
}

/* In double, the C library's functions stand in for the kernels'. */
static void print_operation(const printer *p, int node) {
  const graph_node *n = p->g->nodes + node;
  const bool in_double = is_double(p, node);
  const char *code = in_double && n->op == OP_RSQRT ? "(1 / sqrt(a))" : code_of(printed_op(p, node));
  if (in_double && !strncmp(code, "orr_", strlen("orr_"))) code += strlen("orr_");
  if (in_double && n->op == OP_ABS) fputc('f', p->out);
  for (const char *at = code; *at; at++) {
    const bool is_operand = strchr("abc", *at) && !isalnum(at[1]) && (at == code || !isalnum(at[-1]));
    if (!is_operand)
      fputc(*at, p->out);
    else
      print_operand(p, n->operand[*at - 'a'], in_double, n->op == OP_GROUP ? AS_CALL : room_at(code, at));
  }
}

void print_locals(printer *p, node_list roots) {
  const graph *g = p->g;
  p->uses = graph_count_uses(g, roots);
  p->local_of = orr->allocate(g->context, (size_t)g->count, sizeof *p->local_of);
  int *length = orr->allocate(g->context, (size_t)g->count, sizeof *length), local_count = 0;
  for (int node = 0; node < g->count; node++) {
    const graph_node *n = g->nodes + node;
    if (!p->uses[node] || n->op <= OP_INPUT) continue;
    length[node] = 1 + length[n->operand[0]] + length[n->operand[1]] + length[n->operand[2]];
    if (p->uses[node] == 1 && !n->name && (length[node] < MOST_IN_A_LINE || is_root(roots, node))) continue;
    length[node] = 0;
    p->local_of[node] = n->name ? -1 : ++local_count;
    fprintf(p->out, "  const %s ", is_double(p, node) ? "double" : "orr_real");
    print_operand(p, node, is_double(p, node), AS_CHOICE);
    fputs(" = ", p->out);
    print_operation(p, node);
    fputs(";\n", p->out);
  }
  orr->release(g->context, length);
}

void print_value(const printer *p, int node) {
  print_operand(p, node, false, AS_CHOICE);
}

void print_finish(printer *p) {
  orr->release(p->g->context, p->uses);
  orr->release(p->g->context, p->local_of);
}
