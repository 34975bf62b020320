/* reading.c: finds what the names in an item's energy stand for, and traces it. */
#include "algebra.h"
#include "expression.h"
#include "trace.h"

#include <ctype.h>
#include <orrery/text.h>

enum { HEAD_BYTES = 65536 }; /* of a CSV file, in which its header is looked for */
static const orr_parameter any_number = {.name = "parameters", .type = ORR_NUMBER, .unit = ORR_ANY_UNIT};

offer *find_offer(reading *r, const char *name) {
  for (int k = 0; k < r->name_count; k++)
    if (!strcmp(r->names[k], name)) return r->offers + k;
  return NULL;
}

/* The last room takes what does not fit, and read_expression then refuses the item. */
static offer *add_offer(reading *r, const char *name) {
  offer *found = find_offer(r, name);
  if (found) return found;
  if (r->name_count < MAX_NAMES) r->name_count++;
  r->names[r->name_count - 1] = name;
  return r->offers + r->name_count - 1;
}

static void offer_variables(reading *r) {
  static const char *const variables[][MAX_INPUTS] = {[ORR_ON_PAIRS] = {"r"},
                                                      [ORR_ON_POSITIONS] = {"x", "y", "z"},
                                                      [ORR_ON_BONDS] = {"r"},
                                                      [ORR_ON_ANGLES] = {"theta"},
                                                      [ORR_ON_DIHEDRALS] = {"phi"}};
  formula *f = &r->formula;
  f->on_pairs = r->geometry == ORR_ON_PAIRS;
  f->variable_count = r->geometry == ORR_ON_POSITIONS ? 3 : 1;
  for (int k = 0; k < f->variable_count; k++) {
    const char *name = variables[r->geometry][k];
    add_offer(r, name);
    f->variables[k] =
        graph_input(&f->graph, f->variable_count > 1 ? lasting_text(r->context, "x.%s", name) : name, ON_GEOMETRY);
  }
  add_offer(r, "t");
  f->time = graph_input(&f->graph, "t", ON_TIME);
}

static orr_status offer_values(reading *r, const orr_node *mapping, bool are_global) {
  ORR_EACH_CHILD(value, mapping) {
    if (!value->key || (!are_global && !strcmp(value->key, "atoms"))) continue;
    offer *named = add_offer(r, value->key);
    if (named - r->offers <= r->formula.variable_count)
      return orr->reject_at(r->context, value, "'%s' is a variable, so the parameter needs another name", value->key);
    if (are_global) named->global = value;
    if (!are_global && !named->in_rows) named->in_rows = value;
  }
  return ORR_OK;
}

static orr_status offer_rows(reading *r, const orr_node *rows) {
  static const orr_parameter file = {.name = "file", .type = ORR_INPUT_FILE};
  ORR_EACH_CHILD(row, rows) ORR_TRY(offer_values(r, row, false));
  if (!rows || rows->kind != ORR_NODE_SCALAR) return ORR_OK;
  const char *path;
  orr_text text;
  ORR_TRY(orr->read_value(r->context, rows, &file, (void *)&path));
  const orr_status status = orr_text_open(&text, r->context, path);
  if (status == ORR_OK) r->file_heads[r->file_count++] = lasting_text(r->context, "%.*s", HEAD_BYTES, text.next);
  orr_text_close(&text);
  return status;
}

static void offer_inherited(reading *r, const orr_term_parameter *list) {
  for (; list && list->name && !list->is_derived; list++) add_offer(r, list->name)->inherited = list;
}

static void offer_replaced(reading *r, const char *name) {
  for (const orr_table *table = orr->system(r->context)->tables; name && table; table = table->next) {
    const bool is_named = !strcmp(table->form, name) || (table->energy && !strcmp(table->energy, name));
    const orr_plugin *plugin = is_named ? orr->find_plugin(r->context, table->form) : NULL;
    if (!plugin || plugin->kind != ORR_TERM || table->arity != (int)r->geometry) continue;
    const orr_term *form = plugin->interface;
    offer_inherited(r, form->parameters);
    if (form->alternative) offer_inherited(r, form->alternative->parameters);
  }
}

/* With a centre, x is no longer the coordinate that x0 is. */
static void offer_properties(reading *r) {
  if (r->geometry > ORR_ON_POSITIONS) return;
  add_offer(r, "charge")->atom_property = "charge";
  add_offer(r, "mass")->atom_property = "mass";
  if (r->geometry != ORR_ON_POSITIONS || orr_child(r->item, "centre")) return;
  add_offer(r, "x0")->atom_property = "x";
  add_offer(r, "y0")->atom_property = "y";
  add_offer(r, "z0")->atom_property = "z";
}

static bool is_in_name(char letter) {
  return isalnum((unsigned char)letter) || letter == '_';
}

