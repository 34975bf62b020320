/* fill.c: reading and checking values by their rows of a parameter table. */
#include "config/fill.h"

#include "config/paths.h"
#include "config/spelling.h"
#include "config/units.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Counts of steps stay exact as doubles. */
static const double max_steps = 0x1p53;

typedef struct {
  workspace *work;
  const orr_parameter *row;
  double timestep;
} reading;

/* The place of `word` in a list whose items are parted by `separator` and blanks, or -1. */
static int index_in(workspace *work, const char *list, const char *separator, const char *word) {
  char *rest = list ? workspace_format(work, "%s", list) : NULL;
  for (int index = 0; rest; index++) {
    const char *item = strsep(&rest, separator);
    item += strspn(item, " ");
    size_t length = strlen(item);
    while (length && item[length - 1] == ' ') length--;
    if (strlen(word) == length && memcmp(item, word, length) == 0) return index;
  }
  return -1;
}

const char *parameter_names(workspace *work, const char *names, const orr_parameter *table) {
  EACH_PARAMETER(row, table) {
    if (index_in(work, names, ",", row->name) < 0) names = workspace_join(work, names, row->name);
  }
  return names;
}

orr_status check_keys(workspace *work, const node *section, const char *names) {
  EACH_CHILD(child, section) {
    if (index_in(work, names, ",", child->key) < 0)
      return node_reject(work, child, "unknown key '%s'; %s", child->key, spelling_advice(work, child->key, names));
  }
  return ORR_OK;
}

static orr_status read_integer(const reading *in, node *value, long double *number) {
  const char *rest = units_split(value->text, number);
  if (!rest || *rest || *number != rintl(*number))
    return node_reject(in->work, value, "'%s' is not a whole number", value->text);
  if (fabsl(*number) >= 0x1p63L) return node_reject(in->work, value, "%s is too large", value->text);
  value->meaning = value->text = workspace_format(in->work, "%" PRId64, (int64_t)*number);
  return ORR_OK;
}

static orr_status read_number(const reading *in, node *value, long double *number) {
  const char *unit = in->row->unit;
  const bool is_any = units_are_any(unit);
  if (value->is_lua_number && !is_any && units_split(value->text, number))
    value->text = units_format(in->work, (double)*number * units_per_internal(unit), unit);
  double converted = 0;
  const char *fault = units_convert(in->work, value->text, unit, &converted);
  if (fault) return node_reject(in->work, value, "%s", fault);
  value->meaning = units_format(in->work, converted, is_any ? NULL : unit);
  *number = converted;
  return ORR_OK;
}

static orr_status read_time_as_steps(const reading *in, node *value, long double *steps) {
  double time = 0;
  const char *fault = units_convert(in->work, value->text, "ps", &time);
  if (fault) return node_reject(in->work, value, "%s; a number of steps is written as 'N steps'", fault);
  const double exact = isnan(in->timestep) ? (time > 0) - (time < 0) : time / in->timestep;
  *steps = fmax(rint(exact), exact > 0 ? 1 : -INFINITY);
  if (fabsl(*steps - exact) <= 1e-12 * fabs(exact)) return ORR_OK;
  if (!value->source->is_default)
    return node_reject(in->work, value, "%s is %.10g steps of %g fs; it must be a whole number, such as '%.0Lf steps'",
                       value->text, exact, 1000 * in->timestep, *steps);
  value->text = workspace_format(in->work, "%.0Lf steps", *steps);
  return ORR_OK;
}

static orr_status read_interval(const reading *in, node *value, long double *steps) {
  if (value->is_lua_number) value->text = workspace_format(in->work, "%s steps", value->text);
  const char *unit = units_split(value->text, steps);
  if (!unit || (strcmp(unit, "steps") != 0 && strcmp(unit, "step") != 0)) ORR_TRY(read_time_as_steps(in, value, steps));
  if (*steps != rintl(*steps)) return node_reject(in->work, value, "%s is not a whole number of steps", value->text);
  if (fabsl(*steps) > max_steps) return node_reject(in->work, value, "%s is over 2^53 steps", value->text);
  value->meaning = workspace_format(in->work, "%.0Lf steps", *steps);
  return ORR_OK;
}

