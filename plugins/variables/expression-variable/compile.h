/* compile.h: turns Lua text about variables into what kernels.h runs. */
#ifndef EXPRESSION_VARIABLE_COMPILE_H
#define EXPRESSION_VARIABLE_COMPILE_H

#include "program.h"

#include <orrery/variables.h>

enum { MAX_COEFFICIENTS = 64 };

typedef struct {
  const orr_node *text, *parameters; /* the keys */
  bool uses_time;
  int coefficient_count;
  double coefficients[MAX_COEFFICIENTS]; /* the parameters, which stay out of the code so that replicas can share it */
  program code;                          /* from the inputs and those, to the slopes and the value */
  orr_source sources[3];
  orr_module module;
  orr_binding with[3];
} compiled_formula;

#define PARAMETERS_HELP "Numbers by name, in any unit. The formula sees them in nm, ps, kJ/mol and rad"

/* For `prepare`. The variables that the text names become the owner's inputs. */
orr_status compile_formula(compiled_formula *self, orr_collective *owner);
/* For `setup`. */
void upload_coefficients(const compiled_formula *self, orr_context *context);

#endif
