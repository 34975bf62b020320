/* plugin.c: runs the operations of all variables and biases, in few launches, and reports their readings.
 *
 * The chain is: centres, if any point has several atoms; every "measure"; all scalar operations on one thread; then the
 * forces. It needs nothing of the force field's, and so runs beside the pair loop.
 *
 * In a divided system the ranks total the centres, and then each finds the same readings and slopes. */
#include "points.h"

#include <inttypes.h>
#include <orrery/dynamics.h>
#include <orrery/schedule.h>

enum { MAX_BINDINGS = 64 };

/* A variable or a bias, and where its rows of "ramps" begin. */
typedef struct {
  orr_collective *base;
  orr_variable *variable; /* one of these two is NULL */
  orr_bias *bias;
  int first_ramp;
} part;

typedef struct {
  orr_variables *all;
  part *parts; /* the variables, each after its inputs, and then the biases */
  int part_count, variable_count;
  point_tables tables;
  orr_array *readings;
  double *values; /* room for those */
} collective;

#define EACH_PART(each, self) for (part * (each) = (self)->parts; (each) < (self)->parts + (self)->part_count; (each)++)
#define EACH_KEY(row, base) for (const orr_parameter *(row) = (base)->plugin->parameters; (row) && (row)->name; (row)++)

static orr_status read_points(orr_variable *variable) {
  const int count = ((const orr_variable_form *)variable->base.plugin->interface)->points;
  const char *texts[ORR_MAX_POINTS] = {0};
  if (!count) return ORR_OK;
  orr_context *context = variable->base.context;
  ORR_TRY(orr_read_selections(context, variable->atoms, count, texts));
  variable->point_count = count, variable->item_count = 1;
  for (int k = 0; k < count; k++) {
    orr_point *point = &variable->points[k];
    ORR_TRY(orr_select_point(context, texts[k], true, point));
    for (const orr_point *other = variable->points; other < point; other++)
      if (other->count == point->count && !memcmp(other->atoms, point->atoms, (size_t)point->count * sizeof(int32_t)))
        return orr->reject(context, "atoms", "two of the points are the same");
  }
  return ORR_OK;
}

static orr_status prepare(void *instance, orr_context *context) {
  collective *self = instance;
  self->all = (orr_variables *)orr->extension(context, ORR_VARIABLES);
  ORR_EACH_VARIABLE(variable, self->all) ORR_TRY(read_points(variable));
  return ORR_OK;
}

/* Lists a variable after its inputs. A path that is longer than the list of all has gone round in a circle. */
static orr_status list_variable(collective *self, orr_variable *variable, int depth) {
  EACH_PART(listed, self) {
    if (listed->variable == variable) return ORR_OK;
  }
  if (depth > self->variable_count) return orr->reject(variable->base.context, "", "this variable depends on itself");
  for (int k = 0; k < variable->base.input_count; k++)
    ORR_TRY(list_variable(self, variable->base.inputs[k], depth + 1));
  self->parts[self->part_count++] = (part){&variable->base, .variable = variable};
  return ORR_OK;
}

static orr_status check_division(const orr_variable *variable) {
  const orr_collective *base = &variable->base;
  if (!orr->domain(base->context)->network || base->plugin->divides || is_function_of_points(variable) ||
      !orr->find_op(base->context, base->plugin, "measure"))
    return ORR_OK;
  return orr->reject(base->context, "",
                     "the plugin %s does not work in a system that is divided among ranks; use one process",
                     base->plugin->name);
}

static orr_status verify(void *instance, orr_context *context) {
  collective *self = instance;
  size_t bias_count = 0;
  ORR_EACH_VARIABLE(variable, self->all) ORR_TRY(check_division(variable));
  ORR_EACH_VARIABLE(variable, self->all) variable->base.reading = self->variable_count++;
  ORR_EACH_BIAS(bias, self->all) bias_count++;
  self->parts = orr->allocate(context, (size_t)self->variable_count + bias_count, sizeof *self->parts);
  ORR_EACH_VARIABLE(variable, self->all) ORR_TRY(list_variable(self, variable, 0));
  ORR_EACH_BIAS(bias, self->all) self->parts[self->part_count++] = (part){&bias->base, .bias = bias};
  for (const part *each = self->parts + self->part_count; each-- > self->parts;)
    for (int k = 0; (each->bias || each->variable->is_biased) && k < each->base->input_count; k++)
      each->base->inputs[k]->is_biased = true;
  return ORR_OK;
}

/* With no `list`, these two only count. */
static void add_reading(orr_context *context, orr_reading *list, int *count, orr_reading reading) {
  if (list && reading.column.suffix) {
    const size_t size = strlen(reading.name) + strlen(reading.column.suffix) + 2;
    char *name = orr->allocate(context, size, 1);
    snprintf(name, size, "%s %s", reading.name, reading.column.suffix);
    reading.name = name;
  }
  if (list) list[*count] = reading;
  ++*count;
}

