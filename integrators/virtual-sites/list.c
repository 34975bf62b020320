/* list.c: collects the rows of the site tables by site, and refuses those that define no place. */
#include "sites.h"

#include <math.h>
#include <orrery/dynamics.h>

#define EACH_ROW(system, table, row)                                           \
  for (orr_table * (table) = (system)->tables; table; (table) = (table)->next) \
    for (int64_t row = 0; (row) < (table)->count && !strcmp((table)->form, ORR_SITE_FORM); (row)++)

static orr_status refuse(orr_context *context, int atom, const char *reason) {
  return orr->reject(context, "system.topology", "the virtual site %s %s", orr->describe_atom(context, atom), reason);
}

static bool is_well_formed(const orr_table *table, const double *row) {
  static const int parents[ORR_SITE_KINDS] = {
      [ORR_SITE_ON_LINE] = 2,  [ORR_SITE_IN_PLANE] = 3, [ORR_SITE_OUT_OF_PLANE] = 3, [ORR_SITE_ON_NORMAL] = 4,
      [ORR_SITE_RELATIVE] = 3, [ORR_SITE_BISECTOR] = 3, [ORR_SITE_SYMMETRIC] = 3,    [ORR_SITE_WEIGHTED] = 1};
  if (table->columns != ORR_SITE_COLUMNS || !(row[0] >= 0 && row[0] < ORR_SITE_KINDS)) return false;
  if (!isfinite(row[1] + row[2] + row[3])) return false;
  return row[0] == ORR_SITE_LINEAR ? table->arity >= 2 && table->arity <= ARMS + 2
                                   : table->arity == parents[(int)row[0]] + 1;
}

/* Opens each site, and counts its parents. */
static orr_status count_row(orr_context *context, site_list *sites, const orr_table *table, int64_t row) {
  const int atom = table->atoms[row * table->arity];
  const double *values = table->parameters + row * table->columns;
  if (!is_well_formed(table, values))
    return refuse(context, atom, "has an unknown kind, the wrong number of parents, or a parameter that is no number");
  const orr_site_kind kind = (orr_site_kind)values[0];
  if (sites->of_atom[atom] < 0)
    sites->items[sites->of_atom[atom] = sites->count++] = (site){.atom = atom, .kind = kind, .abc = values + 1};
  else if (kind != ORR_SITE_WEIGHTED || sites->items[sites->of_atom[atom]].kind != kind)
    return refuse(context, atom, "is defined twice");
  sites->items[sites->of_atom[atom]].parent_count += table->arity - 1;
  return ORR_OK;
}

static void share_out_room(orr_context *context, site_list *sites) {
  size_t total = 0;
  for (int k = 0; k < sites->count; k++) total += (size_t)sites->items[k].parent_count;
  int32_t *parents = orr->allocate(context, total, sizeof *parents);
  double *weights = orr->allocate(context, total, sizeof *weights);
  for (site *each = sites->items; each < sites->items + sites->count; each++) {
    each->parents = parents, each->weights = weights;
    parents += each->parent_count, weights += each->parent_count;
    each->parent_count = 0;
  }
}

static orr_status normalize_weights(orr_context *context, const site *mean) {
  double total = 0;
  for (int k = 0; k < mean->parent_count; k++) total += mean->weights[k];
  if (total == 0) return refuse(context, mean->atom, "has weights that add up to zero");
  for (int k = 0; k < mean->parent_count; k++) mean->weights[k] /= total;
  return ORR_OK;
}

orr_status list_sites(orr_context *context, site_list *sites) {
  const orr_system *system = orr->system(context);
  const size_t atoms = (size_t)system->atom_count;
  sites->items = orr->allocate(context, atoms - (size_t)orr_count_massive(system), sizeof *sites->items);
  sites->of_atom = memset(orr->allocate(context, atoms, sizeof(int32_t)), -1, atoms * sizeof(int32_t));
  for (orr_table *table = system->tables; table; table = table->next)
    if (!strcmp(table->form, ORR_SITE_FORM)) table->claimed = true;

  EACH_ROW(system, table, row) ORR_TRY(count_row(context, sites, table, row));
  share_out_room(context, sites);
  EACH_ROW(system, table, row) {
    const int32_t *members = table->atoms + row * table->arity;
    site *owner = &sites->items[sites->of_atom[members[0]]];
    owner->weights[owner->parent_count] = table->parameters[row * table->columns + 1];
    for (int k = 1; k < table->arity; k++) owner->parents[owner->parent_count++] = members[k];
  }
  for (const site *each = sites->items; each < sites->items + sites->count; each++)
    if (each->kind == ORR_SITE_WEIGHTED) ORR_TRY(normalize_weights(context, each));
  return ORR_OK;
}
