/* program.c: orders a graph's nodes into steps, gives them registers, and runs them on the host. */
#include "formula.h"

#include <math.h>

typedef struct {
  const graph *g;
  program *code;
  int *uses;        /* by node: those still to come */
  int *register_of; /* by node, plus one; 0 until it has one */
  bool is_busy[MAX_WORKING];
  bool fits;
} assembler;

static bool is_uniform(const graph *g, int node) {
  return !(g->nodes[node].depends & ~(unsigned)ON_TIME);
}

static int take_working(assembler *a) {
  int k = 0;
  while (k < MAX_WORKING - 1 && a->is_busy[k]) k++;
  a->fits &= !a->is_busy[k];
  a->is_busy[k] = true;
  if (k >= a->code->working_count) a->code->working_count = k + 1;
  return a->code->uniform_count + k;
}

/* Depth first, which keeps few values alive. */
static int assemble(assembler *a, int node) {
  program *code = a->code;
  if (a->register_of[node]) return a->register_of[node] - 1;
  const graph_node *n = a->g->nodes + node;
  instruction step = {.op = (uint16_t)n->op};
  for (int k = 0; k < operand_count(n->op); k++) step.operand[k] = (uint16_t)assemble(a, n->operand[k]);
  a->fits &= code->end < MAX_STEPS && (code->uniform_count < MAX_UNIFORMS || !is_uniform(a->g, node));
  if (a->fits) step.result = (uint16_t)(is_uniform(a->g, node) ? code->uniform_count++ : take_working(a));
  a->register_of[node] = step.result + 1;
  if (!a->fits) return 0;
  if (n->op == OP_CONSTANT)
    code->constants[step.result] = n->number;
  else
    code->steps[code->end++] = step;
  for (int k = 0; k < operand_count(n->op); k++)
    if (!--a->uses[n->operand[k]] && !is_uniform(a->g, n->operand[k]))
      a->is_busy[step.operand[k] - code->uniform_count] = false;
  return step.result;
}

bool program_assemble(program *code, const graph *g, int time, node_list inputs, node_list results) {
  *code = (program){.uniform_count = 1, .input_count = inputs.count, .result_count = results.count};
  assembler a = {g, code, graph_count_uses(g, results), .fits = true};
  a.register_of = orr->allocate(g->context, (size_t)g->count, sizeof *a.register_of);
  a.register_of[time] = 1;
  for (int node = 0; node < g->count; node++)
    if (a.uses[node] && is_uniform(g, node)) assemble(&a, node);
  code->uniform_end = code->end;
  for (int k = 0; k < inputs.count; k++) {
    a.register_of[inputs.nodes[k]] = take_working(&a) + 1;
    a.uses[inputs.nodes[k]]++; /* so that the caller finds them unchanged */
  }
  for (int k = 0; k < results.count; k++) {
    code->force_end = code->end;
    code->results[k] = assemble(&a, results.nodes[k]);
  }
  orr->release(g->context, a.uses);
  orr->release(g->context, a.register_of);
  return a.fits;
}

bool program_is_finite(const program *code) {
  for (int k = 0; k < code->uniform_count; k++)
    if (!isfinite(code->constants[k])) return false;
  return true;
}

static void run_steps(const program *code, int begin, int end, double *registers) {
  for (const instruction *step = code->steps + begin; step < code->steps + end; step++)
    registers[step->result] =
        operate(step->op, registers[step->operand[0]], registers[step->operand[1]], registers[step->operand[2]]);
}

void program_uniforms(const program *code, double time, double *registers) {
  memcpy(registers, code->constants, (size_t)code->uniform_count * sizeof *registers);
  registers[0] = time;
  run_steps(code, 0, code->uniform_end, registers);
}

void program_run(const program *code, double time, const double *inputs, double *results) {
  double registers[MAX_UNIFORMS + MAX_WORKING];
  program_uniforms(code, time, registers);
  memcpy(registers + code->uniform_count, inputs, (size_t)code->input_count * sizeof *inputs);
  run_steps(code, code->uniform_end, code->end, registers);
  for (int k = 0; k < code->result_count; k++) results[k] = registers[code->results[k]];
}

static bool gives_zero(operation op, bool a, bool b, bool c) {
  switch (op) {
  case OP_ADD:
  case OP_SUBTRACT: return a && b;
  case OP_MULTIPLY: return a || b;
  case OP_MULTIPLY_ADD: return (a || b) && c;
  case OP_WHERE: return a ? c : b && c;
  case OP_SQRT:
  case OP_ABS: return a;
  default: return false;
  }
}

bool program_vanishes(const program *code, const bool *is_zero_input) {
  bool is_zero[MAX_UNIFORMS + MAX_WORKING] = {0};
  for (int k = 1; k < code->uniform_count; k++) is_zero[k] = code->constants[k] == 0;
  memcpy(is_zero + code->uniform_count, is_zero_input, (size_t)code->input_count * sizeof *is_zero);
  for (const instruction *step = code->steps; step < code->steps + code->end; step++)
    is_zero[step->result] =
        gives_zero(step->op, is_zero[step->operand[0]], is_zero[step->operand[1]], is_zero[step->operand[2]]);
  for (int k = 0; k < code->result_count; k++)
    if (!is_zero[code->results[k]]) return false;
  return true;
}