static int list_readings(orr_context *context, const orr_variables *all, orr_reading *list) {
  static const orr_bias_column work = {"work", "kJ/mol", .is_work = true};
  int count = 0;
  ORR_EACH_VARIABLE(variable, all) {
    add_reading(context, list, &count, (orr_reading){variable->base.name, .column.unit = variable->unit});
  }
  ORR_EACH_BIAS(bias, all) {
    const char *name = bias->base.name;
    bias->base.reading = count;
    add_reading(context, list, &count, (orr_reading){name, .column.unit = "kJ/mol", .is_energy = true});
    if (bias->moves) add_reading(context, list, &count, (orr_reading){name, .column = work});
    for (const orr_bias_column *column = bias->columns; column && column->suffix; column++)
      add_reading(context, list, &count, (orr_reading){name, .column = *column});
  }
  return count;
}

static void upload_inputs(collective *self, orr_context *context) {
  int32_t *inputs = orr->allocate(context, (size_t)self->part_count * ORR_MAX_INPUTS, sizeof *inputs);
  int count = 0;
  EACH_PART(each, self) {
    each->base->first_input = count;
    for (int k = 0; k < each->base->input_count; k++) inputs[count++] = each->base->inputs[k]->base.reading;
  }
  orr_array_of(context, "inputs", ORR_INT32, (size_t)count, inputs);
  orr->release(context, inputs);
}

/* With no `list`, it only counts. */
static int list_schedules(collective *self, orr_schedule *list) {
  int count = 0;
  EACH_PART(each, self) {
    each->first_ramp = count;
    EACH_KEY(row, each->base) {
      if (row->type == ORR_SCHEDULE && list) list[count] = *(const orr_schedule *)((char *)each->base + row->offset);
      count += row->type == ORR_SCHEDULE;
    }
  }
  return count;
}

static orr_status retune(void *self, orr_context *context) {
  orr_schedule *list = orr->allocate(context, (size_t)list_schedules(self, NULL), sizeof *list);
  list_schedules(self, list);
  orr->write(context, orr->find_array(context, "ramps"), list);
  orr->release(context, list);
  return ORR_OK;
}

static orr_status setup(void *instance, orr_context *context) {
  collective *self = instance;
  const size_t count = (size_t)list_readings(context, self->all, NULL);
  orr_reading *readings = orr->allocate(context, count, sizeof *readings);
  self->all->reading_count = list_readings(context, self->all, readings);
  self->all->readings = readings;
  self->values = orr->allocate(context, count, sizeof *self->values);
  self->readings = orr->array(context, "readings", ORR_FLOAT64, count);
  orr->array(context, "slopes", ORR_REAL, (size_t)self->variable_count);
  orr->array(context, "notes", ORR_REAL, (size_t)self->variable_count * ORR_NOTE_WORDS);
  orr->array(context, "work_sums", ORR_FLOAT64, 4); /* for the biases that do not move */
  ORR_EACH_BIAS(bias, self->all) {
    if (bias->moves) orr->keep_array(bias->base.context, orr->array(bias->base.context, "work_sums", ORR_FLOAT64, 4));
  }
  upload_inputs(self, context);
  upload_points(context, self->all, self->variable_count, &self->tables);
  orr_ramps(context, "ramps", list_schedules(self, NULL));
  return retune(self, context);
}

/* NAN for a key that is not a single number. */
static double number_of(const orr_collective *base, const orr_parameter *row) {
  const void *field = (const char *)base + row->offset;
  switch (row->type) {
  case ORR_NUMBER: return *(const double *)field;
  case ORR_INTEGER:
  case ORR_INTERVAL: return (double)*(const int64_t *)field;
  case ORR_CHOICE: return *(const int *)field;
  case ORR_BOOLEAN: return *(const bool *)field;
  default: return NAN;
  }
}

