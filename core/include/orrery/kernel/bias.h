/* bias.h: the operations of biases; orrery/variables.h says how they are run. A function of one variable is one file:
 *
 *   #include <orrery/kernel/bias.h>
 *
 *   #define PARAMETERS(X) X(slope, "kJ/mol/" ORR_ITS_UNIT, "Energy for each unit of the variable")
 *   ORR_BIAS_FUNCTION(PARAMETERS) {
 *     return orr_biased(p.slope * s, p.slope);
 *   }
 *   ORR_BIAS_PLUGIN("linear", "A constant force along a variable");
 *
 * A parameter is X(name, unit, help, further members of orr_parameter). Each may follow a schedule, and the bias then
 * sums its work. The body sees the variable `s`, its `period` or 0, and the parameters `p`, each an orr_real. */
#ifndef ORRERY_KERNEL_BIAS_H
#define ORRERY_KERNEL_BIAS_H

#include <orrery/kernel/ramp.h>
#include <orrery/kernel/variable.h>

typedef struct {
  orr_real energy, slope;
} orr_bias_result;

ORR_FUNCTION orr_bias_result orr_biased(orr_real energy, orr_real slope) {
  orr_bias_result result = {energy, slope};
  return result;
}

/* What every operation "bias" has. One with several variables adds ORR_INPUT_FIELDS. */
#define ORR_BIAS_FIELDS(X)           \
  X(WRITES, double, readings)        \
  X(WRITES, orr_real, slopes)        \
  X(ADDS, orr_sum, energy)           \
  X(CONSTANT, int32_t, wants_energy) \
  X(VALUE, int32_t, energy_index)    \
  X(VALUE, int32_t, reading)

#define ORR_STORE_BIAS_ENERGY(args, value)                                                            \
  do {                                                                                                \
    (args)->readings[(args)->reading] = (double)(value);                                              \
    if ((args)->wants_energy) orr_add_to_sum((args)->energy + (args)->energy_index, (double)(value)); \
  } while (0)

/* A step may be run again after a fault, so what it adds to goes in pairs: it reads the one that its number's lowest
 * bit picks, and writes the other. */
typedef struct {
  double work;   /* kJ/mol, up to half a step before the next */
  double begins; /* 1 more than the step that is to read this; anything else means that the sum starts there */
} orr_work_sum;

#define ORR_WORK_FIELDS(X) X(WRITES, orr_work_sum, work_sums) X(CONSTANT, int32_t, moves) X(CONSTANT, int32_t, advances)

/* The work up to this step, by the trapezoid rule, which is what a step's two half kicks do. It takes the energies that
 * the present positions have under the bias of the last step, this one and the next. */
ORR_FUNCTION double orr_sum_work(orr_work_sum *sums, int64_t step, bool advances, double last, double now,
                                 double next) {
  const orr_work_sum before = sums[step & 1];
  const double work = before.begins == (double)(step + 1) ? before.work + (now - last) / 2 : 0;
  const orr_work_sum after = {work + (next - now) / 2, (double)(step + 2)};
  if (advances) sums[~step & 1] = after;
  return work;
}

#define ORR_STORE_WORK(args, last, now, next)                                                                     \
  ((args)->readings[(args)->reading + 1] = orr_sum_work((args)->work_sums, (args)->launch.step, (args)->advances, \
                                                        (double)(last), (double)(now), (double)(next)))

/* "ramps" holds the bias's keys of the type ORR_SCHEDULE, from first_ramp on. */
#define ORR_BIAS_FUNCTION_FIELDS(X) \
  ORR_BIAS_FIELDS(X)                \
  ORR_WORK_FIELDS(X)                \
  X(READS, orr_ramp, ramps)         \
  X(VALUE, int32_t, first_ramp)     \
  X(VALUE, int64_t, first_step)     \
  X(VALUE, int32_t, input)          \
  X(VALUE, orr_real, period)

#define ORR_BIAS_SIGNATURE \
  ORR_FUNCTION orr_bias_result bias_function(orr_real s, ORR_UNUSED orr_real period, bias_parameters p)
#define ORR_BIAS_PARAMETER_NOW(name, ...) p.name = orr_ramp_at(*ramp++, elapsed);

#define ORR_BIAS_FUNCTION(PARAMETERS)                                                                     \
  typedef struct {                                                                                        \
    PARAMETERS(ORR_PARAMETER_MEMBER)                                                                      \
  } bias_parameters;                                                                                      \
  ORR_BIAS_TABLE(PARAMETERS)                                                                              \
  ORR_BIAS_SIGNATURE;                                                                                     \
  ORR_ARGUMENTS(bias, ORR_BIAS_FUNCTION_FIELDS)                                                           \
  ORR_FUNCTION orr_bias_result bias_at(const bias_args *args, int steps_ahead) {                          \
    const int64_t elapsed = args->launch.step + steps_ahead - args->first_step;                           \
    const orr_ramp *ramp = args->ramps + args->first_ramp;                                                \
    bias_parameters p;                                                                                    \
    PARAMETERS(ORR_BIAS_PARAMETER_NOW)                                                                    \
    return bias_function((orr_real)args->readings[args->input], args->period, p);                         \
  }                                                                                                       \
  ORR_SCALAR_OP_ON(bias, bias, ORR_BIAS_FUNCTION_FIELDS) {                                                \
    const orr_bias_result now = bias_at(args, 0);                                                         \
    if (args->moves) ORR_STORE_WORK(args, bias_at(args, -1).energy, now.energy, bias_at(args, 1).energy); \
    args->slopes[args->input] += now.slope;                                                               \
    ORR_STORE_BIAS_ENERGY(args, now.energy);                                                              \
  }                                                                                                       \
  ORR_BIAS_SIGNATURE

/* ORR_BIAS_PLUGIN(name, summary, further members of orr_plugin); ends the file. A callback's `self` is a bias_keys, in
 * which each parameter is an orr_schedule. Trades change those, so a callback must only check them. */
#if ORR_HOST
#define ORR_BIAS_KEY_MEMBER(name, ...) orr_schedule name;
#define ORR_BIAS_KEY_ROW(name, unit_text, help_text, ...) \
  {#name, ORR_SCHEDULE, offsetof(bias_keys, name), .unit = (unit_text), .help = (help_text), __VA_ARGS__},
#define ORR_BIAS_TABLE(PARAMETERS)  \
  typedef struct {                  \
    orr_bias head;                  \
    PARAMETERS(ORR_BIAS_KEY_MEMBER) \
  } bias_keys;                      \
  static const orr_parameter bias_table[] = {ORR_VARIABLE_KEY, PARAMETERS(ORR_BIAS_KEY_ROW){0}};
#define ORR_BIAS_PLUGIN(name_text, summary_text, ...)                                                    \
  ORR_PLUGIN(.kind = ORR_BIAS, .name = (name_text), .summary = (summary_text), .parameters = bias_table, \
             .size = sizeof(bias_keys), .trades = true, __VA_ARGS__)
#else
#define ORR_BIAS_TABLE(PARAMETERS)
#define ORR_BIAS_PLUGIN(...) typedef int bias_has_no_host_code
#endif

#endif
