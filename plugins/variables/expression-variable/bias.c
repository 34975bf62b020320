/* bias.c: a bias whose energy is a Lua expression of variables. */
#include "compile.h"

typedef struct {
  orr_bias head;
  compiled_formula formula;
} expression;

static const orr_parameter parameters[] = {
    {"energy", ORR_TREE, offsetof(expression, formula.text), .choices = "text",
     .help = "In kJ/mol: a Lua expression of variables and the time t, or statements that end with `return`"},
    {"parameters", ORR_TREE, offsetof(expression, formula.parameters), .optional = true, .help = PARAMETERS_HELP},
    {0}};

static orr_status prepare(void *instance, orr_context *context) {
  expression *self = instance;
  (void)context;
  ORR_TRY(compile_formula(&self->formula, &self->head.base));
  self->head.moves = self->formula.uses_time;
  return ORR_OK;
}

static orr_status setup(void *self, orr_context *context) {
  upload_coefficients(&((expression *)self)->formula, context);
  return ORR_OK;
}

ORR_PLUGIN(.kind = ORR_BIAS, .name = "expression-bias",
           .summary = "An energy that is a Lua expression of variables. Its type is `expression`",
           .parameters = parameters, .size = sizeof(expression), .prepare = prepare, .setup = setup);
