/* item_listed.c: the table of an item on positions, bonds, angles or dihedrals. */
#include "items.h"

/* Atoms that get a row. */
typedef struct {
  chain atoms;
  int64_t order;
  const inheritance *inherited; /* with `row`: what it replaces; may be NULL */
  int64_t row;
  const entry *listed; /* its row of per_term; may be NULL */
} target;

typedef struct {
  const item *of;
  int arity;
  target *rows;
  int64_t count;
} targets;

static bool is_selected(const item *of, const int32_t *atoms, int arity) {
  const bool *first = of->first.contains, *second = of->second.contains;
  const int32_t head = atoms[0], tail = atoms[arity - 1];
  for (int k = 1; !of->keys.between && k + 1 < arity; k++)
    if (!first[atoms[k]]) return false;
  return (first[head] && second[tail]) || (first[tail] && second[head]);
}

/* NULL if the atoms are not selected. */
static target *add_target(targets *list, const int32_t *atoms) {
  if (!is_selected(list->of, atoms, list->arity)) return NULL;
  list->rows[list->count] = (target){.atoms = chain_of(atoms, list->arity), .order = list->count};
  return list->rows + list->count++;
}

static orr_status add_replaced(targets *list, term *other) {
  const item *of = list->of;
  inheritance *inherited = orr->allocate(of->context, 1, sizeof *inherited);
  ORR_TRY(find_inheritance(of, other, inherited));
  if (!other->is_off) other->is_off = orr->allocate(of->context, (size_t)other->table->count, sizeof *other->is_off);
  for (int64_t row = 0; row < other->table->count; row++) {
    const int32_t *atoms = other->table->atoms + row * list->arity;
    entry *listed = find_entry(&of->by_term, chain_of(atoms, list->arity));
    target *added = listed || !of->keys.per_term ? add_target(list, atoms) : NULL;
    if (!added) continue;
    other->is_off[row] = true;
    added->inherited = inherited, added->row = row, added->listed = listed;
    if (listed) listed->is_used = true;
  }
  return ORR_OK;
}

static void add_free_bonds(targets *list) {
  orr_context *context = list->of->context;
  const bond_graph graph = graph_create(context);
  double *held = held_lengths(&graph, context);
  for (int64_t bond = 0; bond < graph.system->bond_count; bond++) {
    const int32_t *ends = graph.system->bonds[bond];
    if (held[bond] == 0 && graph_find(&graph, ends[0], ends[1]) >= 0) add_target(list, ends);
  }
  orr->release(context, held);
  graph_destroy(&graph, context);
}

static int compare_targets(const void *first, const void *second) {
  const target *a = first, *b = second;
  const int by_atoms = compare_chains(&a->atoms, &b->atoms);
  return by_atoms ? by_atoms : (a->order > b->order) - (a->order < b->order);
}

/* A topology may have several terms on the same atoms. They stay apart only if each hands on its own values. */
static void merge_repeats(targets *list) {
  qsort(list->rows, (size_t)list->count, sizeof *list->rows, compare_targets);
  int64_t kept = 0;
  for (const target *row = list->rows; row < list->rows + list->count; row++)
    if (!kept || (row->inherited && row->inherited->any) || compare_chains(&row->atoms, &list->rows[kept - 1].atoms))
      list->rows[kept++] = *row;
  list->count = kept;
}

static orr_status find_targets(const forcefield *self, targets *list) {
  const item *of = list->of;
  const entry *listed = of->by_term.rows;
  if (of->keys.per_term && (of->keys.atoms || of->keys.between))
    return orr->reject_at(of->context, of->keys.per_term,
                          "per_term names the atoms, so the term can have no selection");
  if (of->keys.per_term && !of->keys.replaces) {
    for (int64_t k = 0; k < of->by_term.count; k++)
      list->rows[list->count++] = (target){.atoms = listed[k].key, .listed = listed + k};
    return ORR_OK;
  }
  const bool follows_tables = !of->keys.replaces && list->arity > 2;
  EACH_TERM(other, self->listed) {
    if (is_replaced(of, other)) ORR_TRY(add_replaced(list, other));
    for (int64_t row = 0;
         follows_tables && !other->node && other->table->arity == list->arity && row < other->table->count; row++)
      add_target(list, other->table->atoms + row * list->arity);
  }
  if (!of->keys.replaces && list->arity == 2) add_free_bonds(list);
  for (int k = 0; !of->keys.replaces && list->arity == 1 && k < of->first.count; k++)
    add_target(list, of->first.atoms + k);
  for (int64_t k = 0; k < of->by_term.count; k++)
    if (!listed[k].is_used)
      return refuse_entry(of, listed + k,
                          "%s have no term %s to replace: there is none, it is constrained, or they are listed twice",
                          describe_atoms(of, listed[k].key.part, list->arity), of->keys.replaces);
  merge_repeats(list);
  return ORR_OK;
}

static orr_status fill_row(const item *of, int64_t row, const target *at) {
  const orr_table *table = of->term->table;
  double values[MAX_VALUES];
  common_values(of, at->inherited, at->row, values);
  if (table->arity > 1) apply_types(of, at->atoms.part, table->arity, values);
  for (int k = of->begin; table->arity == 1 && k < of->end; k++) {
    const double own = own_value(of, at->atoms.part[0], k);
    if (!isnan(own)) values[k] = own;
  }
  if (at->listed) overlay(of, at->listed->values, values);
  memcpy(table->atoms + row * table->arity, at->atoms.part, table->arity * sizeof *table->atoms);
  return store_row(of, row, values, at->atoms.part, table->arity);
}

orr_status fill_listed_item(forcefield *self, const item *of) {
  static const char *const nouns[] = {"", "term", "unconstrained bond", "angle", "dihedral"};
  const orr_system *system = orr->system(of->context);
  targets list = {.of = of, .arity = (int)of->term->form->geometry};
  int64_t room = of->by_term.count + (list.arity == 1 ? system->atom_count : list.arity == 2 ? system->bond_count : 0);
  EACH_TERM(other, self->listed) room += other->table->arity == list.arity ? other->table->count : 0;
  list.rows = orr->allocate(of->context, (size_t)room, sizeof *list.rows);
  ORR_TRY(find_targets(self, &list));
  if (!list.count)
    return refuse_term(of->term, of->context, "atoms",
                       "the topology has no %s among these atoms; per_term can list atoms for the term",
                       nouns[list.arity]);
  give_table(of, list.count);
  for (int64_t row = 0; row < list.count; row++) ORR_TRY(fill_row(of, row, list.rows + row));
  orr->release(of->context, list.rows);
  return ORR_OK;
}