static orr_status read_magnitude(const reading *in, node *value, long double *number) {
  if (in->row->type == ORR_NUMBER) return read_number(in, value, number);
  return in->row->type == ORR_INTERVAL ? read_interval(in, value, number) : read_integer(in, value, number);
}

static orr_status check_limits(const reading *in, const node *value, long double number) {
  const orr_parameter *row = in->row;
  const char *least = row->type == ORR_INTERVAL && !row->at_least ? "1 step" : row->at_least;
  const char *const limits[] = {row->above, least, row->at_most}, *const words[] = {"above", "at least", "at most"};
  for (int k = 0; k < 3; k++) {
    if (!limits[k]) continue;
    node written = {.kind = NODE_SCALAR, .key = value->key, .parent = value->parent, .source = &tree_defaults};
    written.text = limits[k];
    long double limit = 0;
    const char *unit = units_split(limits[k], &limit);
    if (!unit || *unit) ORR_TRY(read_magnitude(in, &written, &limit));
    const bool holds[] = {number > limit, number >= limit, number <= limit};
    if (!holds[k]) return node_reject(in->work, value, "it must be %s %s, not %s", words[k], limits[k], value->text);
  }
  return ORR_OK;
}

static orr_status fill_magnitude(const reading *in, node *value, void *field) {
  const bool is_real = in->row->type == ORR_NUMBER;
  long double number = is_real ? INFINITY : 0;
  ORR_TRY(node_expect(in->work, value, NODE_SCALAR));
  if (!(in->row->may_be_none && node_is(value, "none"))) {
    ORR_TRY(read_magnitude(in, value, &number));
    ORR_TRY(check_limits(in, value, number));
  }
  value->is_lua_number = false;
  if (is_real)
    *(double *)field = (double)number;
  else
    *(int64_t *)field = (int64_t)number;
  return ORR_OK;
}

static orr_status fill_triple(const reading *in, node *value, int64_t *field) {
  if (value->kind != NODE_LIST || value->count != 3)
    return node_reject(in->work, value, "expected three whole numbers, such as [2, 2, 1]");
  EACH_CHILD(item, value) ORR_TRY(fill_magnitude(in, item, field++));
  return ORR_OK;
}

static orr_status fill_boolean(const reading *in, node *value, bool *field) {
  static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
  for (size_t i = 0; i < COUNT_OF(words); i++)
    if (strcasecmp(value->text, words[i]) == 0) {
      *field = i % 2;
      value->text = words[i % 2];
      return ORR_OK;
    }
  return node_reject(in->work, value, "it must be true or false, not '%s'", value->text);
}

static orr_status fill_choice(const reading *in, const node *value, int *field) {
  *field = index_in(in->work, in->row->choices, "|", value->text);
  if (*field >= 0) return ORR_OK;
  const char *names = NULL;
  for (char *rest = workspace_format(in->work, "%s", in->row->choices); rest;) {
    const char *choice = strsep(&rest, "| ");
    if (*choice) names = workspace_join(in->work, names, choice);
  }
  return node_reject(in->work, value, "'%s' is not a choice; %s", value->text,
                     spelling_advice(in->work, value->text, names));
}

static orr_status fill_text(const reading *in, node *value, const char **field) {
  const orr_parameter_type type = in->row->type;
  if (type != ORR_TEXT && !*value->text) return node_reject(in->work, value, "the file's name is empty");
  if (type == ORR_INPUT_FILE && !value->is_input_file) {
    value->text = path_absolute(in->work, path_join(in->work, value->source->folder, value->text));
    value->is_input_file = true;
  }
  *field = value->text;
  return ORR_OK;
}

