/* variable.c: a variable that is a Lua expression of others. */
#include "compile.h"

typedef struct {
  orr_variable head;
  compiled_formula formula;
} expression;

static const orr_parameter parameters[] = {
    {"value", ORR_TREE, offsetof(expression, formula.text), .choices = "text",
     .help = "A Lua expression of other variables, or statements that end with `return`"},
    {"parameters", ORR_TREE, offsetof(expression, formula.parameters), .optional = true, .help = PARAMETERS_HELP},
    {"unit", ORR_TEXT, offsetof(expression, head.unit), .optional = true,
     .help = "That of the value, made of nm, ps, kJ/mol and rad; by default it is a pure number"},
    {"period", ORR_NUMBER, offsetof(expression, head.period), .unit = ORR_ANY_UNIT, .optional = true, .above = "0",
     .help = "The value is then taken to within half of this from 0"},
    {0}};

static orr_status check_unit(orr_context *context, const char *unit) {
  char one[64];
  double size = 0;
  const bool fits = snprintf(one, sizeof one, "1 %s", unit) < (int)sizeof one && *unit && !strpbrk(unit, "\t\r\n");
  if (fits && !orr->convert(context, one, ORR_ANY_UNIT, &size) && fabs(size - 1) < 1e-12) return ORR_OK;
  return orr->reject(context, "unit", "formulas work in nm, ps, kJ/mol and rad, so it must be made of those");
}

static orr_status prepare(void *instance, orr_context *context) {
  expression *self = instance;
  if (self->head.unit) ORR_TRY(check_unit(context, self->head.unit));
  ORR_TRY(compile_formula(&self->formula, &self->head.base));
  if (!self->formula.uses_time) return ORR_OK;
  return orr->reject(context, "value", "a variable cannot depend on the time t; a bias can, and then sums its work");
}

static orr_status setup(void *self, orr_context *context) {
  upload_coefficients(&((expression *)self)->formula, context);
  return ORR_OK;
}

static const orr_variable_form form = {0};

ORR_PLUGIN(.kind = ORR_VARIABLE, .name = "expression-variable",
           .summary = "A Lua expression of other variables. Its type is `expression`", .parameters = parameters,
           .size = sizeof(expression), .interface = &form, .prepare = prepare, .setup = setup);
