/* compile.c: traces a formula of variables, differentiates it, and writes it for both devices. */
#include "compile.h"

#include "algebra.h"
#include "formula.h"
#include "print.h"
#include "trace.h"

#include <stdlib.h>

typedef struct {
  compiled_formula *formula;
  orr_collective *owner;
  const orr_variables *all;
  graph graph;
  int time, inputs[ORR_MAX_INPUTS], coefficients[MAX_COEFFICIENTS];
  bool has_too_many;
} tracing;

static orr_variable *find_variable(const orr_variables *all, const char *name) {
  ORR_EACH_VARIABLE(variable, all) {
    if (!strcmp(variable->base.name, name)) return variable;
  }
  return NULL;
}

static int input_node(tracing *t, orr_variable *variable) {
  orr_collective *owner = t->owner;
  for (int k = 0; k < owner->input_count; k++)
    if (owner->inputs[k] == variable) return t->inputs[k];
  t->has_too_many |= owner->input_count == ORR_MAX_INPUTS;
  if (t->has_too_many) return ONE;
  const int k = owner->input_count++;
  owner->inputs[k] = variable;
  return t->inputs[k] = graph_input(&t->graph, lasting_text(owner->context, "x[%d]", k), ON_GEOMETRY);
}

static int find_name(void *user, const char *name) {
  tracing *t = user;
  const int *coefficient = t->coefficients;
  ORR_EACH_CHILD(value, t->formula->parameters) {
    if (!strcmp(value->key, name)) return *coefficient;
    coefficient++;
  }
  orr_variable *variable = find_variable(t->all, name);
  return variable ? input_node(t, variable) : strcmp(name, "t") == 0 ? t->time : -1;
}

static orr_status read_parameters(tracing *t) {
  static const orr_parameter any_number = {.type = ORR_NUMBER, .unit = ORR_ANY_UNIT};
  compiled_formula *formula = t->formula;
  orr_context *context = t->owner->context;
  const orr_node *given = formula->parameters;
  if (given && (given->text || (given->count && given->kind != ORR_NODE_MAPPING) || given->count > MAX_COEFFICIENTS))
    return orr->reject_at(context, given, "expected up to %d numbers by name", MAX_COEFFICIENTS);
  ORR_EACH_CHILD(value, given) {
    const int k = formula->coefficient_count++;
    if (find_variable(t->all, value->key) || !strcmp(value->key, "t"))
      return orr->reject_at(context, value, "'%s' is a variable, so the parameter needs another name", value->key);
    ORR_TRY(orr->read_value(context, value, &any_number, &formula->coefficients[k]));
    t->coefficients[k] = graph_input(&t->graph, lasting_text(context, "p[%d]", k), ON_PARAMETERS);
  }
  return ORR_OK;
}

static orr_status trace_text(tracing *t, int *value) {
  orr_context *context = t->owner->context;
  const orr_node *text = t->formula->text;
  if (!text->text) return orr->reject_at(context, text, "expected a Lua expression");
  int count = 0;
  ORR_EACH_VARIABLE(variable, t->all) count++;
  const char **names = (const char **)orr->allocate(context, (size_t)count + MAX_COEFFICIENTS, sizeof *names);
  count = 0;
  ORR_EACH_VARIABLE(variable, t->all) names[count++] = variable->base.name;
  ORR_EACH_CHILD(parameter, t->formula->parameters) names[count++] = parameter->key;
  ORR_TRY(trace(&t->graph, text, &(vocabulary){count, names, t, find_name}, value));
  if (t->has_too_many) return orr->reject_at(context, text, "it may use at most %d variables", ORR_MAX_INPUTS);
  return t->owner->input_count ? ORR_OK : orr->reject_at(context, text, "it uses no variable");
}

/* The file "generated.h" of kernels.h. The results are the slopes, and then the value. */
static const char *write_function(const graph *g, node_list results) {
  char *text = NULL;
  size_t size = 0;
  printer p = {.g = g, .out = open_memstream(&text, &size)};
  if (!p.out) abort(); /* as orr_host.allocate does with no memory */
  fputs(
      "ORR_FUNCTION orr_real formula(ORR_UNUSED const orr_real *x, ORR_UNUSED const orr_real *p, ORR_UNUSED double t,\n"
      "                              orr_real *slope) {\n",
      p.out);
  print_locals(&p, results);
  for (int k = 0; k < results.count; k++) {
    fprintf(p.out, k + 1 < results.count ? "  slope[%d] = " : "  return ", k);
    print_value(&p, results.nodes[k]);
    fputs(";\n", p.out);
  }
  fputs("}\n", p.out);
  print_finish(&p);
  if (fclose(p.out)) orr->fail(g->context, "out of memory");
  const char *kept = lasting_text(g->context, "%s", text);
  free(text);
  return kept;
}

static orr_status compile(tracing *t) {
  compiled_formula *self = t->formula;
  orr_collective *owner = t->owner;
  int value = ZERO, inputs[ORR_MAX_INPUTS + MAX_COEFFICIENTS], results[ORR_MAX_INPUTS + 1];
  t->time = graph_input(&t->graph, "t", ON_TIME);
  ORR_TRY(read_parameters(t));
  ORR_TRY(trace_text(t, &value));
  const int count = owner->input_count;
  for (int k = 0; k < count; k++) results[k] = derivative(&t->graph, value, inputs[k] = t->inputs[k]);
  memcpy(inputs + count, t->coefficients, sizeof t->coefficients);
  results[count] = value;
  self->uses_time = t->graph.nodes[value].depends & ON_TIME;
  const node_list all_inputs = {inputs, count + self->coefficient_count}, all_results = {results, count + 1};
  if (t->graph.is_too_large || !program_assemble(&self->code, &t->graph, t->time, all_inputs, all_results))
    return orr->reject_at(owner->context, self->text, "the expression is too large");
  if (!program_is_finite(&self->code))
    return orr->reject_at(owner->context, self->text, "a constant part of the expression is infinite or undefined");

  self->sources[0] = orr_this_module.sources[0];
  self->sources[1] = (orr_source){"generated.h", write_function(&t->graph, all_results)};
  self->module = (orr_module){self->sources, orr_this_module.ops_begin, orr_this_module.ops_end};
  self->with[0] = (orr_binding){"program", .number = (double)(uintptr_t)&self->code};
  self->with[1] = (orr_binding){"timestep", .number = orr->number(owner->context, "timestep", 0)};
  owner->module = &self->module, owner->with = self->with;
  return ORR_OK;
}

orr_status compile_formula(compiled_formula *self, orr_collective *owner) {
  tracing t = {self, owner, .all = orr->extension(owner->context, ORR_VARIABLES)};
  graph_open(&t.graph, owner->context);
  const orr_status status = compile(&t);
  graph_close(&t.graph);
  return status;
}

void upload_coefficients(const compiled_formula *self, orr_context *context) {
  orr_array_of(context, "coefficients", ORR_REAL, (size_t)self->coefficient_count, self->coefficients);
}