static orr_status fill_texts(const reading *in, node *value, orr_texts *field) {
  const orr_parameter item_row = {.type = in->row->type == ORR_INPUT_FILES ? ORR_INPUT_FILE : ORR_TEXT};
  const bool is_lone = value->kind == NODE_SCALAR;
  if (!is_lone) ORR_TRY(node_expect(in->work, value, NODE_LIST));
  const int count = is_lone ? 1 : value->count;
  const char **items = (const char **)workspace_allocate(in->work, (size_t)count * sizeof *items);
  *field = (orr_texts){count, items};
  if (is_lone) return fill_value(in->work, &item_row, value, NAN, (void *)items);
  EACH_CHILD(item, value) ORR_TRY(fill_value(in->work, &item_row, item, NAN, (void *)items++));
  return ORR_OK;
}

static orr_status fill_selection(const reading *in, node *value, const char **field) {
  if (value->kind == NODE_EMPTY || value->kind == NODE_MAPPING || (value->kind == NODE_LIST && !value->count))
    return node_reject(in->work, value, "expected a selection such as 'name CA', or a list of atom numbers");
  if (value->text && *value->text && !value->text[strspn(value->text, "0123456789")] && !value->meaning)
    value->meaning = workspace_format(in->work, "index %s", value->text);
  size_t size = sizeof "index";
  EACH_CHILD(item, value) {
    if (!item->text || !*item->text || item->text[strspn(item->text, "0123456789 :-to")])
      return node_reject(in->work, item, "expected an atom's number, or a range such as 3 to 10");
    size += strlen(item->text) + 1;
  }
  char *joined = workspace_allocate(in->work, size), *end = stpcpy(joined, "index");
  EACH_CHILD(item, value) end = stpcpy(stpcpy(end, " "), item->text);
  if (!value->meaning) value->meaning = value->text ? workspace_format(in->work, "%s", value->text) : joined;
  *field = value->meaning;
  return ORR_OK;
}

static node *from_root(workspace *work, node *value, const char *path) {
  while (value->parent) value = value->parent;
  return node_find(work, value, path);
}

/* The integrator's schedules are read before its time step is handed round. */
static double schedule_timestep(const reading *in, node *schedule) {
  const node *written = from_root(in->work, schedule, "integrator.timestep");
  double timestep = in->timestep;
  if (isnan(timestep) && written && written->text) units_convert(in->work, written->text, "ps", &timestep);
  return timestep;
}

/* Writes the rest of the run's length into the schedule, so that a longer run is seen to have other settings. */
static orr_status span_the_run(workspace *work, node *schedule, double timestep, int64_t after) {
  node *steps = from_root(work, schedule, "run.steps"), *duration = from_root(work, schedule, "run.duration");
  if (!steps && !duration)
    return node_reject(work, schedule, "the run has no length, so the schedule needs one, such as 'over: 100 ps'");
  const orr_parameter row = {.type = steps ? ORR_INTEGER : ORR_INTERVAL, .at_least = steps ? "0" : "0 steps"};
  int64_t length = 0;
  ORR_TRY(fill_value(work, &row, steps ? steps : duration, timestep, &length));
  const char *text = workspace_format(work, "%" PRId64 " steps", length > after ? length - after : 1);
  node_add_text(work, schedule, "over", text);
  return ORR_OK;
}