/* Emits the call as the part's own operation, if it has one of that name. */
static void emit_for(const part *of, const orr_step *step, orr_call call) {
  const orr_collective *base = of->base;
  if (!orr->find_op(base->context, base->plugin, call.op)) return;
  const orr_variable *subject = of->variable ? of->variable : base->inputs[0];
  const orr_binding *standard = ORR_WITH(
      {"reading", .number = base->reading}, {"first_point", .number = ORR_MAX_POINTS * base->reading},
      {"first_input", .number = base->first_input}, {"input_count", .number = base->input_count},
      {"first_ramp", .number = of->first_ramp}, {"input", .number = subject ? subject->base.reading : 0},
      {"period", .number = subject ? subject->period : 0}, {"is_biased", .number = subject && subject->is_biased},
      {"energy_index", .number = of->bias ? of->bias->energy_index : 0},
      {"moves", .number = of->bias && of->bias->moves}, {"advances", .number = (step->flags & ORR_ADVANCES) != 0});
  orr_binding with[MAX_BINDINGS + 1] = {0}, *end = with;
  for (const orr_binding *next = base->with; next && next->name && end < with + MAX_BINDINGS; next++) *end++ = *next;
  EACH_KEY(row, base) {
    const double number = number_of(base, row);
    if (!isnan(number) && end < with + MAX_BINDINGS) *end++ = (orr_binding){row->name, .number = number};
  }
  for (; standard->name && end < with + MAX_BINDINGS; standard++) *end++ = *standard;
  call.with = with, call.module = base->module, call.urgent = true;
  orr->emit(base->context, &call);
}

static orr_call on_rows(const char *op, const orr_rows *rows) {
  return (orr_call){op, .count = rows->count, .urgent = true, .live = rows->live};
}

static orr_call on_items(const char *op, const orr_variable *variable) {
  return on_rows(op, variable->items ? variable->items : &(orr_rows){.count = variable->item_count});
}

static bool is_wanted(const part *each, const orr_step *step) {
  return !each->variable || each->variable->is_biased || orr_is_sampled(step);
}

static void plan_centres(const point_tables *tables, orr_context *context, const orr_step *step) {
  for (int biased = !orr_is_sampled(step); biased <= 1; biased++) {
    orr_call call = on_rows("sum_centres", &tables->edges[biased]);
    call.with = ORR_WITH({"edges", .array = tables->edges[biased].atoms});
    orr->emit(context, &call);
  }
  const orr_call anchoring = on_rows("add_anchors", &tables->anchors);
  orr->emit(context, &anchoring);
  if (tables->centre_count) orr->emit_total(context, tables->centres);
}

static void plan_measuring(const collective *self, orr_context *context, const orr_step *step) {
  plan_centres(&self->tables, context, step);
  EACH_PART(each, self) {
    if (!each->variable || !is_wanted(each, step)) continue;
    emit_for(each, step, on_items("measure", each->variable));
    if (each->variable->partial_sums) orr->emit_total(context, each->variable->partial_sums);
  }
  const orr_binding *sizes = ORR_WITH({"centre_count", .number = self->tables.centre_count},
                                      {"variable_count", .number = self->variable_count});
  orr->emit(context, &(orr_call){"clear_centres_and_slopes", sizes, .urgent = true});
}

static void plan_slopes(const collective *self, orr_context *context, const orr_step *step) {
  bool measures = false;
  EACH_PART(each, self) measures |= each->variable && is_wanted(each, step);
  if (measures) plan_measuring(self, context, step);
  EACH_PART(each, self) {
    if (is_wanted(each, step)) emit_for(each, step, (orr_call){each->bias ? "bias" : "finish", .count = 1});
  }
  for (const part *each = self->parts + self->variable_count; each-- > self->parts;) {
    const orr_binding *with =
        ORR_WITH({"reading", .number = each->base->reading}, {"first_input", .number = each->base->first_input},
                 {"input_count", .number = each->base->input_count});
    if (each->variable->is_biased && each->base->input_count)
      orr->emit(context, &(orr_call){"pass_slope_on", with, .urgent = true});
  }
}

static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  const collective *self = instance;
  if (slot == ORR_SLOT_VARIABLES) plan_slopes(self, context, step);
  if (slot != ORR_SLOT_BIAS_FORCES) return;
  const orr_call pushing = on_rows("push_points", &self->tables.members);
  orr->emit(context, &pushing);
  EACH_PART(each, self) {
    if (each->variable && each->variable->is_biased) emit_for(each, step, on_items("push", each->variable));
  }
}

static orr_status report(void *instance, orr_context *context) {
  const collective *self = instance;
  orr->read(context, self->readings, self->values);
  for (int k = 0; k < self->all->reading_count; k++) {
    const orr_reading *reading = &self->all->readings[k];
    if (!isfinite(self->values[k]))
      return orr->fail(context, "step %" PRId64 ": \"%s\" is not a number", orr->step(context), reading->name);
    if (!reading->is_energy) orr->observe(context, reading->name, reading->column.unit, self->values[k]);
    if (reading->column.is_work) orr_add_to_conserved(context, -self->values[k]);
  }
  return ORR_OK;
}

ORR_PLUGIN(.kind = ORR_VARIABLE, .name = "collective",
           .summary = "Runs the variables and biases of a run, which it joins by itself", .size = sizeof(collective),
           .prepare = prepare, .verify = verify, .setup = setup, .plan = plan, .divides = true, .report = report,
           .trades = true, .retune = retune);
