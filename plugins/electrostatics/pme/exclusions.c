/* exclusions.c: finds the excluded pairs that might lie beyond the cutoff, where the pair loop would miss them. */
#include "pme.h"

#include <orrery/cell.h>
#include <string.h>

/* Atoms within three bonds of each other never add more than this to their first distance, in nm. */
static const double slack = 0.35;

/* The atoms bonded to atom i are partners[starts[i]] up to partners[starts[i + 1]]. */
typedef struct {
  int32_t *starts, *partners;
} bond_graph;

static bond_graph make_bond_graph(orr_context *context) {
  const orr_system *system = orr->system(context);
  int32_t *starts = orr->allocate(context, (size_t)system->atom_count + 2, sizeof *starts);
  int32_t *partners = orr->allocate(context, 2 * (size_t)system->bond_count, sizeof *partners);
  for (int64_t k = 0; k < 2 * system->bond_count; k++) starts[system->bonds[k / 2][k % 2] + 2]++;
  for (int atom = 0; atom < system->atom_count; atom++) starts[atom + 2] += starts[atom + 1];
  for (int64_t k = 0; k < 2 * system->bond_count; k++)
    partners[starts[system->bonds[k / 2][k % 2] + 1]++] = system->bonds[k / 2][1 - k % 2];
  return (bond_graph){starts, partners};
}

static bool bonded(const bond_graph *graph, int from, int to) {
  for (int k = graph->starts[from]; k < graph->starts[from + 1]; k++)
    if (graph->partners[k] == to) return true;
  return false;
}

static bool within_three_bonds(const bond_graph *graph, int from, int to) {
  for (int j = graph->starts[from]; j < graph->starts[from + 1]; j++) {
    const int near_from = graph->partners[j];
    if (near_from == to || bonded(graph, to, near_from)) return true;
    for (int k = graph->starts[to]; k < graph->starts[to + 1]; k++)
      if (bonded(graph, near_from, graph->partners[k])) return true;
  }
  return false;
}

static bool might_part(const orr_system *system, const bond_graph *graph, double cutoff, const int32_t pair[2]) {
  if (system->charge[pair[0]] == 0 || system->charge[pair[1]] == 0) return false;
  double apart[3];
  orr_cell_separation(system->box, system->position[pair[0]], system->position[pair[1]], apart);
  const double distance = sqrt(apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2]);
  return distance > cutoff - slack || !within_three_bonds(graph, pair[0], pair[1]);
}

/* Counts the pairs, and stores them unless `pairs` is NULL. */
static int find_pairs(const orr_system *system, const bond_graph *graph, double cutoff, int32_t (*pairs)[2]) {
  int count = 0;
  for (const orr_table *table = system->tables; table; table = table->next)
    for (int64_t row = 0; row < table->count && !strcmp(table->form, "exclusion"); row++) {
      if (!might_part(system, graph, cutoff, table->atoms + 2 * row)) continue;
      if (pairs) memcpy(pairs[count], table->atoms + 2 * row, sizeof *pairs);
      count++;
    }
  return count;
}

void pme_list_far_exclusions(orr_context *context, double cutoff, orr_rows *rows) {
  const bond_graph graph = make_bond_graph(context);
  const int count = find_pairs(orr->system(context), &graph, cutoff, NULL);
  if (count) {
    int32_t(*pairs)[2] = orr->allocate(context, (size_t)count, sizeof *pairs);
    find_pairs(orr->system(context), &graph, cutoff, pairs);
    *rows = (orr_rows){.atoms = orr_array_of(context, "far_exclusions", ORR_INT32, 2 * (size_t)count, pairs),
                       .arity = 2,
                       .count = count};
    orr->divide_rows(context, rows);
    orr->release(context, pairs);
  }
  orr->release(context, graph.starts);
  orr->release(context, graph.partners);
}
