/* plugin.c: makes a term from an item's energy. */
#include "expression.h"

#include <math.h>
#include <orrery/constants.h>

static const orr_parameter parameters[] = {
    {"acts_on", ORR_CHOICE, offsetof(expression, acts_on), .choices = "pairs | positions | bonds | angles | dihedrals",
     .help = "Its variables are then r; x, y and z; r; theta; or phi. All have the time t"},
    {"energy", ORR_TEXT, offsetof(expression, energy),
     .help = "In kJ/mol: a Lua expression, or statements that end with `return`. A script may give a function"},
    {0}};

static void derive(const void *self, double *row) {
  const expression *e = self;
  double columns[MAX_COLUMNS] = {0};
  program_run(&e->deriving, 0, row, columns);
  memcpy(row, columns, (size_t)e->columns * sizeof *row);
}

/* The force field asks with a time of NAN whether a term changes, and where() could hide that it does. */
static orr_term_value evaluate(const orr_term_point *point) {
  const expression *e = point->self;
  if (e->uses_time && isnan(point->t)) return (orr_term_value){NAN, {NAN, NAN, NAN}};
  const double r = point->x[0];
  const bool on_pairs = e->acts_on == ORR_ON_PAIRS;
  double inputs[MAX_INPUTS + MAX_COLUMNS] = {r, on_pairs ? r * r : point->x[1], on_pairs ? 1 / r : point->x[2]};
  double results[MAX_OUTPUTS] = {0};
  const int column_count = e->deriving.result_count, slopes = e->kernel.result_count - 1;
  memcpy(inputs + e->kernel.input_count - column_count, point->parameters, (size_t)column_count * sizeof *inputs);
  program_run(&e->kernel, point->t, inputs, results);
  orr_term_value value = {.energy = results[slopes]};
  for (int k = 0; k < slopes; k++) value.slope[k] = on_pairs ? -r * results[k] : results[k];
  return value;
}

/* Samples could miss a narrow window, so the form decides. They only rule out zero times infinity. */
static bool vanishes(const void *self, const double *row) {
  const expression *e = self;
  const int column_count = e->deriving.result_count;
  bool is_zero[MAX_INPUTS + MAX_COLUMNS] = {0};
  for (int k = 0; k < column_count; k++) is_zero[e->kernel.input_count - column_count + k] = row[k] == 0;
  if (!program_vanishes(&e->kernel, is_zero)) return false;
  for (int doublings = -4; doublings <= 2; doublings++) {
    const orr_term_value value = evaluate(&(orr_term_point){{ldexp(0.9, doublings)}, 0, row, NULL, e});
    if (value.energy != 0 || value.slope[0] != 0) return false;
  }
  return true;
}

/* The compiled operation for the geometry, in each precision and instruction set, as "term" with rows of their real
 * width. */
static void make_module(expression *e, const char *kernel_text) {
  static const char *const op_names[] = {"on_pairs", "on_positions", "on_bonds", "on_angles", "on_dihedrals"};
  const orr_module *own = &orr_this_module;
  const orr_op **ops =
      (const orr_op **)orr->allocate(e->context, (size_t)(own->ops_end - own->ops_begin), sizeof(void *));
  const orr_op **end = ops;
  for (const orr_op *const *compiled = own->ops_begin; compiled != own->ops_end; compiled++) {
    if (strcmp((*compiled)->name, op_names[e->acts_on]) != 0) continue;
    size_t count = 0;
    while ((*compiled)->fields[count].name) count++;
    orr_field *fields = orr->allocate(e->context, count + 1, sizeof *fields);
    for (size_t k = 0; k < count; k++) {
      fields[k] = (*compiled)->fields[k];
      if (!strcmp(fields[k].name, "term_rows")) fields[k].size *= (size_t)ORR_ROW_WIDTH(e->columns);
      if (!strcmp(fields[k].name, "term_atoms")) fields[k].size *= (size_t)ORR_ROW_WIDTH(e->acts_on);
    }
    orr_op *op = orr->allocate(e->context, 1, sizeof *op);
    *op = **compiled;
    op->name = "term", op->fields = fields, op->evaluate = evaluate;
    *end++ = op;
  }
  e->sources[0] = (orr_source){"expression", kernel_text};
  e->module = (orr_module){e->sources, ops, end};
  e->with[0] = (orr_binding){"program", .number = (double)(uintptr_t)&e->kernel};
}

/* The given parameters, then room for the columns that outnumber them, then the names of the global ones. */
static const orr_term_parameter *list_parameters(const reading *r, int columns) {
  orr_term_parameter *list = orr->allocate(r->context, (size_t)columns + (size_t)r->name_count + 1, sizeof *list);
  int count = 0;
  for (; count < columns; count++)
    list[count] = count < r->given_count ? r->given[count] : (orr_term_parameter){"", .is_derived = true};
  for (int k = 0; k < r->name_count; k++)
    if (r->offers[k].global) list[count++].name = r->names[k];
  return list;
}

