/* variables.h: collective variables and biases, on the host. kernel/variable.h and kernel/bias.h are the operations'
 * side, and have macros that make a whole plugin of one function.
 *
 * The struct of a plugin of the kind ORR_VARIABLE begins with an orr_variable, and that of an ORR_BIAS with an
 * orr_bias. The plugin `collective` emits their operations, by these names, so that all variables and biases share a
 * few launches:
 *
 *   "measure"  items of a variable, side by side with those of the others
 *   "finish"   a scalar of a variable, after those of its inputs. This or "measure" stores the variable's reading
 *   "bias"     a scalar of a bias: stores its readings, and adds to the slopes of its inputs
 *   "push"     items of a variable: its forces and virial, from its slope. A function of points needs none
 *
 * Each is optional. Its fields are bound to the plugin's own `with`, then to its keys of single numbers by their
 * names, and then to those that the two kernel headers list. */
#ifndef ORRERY_VARIABLES_H
#define ORRERY_VARIABLES_H

#include <inttypes.h>
#include <orrery/kernel/variable_layout.h>
#include <orrery/plugin.h>

/* In the unit of a bias's key, this stands for that of its variable: "kJ/mol/" ORR_ITS_UNIT "^2". It must be the whole
 * unit or its last divisor. */
#define ORR_ITS_UNIT "(the variable's unit)"

typedef struct orr_variable orr_variable;

/* What variables and biases have in common. */
typedef struct {
  /* From the core. */
  const char *name;
  orr_context *context;
  const orr_plugin *plugin;
  /* A bias has those of its key `variable` or `variables` from the core, and `prepare` may add more. */
  int input_count;
  orr_variable *inputs[ORR_MAX_INPUTS];
  /* Optional, and they must last. */
  const orr_binding *with;
  const orr_module *module; /* as in orr_call, with the operations of the plugin's own */
  /* Known from `setup` on: its place in the array "readings", which for a variable is also that in "slopes", and the
   * place of its inputs' in "inputs". */
  int reading, first_input;
} orr_collective;

/* The centre of some atoms, which are first made whole along their bonds. */
typedef struct {
  int count;
  const int32_t *atoms;
  const double *weights; /* they add up to 1 */
} orr_point;

/* The interface of a variable. */
typedef struct {
  const char *unit; /* NULL for a pure number */
  double period;    /* 0 for none */
  int points;       /* for a function of points, whose key is ORR_POINTS_KEY: how many; else 0 */
} orr_variable_form;

struct orr_variable {
  orr_collective base;
  const char *unit; /* these two begin as the interface's, and keys may replace them */
  double period;
  const orr_node *atoms; /* of ORR_POINTS_KEY */
  /* From `prepare` or `verify`. */
  int point_count;
  orr_point points[ORR_MAX_POINTS];
  int item_count;       /* of "measure" and "push", unless it is a function of points */
  unsigned unused_axes; /* for a function of points: a bit for each of x, y and z that has no part in it */
  /* From `setup`, for a divided system. There a "measure" that is no function of points needs orr_plugin.divides. */
  orr_rows *items;         /* divided rows, in the place of item_count */
  orr_array *partial_sums; /* what "measure" adds to, which is totalled over the ranks before "finish" */
  /* Known from `verify` on. */
  bool is_biased;
  orr_variable *next;
};

/* One of a bias's readings after the first, which is its energy. It is reported as "NAME suffix". */
typedef struct {
  const char *suffix, *unit;
  bool is_work;    /* that the bias has done on the atoms, which the column "conserved" leaves out */
  bool is_summary; /* of the run so far, so the output `variables` has no use for it */
} orr_bias_column;

typedef struct orr_bias {
  orr_collective base;
  const orr_node *variable_key; /* of ORR_VARIABLE_KEY, or of a key `variables` that lists several */
  /* From `prepare` or `verify`. A key that follows a schedule sets `moves` by itself. */
  bool moves;                     /* its energy depends on the time, so it needs the columns of orr_sum_work */
  const orr_bias_column *columns; /* they end with a row of zeros */
  int energy_index;               /* from `setup` on. The energies of biases follow all others */
  struct orr_bias *next;
} orr_bias;

/* The extension that lists them all, in a run that has any. */
#define ORR_VARIABLES "variables/1"