static orr_status fill_schedule(const reading *in, node *value, orr_schedule *field) {
  orr_parameter end = *in->row;
  end.type = ORR_NUMBER;
  if (value->kind != NODE_MAPPING) {
    ORR_TRY(fill_value(in->work, &end, value, NAN, &field->from));
    *field = (orr_schedule){field->from, field->from, 0, 0};
    return ORR_OK;
  }
  ORR_TRY(check_keys(in->work, value, "from, to, over, after"));
  node *from = node_get(value, "from"), *to = node_get(value, "to");
  if (!from || !to) return node_reject(in->work, value, "a schedule needs both 'from' and 'to'");
  end.may_be_none = false;
  ORR_TRY(fill_value(in->work, &end, from, NAN, &field->from));
  ORR_TRY(fill_value(in->work, &end, to, NAN, &field->to));
  const double timestep = schedule_timestep(in, value);
  int64_t steps = 0, after = 0;
  const orr_parameter wait = {.type = ORR_INTERVAL, .at_least = "0 steps"};
  if (node_get(value, "after")) ORR_TRY(fill_value(in->work, &wait, node_get(value, "after"), timestep, &after));
  if (!node_get(value, "over")) ORR_TRY(span_the_run(in->work, value, timestep, after));
  ORR_TRY(fill_value(in->work, &(orr_parameter){.type = ORR_INTERVAL}, node_get(value, "over"), timestep, &steps));
  field->steps = (double)steps, field->after = (double)after;
  return ORR_OK;
}

static orr_node *lend_tree(workspace *work, node *value) {
  orr_node *lent = workspace_allocate(work, sizeof *lent);
  *lent = (orr_node){(orr_node_kind)value->kind, value->key, value->text, value->count, .origin = value};
  const orr_node **link = &lent->first;
  EACH_CHILD(child, value) {
    orr_node *copy = lend_tree(work, child);
    *link = copy;
    link = &copy->next;
  }
  return lent;
}

orr_status fill_value(workspace *work, const orr_parameter *row, node *value, double timestep, void *field) {
  const reading in = {work, row, timestep};
  if (row->type == ORR_INTEGER_TRIPLE) return fill_triple(&in, value, field);
  if (row->type == ORR_TEXT_LIST || row->type == ORR_INPUT_FILES) return fill_texts(&in, value, field);
  if (row->type == ORR_SELECTION) return fill_selection(&in, value, (const char **)field);
  if (row->type == ORR_TREE) {
    *(const orr_node **)field = lend_tree(work, value);
    return ORR_OK;
  }
  if (row->type == ORR_SCHEDULE) return fill_schedule(&in, value, field);
  if (node_get(value, "from") || node_get(value, "to"))
    return node_reject(work, value, "this setting cannot follow a schedule; give one value, and change it by stages");
  ORR_TRY(node_expect(work, value, NODE_SCALAR));
  switch (row->type) {
  case ORR_BOOLEAN: return fill_boolean(&in, value, field);
  case ORR_CHOICE: return fill_choice(&in, value, field);
  case ORR_TEXT:
  case ORR_INPUT_FILE:
  case ORR_OUTPUT_FILE: return fill_text(&in, value, field);
  default: return fill_magnitude(&in, value, field);
  }
}

static node *default_value(workspace *work, const orr_parameter *row) {
  if (row->type != ORR_INTEGER_TRIPLE && *row->fallback != '[')
    return node_scalar(work, row->fallback, &tree_defaults, 0);
  node *list = node_new(work, NODE_LIST, &tree_defaults, 0);
  for (char *rest = workspace_format(work, "%s", row->fallback); rest;) {
    const char *item = strsep(&rest, "[], ");
    if (*item) node_add_text(work, list, NULL, item);
  }
  return list;
}

orr_status fill_struct(workspace *work, const orr_parameter *table, node *section, double timestep, void *target) {
  EACH_PARAMETER(row, table) {
    void *field = (char *)target + row->offset;
    node *value = node_get(section, row->name);
    if (!value && row->fallback) value = node_add(section, row->name, default_value(work, row));
    if (value)
      ORR_TRY(fill_value(work, row, value, timestep, field));
    else if (!row->optional)
      return node_reject(work, section, "the key '%s' is missing (%s)", row->name, row->help ? row->help : "required");
    else if (row->type == ORR_NUMBER)
      *(double *)field = NAN;
    else if (row->type == ORR_SCHEDULE)
      *(orr_schedule *)field = (orr_schedule){NAN, NAN, 0, 0};
  }
  return ORR_OK;
}