static orr_status compile(expression *e, reading *r) {
  formula *f = &r->formula;
  const orr_node *text = orr_child(r->item, "energy");
  lower(f, column_limit(r->geometry), false);
  e->columns = f->column_count > r->given_count ? f->column_count : r->given_count;
  e->uses_time = uses_time(f);
  int inputs[MAX_INPUTS + MAX_COLUMNS];
  memcpy(inputs, f->inputs, sizeof f->inputs);
  memcpy(inputs + f->input_count, f->columns, sizeof f->columns);
  if (f->graph.is_too_large ||
      !program_assemble(&e->deriving, &f->graph, f->time, (node_list){r->given_nodes, r->given_count},
                        (node_list){f->column_values, f->column_count}) ||
      !program_assemble(&e->kernel, &f->graph, f->time, (node_list){inputs, f->input_count + f->column_count},
                        (node_list){f->outputs, f->output_count}))
    return orr->reject_at(e->context, text,
                          "the expression is too large: with its derivatives it may take %d operations, %d numbers "
                          "and %d values at a time",
                          MAX_STEPS, MAX_UNIFORMS, MAX_WORKING);
  e->kernel.row_columns = e->columns;
  if (!program_is_finite(&e->deriving) || !program_is_finite(&e->kernel))
    return orr->reject_at(e->context, text, "a constant part of the expression is infinite or undefined, as 1 / 0 is");
  return ORR_OK;
}

/* The energy at a made-up point, at which each atom's values are its own, or else its partner's. */
static double probe(const expression *e, const reading *r, int trial, bool swapped) {
  double row[MAX_COLUMNS] = {0};
  for (int k = 0; k < r->given_count; k++) {
    const orr_term_parameter *given = r->given + k;
    unsigned hash = (unsigned)trial;
    for (const char *at = given->key ? given->key : given->name; *at; at++) hash = 31 * hash + (unsigned char)*at;
    hash += given->key && (given->mixing == ORR_OF_FIRST) != swapped;
    row[k] = 0.2 + (double)(hash * 2654435761U) * 0x1p-32;
  }
  derive(e, row);
  return evaluate(&(orr_term_point){{0.1 + 0.05 * trial}, trial, row, NULL, e}).energy;
}

/* Which atom of a pair comes first is an accident of the lists. */
static orr_status check_symmetry(const expression *e, const reading *r) {
  enum { TRIALS = 32 };
  for (int trial = 0; trial < TRIALS; trial++) {
    const double one = probe(e, r, trial, false), other = probe(e, r, trial, true);
    if (fabs(one - other) > 1e-9 * (1 + fabs(one) + fabs(other)))
      return orr->reject_at(e->context, orr_child(r->item, "energy"),
                            "the energy must stay the same when the values of atoms 1 and 2 change places");
  }
  return ORR_OK;
}

static reading *begin_reading(const expression *e, bool folds_globals) {
  reading *r = orr->allocate(e->context, 1, sizeof *r);
  r->context = e->context, r->item = e->writer.item;
  r->geometry = (orr_geometry)e->acts_on, r->folds_globals = folds_globals;
  return r;
}

static orr_status end_reading(reading *r, orr_status status) {
  graph_close(&r->formula.graph);
  orr->release(r->context, r);
  return status;
}

static orr_status write_as_plugin(const orr_expression_writer *writer, const char *name, const char **text) {
  reading *r = begin_reading((const expression *)writer, false);
  orr_status status = read_expression(r);
  if (status == ORR_OK) *text = write_plugin(r, name);
  if (r->formula.graph.is_too_large) status = orr->reject_at(r->context, r->item, "the expression is too large");
  return end_reading(r, status);
}

static void offer_writer(expression *e) {
  orr_expression_writer *last = (orr_expression_writer *)orr->extension(e->context, ORR_EXPRESSION_WRITER);
  e->writer.write = write_as_plugin;
  while (last && last->next) last = last->next;
  if (last)
    last->next = &e->writer;
  else
    orr->offer(e->context, ORR_EXPRESSION_WRITER, &e->writer);
}

static orr_status make_from(expression *e, reading *r, orr_term *made) {
  ORR_TRY(read_expression(r));
  ORR_TRY(compile(e, r));
  if (r->geometry == ORR_ON_PAIRS) ORR_TRY(check_symmetry(e, r));
  make_module(e, write_kernel(r, e->columns));
  offer_writer(e);
  made->geometry = r->geometry;
  made->columns = e->columns;
  made->parameters = list_parameters(r, e->columns);
  made->module = &e->module;
  made->with = e->with;
  made->derive_made = derive;
  made->vanishes_made = vanishes;
  return ORR_OK;
}

static orr_status make(void *self, orr_context *context, const orr_node *item, orr_term *made) {
  expression *e = self;
  e->context = context, e->writer.item = item;
  reading *r = begin_reading(e, true);
  return end_reading(r, make_from(e, r, made));
}

static const orr_term term = {.make = make};

ORR_PLUGIN(.kind = ORR_TERM, .name = "expression", .summary = "Any geometry: an energy written in Lua",
           .parameters = parameters, .size = sizeof(expression), .interface = &term);