/* The force field reads the files. A word that turns out to be no column merely leaves a parameter without values. */
static bool is_in_a_file(const reading *r, const char *name) {
  for (int k = 0; *name && k < r->file_count; k++)
    for (const char *at = r->file_heads[k]; (at = strcasestr(at, name)); at++)
      if ((at == r->file_heads[k] || !is_in_name(at[-1])) && !is_in_name(at[strlen(name)])) return true;
  return false;
}

static offer *find_anywhere(reading *r, const char *name) {
  offer *found = find_offer(r, name);
  return found || !is_in_a_file(r, name) ? found : add_offer(r, lasting_text(r->context, "%s", name));
}

static int add_given(reading *r, orr_term_parameter parameter) {
  const int node = graph_input(&r->formula.graph, parameter.name, ON_PARAMETERS);
  if (r->given_count < MAX_COLUMNS) r->given[r->given_count] = parameter, r->given_nodes[r->given_count] = node;
  r->given_count++;
  return node;
}

static orr_term_parameter use_offer(reading *r, offer *named) {
  named->is_used = true;
  orr_term_parameter parameter = {r->names[named - r->offers], ORR_ANY_UNIT, .atom_property = named->atom_property};
  if (named->inherited) parameter.unit = named->inherited->unit, parameter.mixing = named->inherited->mixing;
  return parameter;
}

/* sigma1 and sigma2 are the two atoms' own sigma. */
static int find_atom_value(reading *r, const char *name) {
  const int stem_length = (int)strlen(name) - 1;
  if (r->geometry != ORR_ON_PAIRS || stem_length < 1 || !strchr("12", name[stem_length])) return -1;
  offer *named = find_anywhere(r, lasting_text(r->context, "%.*s", stem_length, name));
  if (!named || named - r->offers <= r->formula.variable_count) return -1;
  orr_term_parameter parameter = use_offer(r, named);
  parameter.key = parameter.name;
  parameter.name = lasting_text(r->context, "%s", name);
  parameter.mixing = name[stem_length] == '1' ? ORR_OF_FIRST : ORR_OF_SECOND;
  return add_given(r, parameter);
}

static int find_name(void *user, const char *name) {
  reading *r = user;
  formula *f = &r->formula;
  offer *named = find_anywhere(r, name);
  if (!named) return find_atom_value(r, name);
  const int index = (int)(named - r->offers);
  if (index <= f->variable_count) return index < f->variable_count ? f->variables[index] : f->time;
  for (int k = 0; k < r->given_count && k < MAX_COLUMNS; k++)
    if (!strcmp(r->given[k].name, name)) return r->given_nodes[k];
  const orr_term_parameter parameter = use_offer(r, named);
  if (!r->folds_globals || !named->global || named->in_rows || is_in_a_file(r, name)) return add_given(r, parameter);
  double value = 0;
  orr_parameter row = any_number;
  row.unit = parameter.unit;
  orr->read_value(r->context, named->global, &row, &value);
  return graph_constant(&f->graph, value);
}

static orr_status check_unused(reading *r) {
  for (offer *named = r->offers; named < r->offers + r->name_count; named++) {
    if (named->is_used) continue;
    double value;
    if (named->in_rows) return orr->reject_at(r->context, named->in_rows, "the energy does not use this parameter");
    if (!named->global) continue;
    ORR_TRY(orr->read_value(r->context, named->global, &any_number, &value));
    if (r->folds_globals)
      orr->note(r->context, "expression: the energy does not use the parameter %s", named->global->key);
    else
      add_given(r, use_offer(r, named));
  }
  return ORR_OK;
}

orr_status read_expression(reading *r) {
  const orr_node *replaces = orr_child(r->item, "replaces"), *energy = orr_child(r->item, "energy");
  formula *f = &r->formula;
  graph_open(&f->graph, r->context);
  offer_variables(r);
  ORR_TRY(offer_values(r, orr_child(r->item, "parameters"), true));
  ORR_TRY(offer_rows(r, orr_child(r->item, "per_type")));
  ORR_TRY(offer_rows(r, orr_child(r->item, "per_atom")));
  ORR_TRY(offer_rows(r, orr_child(r->item, "per_term")));
  offer_replaced(r, replaces ? replaces->text : NULL);
  offer_properties(r);
  if (r->name_count < MAX_NAMES)
    ORR_TRY(trace(&f->graph, energy, &(vocabulary){r->name_count, r->names, r, find_name}, &f->energy));
  if (r->name_count == MAX_NAMES)
    return orr->reject_at(r->context, r->item, "an expression may have about %d parameters at most", MAX_NAMES - 16);
  ORR_TRY(check_unused(r));
  /* A row cannot be empty, and with zeros it can turn a pair off. No folded parameter can have this name. */
  const orr_term_parameter weight = {r->folds_globals ? "(weight)" : "weight", .fallback = "1"};
  if (!r->given_count) f->energy = multiply(&f->graph, f->energy, add_given(r, weight));
  if (r->given_count <= column_limit(r->geometry)) return ORR_OK;
  return orr->reject_at(r->context, energy, "at most %d parameters may differ from atom to atom, and this has %d",
                        column_limit(r->geometry), r->given_count);
}
