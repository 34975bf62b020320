/* groups.c: sorts the constraint tables into rigid waters, stars and knots. */
#include "groups.h"

#include <string.h>

typedef struct {
  orr_context *context;
  const orr_system *system;
  constraint_groups *groups;
  int32_t *uses; /* by atom: the rows that it is in */
  int count;
  int32_t *starts, *atoms;
} builder;

static const orr_table *next_of_form(const orr_table *table, const char *form) {
  while (table && strcmp(table->form, form) != 0) table = table->next;
  return table;
}

#define EACH_ROW(build, form, table, row)                                             \
  for (const orr_table *(table) = next_of_form((build)->system->tables, form); table; \
       (table) = next_of_form((table)->next, form))                                   \
    for (int64_t row = 0; (row) < (table)->count; (row)++)

static void add_group(builder *build, const int32_t *atoms, int size) {
  const int32_t start = build->starts[build->count];
  build->starts[++build->count] = start + size;
  memcpy(build->atoms + start, atoms, (size_t)size * sizeof *atoms);
}

static void add_link(const builder *build, int32_t first, int32_t second, double length) {
  constraint_graph *graph = &build->groups->graph;
  graph->links[graph->link_count++] = (constraint_link){{first, second}, length};
}

static bool same_model(water_model a, water_model b) {
  return a.bond == b.bond && a.span == b.span && a.oxygen_mass == b.oxygen_mass && a.hydrogen_mass == b.hydrogen_mass;
}

/* The index of the water's model, which is added if it is new; or -1 if SETTLE cannot serve this water. */
static int model_of(const builder *build, const orr_table *table, int64_t row) {
  const int32_t *atoms = table->atoms + 3 * row;
  const double *mass = build->system->mass, *lengths = table->parameters + 2 * row;
  const water_model model = {lengths[0], lengths[1], mass[atoms[0]], mass[atoms[1]], 0, 0};
  for (int k = 0; k < 3; k++)
    if (build->uses[atoms[k]] > 1 || mass[atoms[k]] == 0) return -1;
  if (mass[atoms[2]] != model.hydrogen_mass) return -1;

  constraint_groups *groups = build->groups;
  for (int k = 0; k < groups->model_count; k++)
    if (same_model(groups->models[k], model)) return k;
  if (groups->model_count == MAX_WATER_MODELS) return -1;
  groups->models[groups->model_count] = model;
  return groups->model_count++;
}

static orr_status survey_water(const builder *build, const orr_table *table, int64_t row) {
  const int32_t *atoms = table->atoms + 3 * row;
  const double bond = table->parameters[2 * row], span = table->parameters[2 * row + 1];
  if (!(span > 0 && span < 2 * bond))
    return orr->reject(build->context, CONSTRAINTS_KEY,
                       "%s is in a rigid water whose O-H and H-H distances make no triangle",
                       orr->describe_atom(build->context, atoms[0]));
  if (model_of(build, table, row) >= 0) return ORR_OK;
  add_link(build, atoms[0], atoms[1], bond);
  add_link(build, atoms[0], atoms[2], bond);
  add_link(build, atoms[1], atoms[2], span);
  return ORR_OK;
}

static orr_status add_waters(builder *build) {
  EACH_ROW(build, "rigid-water", table, row) ORR_TRY(survey_water(build, table, row));
  for (int k = 0; k < build->groups->model_count; k++) {
    build->groups->models[k].first = build->count;
    EACH_ROW(build, "rigid-water", table, row) {
      if (model_of(build, table, row) == k) add_group(build, table->atoms + 3 * row, 3);
    }
    build->groups->models[k].end = build->count;
  }
  return ORR_OK;
}

static void add_set(builder *build, const connected_set *set, shake_range *range) {
  const constraint_graph *graph = &build->groups->graph;
  double *squared = range->squared_lengths + (size_t)range->pair_count * (size_t)(build->count - range->first);
  for (int pair = 0; pair < range->pair_count; pair++) {
    if (SECOND_PLACE(pair) >= set->atom_count) continue;
    const int atom = set->atoms[FIRST_PLACE(pair)];
    for (int k = graph->starts[atom]; k < graph->starts[atom + 1]; k++) {
      if (partner_at(graph, graph->ends[k]) != set->atoms[SECOND_PLACE(pair)]) continue;
      const double length = graph->links[graph->ends[k] / 2].length;
      squared[pair] = length * length;
      range->pairs_used |= 1 << pair;
    }
  }
  add_group(build, set->atoms, set->atom_count);
}

static shake_range add_sets(builder *build, bool stars) {
  const constraint_graph *graph = &build->groups->graph;
  shake_range range = {.first = build->count, .pair_count = stars ? STAR_PAIRS : ALL_PAIRS};
  range.squared_lengths =
      orr->allocate(build->context, (size_t)graph->set_count, (size_t)range.pair_count * sizeof(double));
  for (int size = ORR_GROUP_LIMIT; size > 1; size--)
    for (const connected_set *set = graph->sets; set < graph->sets + graph->set_count; set++)
      if (set->atom_count == size && set->is_star == stars) add_set(build, set, &range);
  range.end = build->count;
  return range;
}

/* Returns the most links that the tables can make. */
static size_t claim_tables(const builder *build) {
  size_t links = 0;
  for (orr_table *table = build->system->tables; table; table = table->next) {
    if (!orr_holds_constraints(table)) continue;
    table->claimed = true;
    for (int64_t k = 0; k < table->count * table->arity; k++) build->uses[table->atoms[k]]++;
    links += (size_t)table->count * (table->arity == 3 ? 3 : 1);
  }
  return links;
}

orr_status form_groups(constraint_groups *groups, orr_context *context) {
  const orr_system *system = orr->system(context);
  const size_t atoms = (size_t)system->atom_count;
  builder build = {.context = context,
                   .system = system,
                   .groups = groups,
                   .uses = orr->allocate(context, atoms, sizeof(int32_t)),
                   .starts = orr->allocate(context, atoms + 1, sizeof(int32_t)),
                   .atoms = orr->allocate(context, atoms, sizeof(int32_t))};
  groups->graph.links = orr->allocate(context, claim_tables(&build), sizeof *groups->graph.links);
  EACH_ROW(&build, "constraint", table, row) {
    add_link(&build, table->atoms[2 * row], table->atoms[2 * row + 1], table->parameters[row]);
  }
  ORR_TRY(add_waters(&build));
  ORR_TRY(connect_sets(&groups->graph, context));
  groups->stars = add_sets(&build, true);
  groups->knots = add_sets(&build, false);
  if (build.count) orr->set_groups(context, build.count, build.starts, build.atoms);
  orr->release(context, build.uses);
  orr->release(context, build.starts);
  orr->release(context, build.atoms);
  return ORR_OK;
}
