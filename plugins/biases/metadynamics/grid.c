/* grid.c: the keys `width` and `grid`, and the file of the bias and the free energy. */
#include "grid.h"

enum { USUAL_POINTS_IN_WIDTH = 4, LEAST_POINTS_IN_WIDTH = 2, LEAST_POINTS = 4, MOST_POINTS = 1 << 23 };

typedef struct {
  double from, to;
  int64_t points;
} range;

/* A key holds a list with an item for each variable, or else the lone variable's item. `*item` may come to be NULL. */
static orr_status item_for(const orr_collective *bias, const orr_node *key, int axis, const orr_node **item) {
  const bool is_list = key && key->kind == ORR_NODE_LIST, is_absent = !key || (!key->text && !key->count);
  *item = is_absent ? NULL : is_list ? key->first : key;
  if (!is_absent && (is_list ? key->count : 1) != bias->input_count)
    return orr->reject_at(bias->context, key, "expected a list of %d, one for each variable", bias->input_count);
  for (int k = 0; *item && k < axis; k++) *item = (*item)->next;
  return ORR_OK;
}

static orr_status read_range(orr_context *context, const orr_variable *variable, const orr_node *item, range *given) {
  const orr_parameter keys[] = {{"from", ORR_NUMBER, offsetof(range, from), .unit = variable->unit, .optional = true},
                                {"to", ORR_NUMBER, offsetof(range, to), .unit = variable->unit, .optional = true},
                                {"points", ORR_INTEGER, offsetof(range, points), .optional = true, .at_least = "4"},
                                {0}};
  *given = (range){NAN, NAN, 0};
  if (item) ORR_TRY(orr->check_keys(context, item, (const orr_parameter *const[]){keys, NULL}));
  if (item) ORR_TRY(orr->read_keys(context, item, keys, given));
  const char *name = variable->base.name;
  if (variable->period == 0 && !(given->from < given->to))
    return orr->reject(context, "grid", "the variable '%s' needs a range: {from: ..., to: ...}, in rising order", name);
  if (variable->period == 0) return ORR_OK;
  if (isnan(given->from)) given->from = isnan(given->to) ? -variable->period / 2 : given->to - variable->period;
  if (fabs(given->to - given->from - variable->period) > 1e-4 * variable->period)
    return orr->reject(context, "grid", "the variable '%s' is periodic, so its range is one period; leave it out",
                       name);
  given->to = given->from + variable->period;
  return ORR_OK;
}

static orr_status read_axis(const orr_collective *bias, int k, const orr_node *width, const orr_node *item,
                            grid_axis *axis) {
  orr_context *context = bias->context;
  const orr_variable *variable = bias->inputs[k];
  range given;
  if (!width) return orr->reject(context, "width", "it has no value");
  ORR_TRY(orr->read_value(context, width, &(orr_parameter){.type = ORR_NUMBER, .unit = variable->unit, .above = "0"},
                          &axis->width));
  ORR_TRY(read_range(context, variable, item, &given));
  const double length = given.to - given.from, ends = variable->period == 0;
  const double usual = fmax(ceil(USUAL_POINTS_IN_WIDTH * length / axis->width - 1e-9), LEAST_POINTS);
  const double intervals = given.points ? (double)given.points - ends : usual;
  axis->spacing = length / intervals, axis->period = variable->period;
  axis->first = given.from - ends * axis->spacing, axis->size = intervals + 3 * ends;
  if (LEAST_POINTS_IN_WIDTH * axis->spacing <= 1.000001 * axis->width) return ORR_OK;
  return orr->reject(context, "grid", "the points of '%s' must be at most half a width apart; use at least %.0f",
                     variable->base.name, ceil(LEAST_POINTS_IN_WIDTH * length / axis->width) + ends);
}

orr_status read_grid(const orr_collective *bias, const orr_node *widths, const orr_node *ranges, grid_shape *shape) {
  double size = 1, inner_size = 1;
  for (int k = 0; k < bias->input_count; k++) {
    const orr_node *width, *item;
    grid_axis *axis = &shape->axes[k];
    ORR_TRY(item_for(bias, widths, k, &width));
    ORR_TRY(item_for(bias, ranges, k, &item));
    ORR_TRY(read_axis(bias, k, width, item, axis));
    size *= axis->size, inner_size *= axis->size - (axis->period > 0 ? 0 : 2);
  }
  if (size > MOST_POINTS)
    return orr->reject(bias->context, "grid", "it would have %.3g points, and may have %d; use wider hills", size,
                       MOST_POINTS);
  shape->size = (int)size, shape->inner_size = (int)inner_size;
  return ORR_OK;
}

/* False for a spare point. */
static bool place_of(const grid_shape *shape, int axis_count, int point, double *place) {
  for (int k = axis_count - 1; k >= 0; k--) {
    const grid_axis *axis = &shape->axes[k];
    const int size = (int)axis->size, index = point % size;
    if (axis->period == 0 && (index == 0 || index == size - 1)) return false;
    place[k] = axis->first + index * axis->spacing;
    point /= size;
  }
  return true;
}

/* Names and units hold nothing that would need quotes. */
void write_grid(const orr_collective *bias, const grid_shape *shape, const double *values, double gain, FILE *stream) {
  double place[MAX_AXES], highest = -INFINITY;
  for (int point = 0; point < shape->size; point++)
    if (place_of(shape, bias->input_count, point, place)) highest = fmax(highest, values[point]);
  for (int k = 0; k < bias->input_count; k++)
    fprintf(stream, bias->inputs[k]->unit ? "%s (%s)," : "%s,", bias->inputs[k]->base.name, bias->inputs[k]->unit);
  fputs("bias (kJ/mol),free energy (kJ/mol)\n", stream);
  for (int point = 0; point < shape->size; point++) {
    if (!place_of(shape, bias->input_count, point, place)) continue;
    for (int k = 0; k < bias->input_count; k++) fprintf(stream, "%.10g,", place[k]);
    fprintf(stream, "%.10g,%.10g\n", values[point], gain * (highest - values[point]));
  }
}
