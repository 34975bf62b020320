/* kernels.h: a formula of variables, as a variable or as a bias. A GPU compiles it, and a CPU runs its program. */
#include <orrery/kernel/bias.h>

#if ORR_GPU
#include "generated.h"
#else
#include "compile.h"
#endif

typedef struct {
  orr_real value, slope[ORR_MAX_INPUTS];
} formula_result;

#define FORMULA_FIELDS(X)          \
  ORR_INPUT_FIELDS(X)              \
  X(READS, orr_real, coefficients) \
  X(VALUE, double, timestep)       \
  X(VALUE, int64_t, program)

/* The fields that both operations have. */
typedef struct {
  const double *readings;
  const int32_t *inputs;
  int input_count;
  const orr_real *coefficients;
  int64_t program;
} formula_source;

#define FORMULA_OF(args) \
  { (args)->readings, (args)->inputs + (args)->first_input, (args)->input_count, (args)->coefficients, (args)->program }

ORR_FUNCTION formula_result evaluate(formula_source source, double t) {
  formula_result result = {0, {0}};
#if ORR_GPU
  orr_real x[ORR_MAX_INPUTS];
  ORR_UNROLLED (int k = 0; k < ORR_MAX_INPUTS; k++)
    x[k] = k < source.input_count ? (orr_real)source.readings[source.inputs[k]] : 0;
  result.value = formula(x, source.coefficients, t, result.slope);
#else
  const program *code = (const program *)source.program; /* NOLINT(performance-no-int-to-ptr) */
  const int count = source.input_count;
  double inputs[ORR_MAX_INPUTS + MAX_COEFFICIENTS], results[ORR_MAX_INPUTS + 1];
  for (int k = 0; k < code->input_count; k++)
    inputs[k] = k < count ? source.readings[source.inputs[k]] : (double)source.coefficients[k - count];
  program_run(code, t, inputs, results);
  for (int k = 0; k < count; k++) result.slope[k] = (orr_real)results[k];
  result.value = (orr_real)results[count];
#endif
  return result;
}

#define EACH_INPUT(k, args)                         \
  ORR_UNROLLED (int k = 0; k < ORR_MAX_INPUTS; k++) \
    if (k < (args)->input_count)

#define FINISH_FIELDS(X) FORMULA_FIELDS(X) ORR_FINISH_FIELDS(X) X(VALUE, orr_real, period)
ORR_SCALAR_OP(finish, FINISH_FIELDS) {
  const formula_source source = FORMULA_OF(args);
  const formula_result result = evaluate(source, 0);
  args->readings[args->reading] = (double)orr_wrapped(result.value, args->period);
  EACH_INPUT(k, args) ORR_NOTES_OF(args)[k] = result.slope[k];
}

#define BIAS_FIELDS(X) FORMULA_FIELDS(X) ORR_BIAS_FIELDS(X) ORR_WORK_FIELDS(X)
ORR_SCALAR_OP(bias, BIAS_FIELDS) {
  const formula_source source = FORMULA_OF(args);
  const double step = (double)args->launch.step;
  const formula_result now = evaluate(source, step * args->timestep);
  if (args->moves)
    ORR_STORE_WORK(args, evaluate(source, (step - 1) * args->timestep).value, now.value,
                   evaluate(source, (step + 1) * args->timestep).value);
  EACH_INPUT(k, args) args->slopes[source.inputs[k]] += now.slope[k];
  ORR_STORE_BIAS_ENERGY(args, now.value);
}