typedef struct {
  const char *name;
  orr_bias_column column;
  bool is_energy; /* of a bias, which is reported with the terms */
} orr_reading;

typedef struct {
  orr_variable *variables;
  orr_bias *biases;
  /* What the array "readings" holds, as doubles, after a step that orr_is_sampled. From `setup` on. */
  int reading_count;
  const orr_reading *readings;
} orr_variables;

#define ORR_EACH_VARIABLE(variable, all) \
  for (orr_variable * (variable) = (all)->variables; (variable); (variable) = (variable)->next)
#define ORR_EACH_BIAS(bias, all) for (orr_bias * (bias) = (all)->biases; (bias); (bias) = (bias)->next)

/* clang-format off */
#define ORR_POINTS_KEY(help_text) {"atoms", ORR_TREE, offsetof(orr_variable, atoms), .choices = "list", .help = (help_text)}
#define ORR_VARIABLE_KEY \
  {"variable", ORR_TREE, offsetof(orr_bias, variable_key), .choices = "name or mapping", \
   .help = "The name of a variable, or its definition"}
/* clang-format on */

/* In other steps, only the variables that a bias needs are measured. */
static inline bool orr_is_sampled(const orr_step *step) {
  return step->flags & ORR_SAMPLES || (!(step->flags & ORR_ADVANCES) && !step->action);
}

/* Makes a point of a selection, as orr_host.select takes it. A lone atom needs no mass. */
static inline orr_status orr_select_point(orr_context *context, const char *text, bool by_mass, orr_point *point) {
  orr_selection chosen;
  ORR_TRY(orr->select(context, text, &chosen));
  orr->release(context, chosen.contains);
  double *weights = orr->allocate(context, (size_t)chosen.count, sizeof *weights), total = 0;
  for (int k = 0; k < chosen.count; k++)
    total += weights[k] = by_mass && chosen.count > 1 ? orr->system(context)->mass[chosen.atoms[k]] : 1;
  if (total == 0) return orr->reject(context, "atoms", "'%s' has no mass, and so no centre of mass", text);
  for (int k = 0; k < chosen.count; k++) weights[k] /= total;
  *point = (orr_point){chosen.count, chosen.atoms, weights};
  return ORR_OK;
}

/* Reads a list of `count` selections. In it, a bare number is an atom. */
static inline orr_status orr_read_selections(orr_context *context, const orr_node *list, int count,
                                             const char **texts) {
  static const orr_parameter row = {.type = ORR_SELECTION};
  if (list->kind != ORR_NODE_LIST || list->count != count)
    return orr->reject_at(context, list, "expected a list of %d: each an atom's number, a selection or a list of atoms",
                          count);
  ORR_EACH_CHILD(item, list) ORR_TRY(orr->read_value(context, item, &row, (void *)texts++));
  return ORR_OK;
}

/* In `setup`, for a divided system: the rank that owns the first atom of each of `pair_count` pairs of `groups` gets
 * all of that pair's atoms. No operation reads `rows`, which must last. */
static inline void orr_gather_groups(orr_context *context, orr_rows *rows, const orr_selection *groups,
                                     int pair_count) {
  if (!orr->domain(context)->network) return;
  int count = 0;
  for (int group = 0; group < 2 * pair_count; group++) count += groups[group].count;
  int32_t *atoms = orr->allocate(context, (size_t)count, 2 * sizeof *atoms), *next = atoms;
  for (int group = 0; group < 2 * pair_count; group++)
    for (int k = 0; k < groups[group].count; k++)
      *next++ = groups[group & ~1].atoms[0], *next++ = groups[group].atoms[k];
  *rows = (orr_rows){orr_array_of(context, "gathered_atoms", ORR_INT32, 2 * (size_t)count, atoms), .arity = 2,
                     .count = count};
  orr->divide_rows(context, rows);
  orr->release(context, atoms);
}

/* The `repair` of a function of points. */
static inline orr_status orr_refuse_far_points(void *self, orr_context *context, const orr_fault *fault) {
  return orr->fail(context,
                   "step %" PRId64 ": two points of the variable '%s' are more than half the box apart, where a bias "
                   "would act on the wrong image; use a larger box, or keep them closer",
                   fault->step, ((const orr_collective *)self)->name);
}

#endif
