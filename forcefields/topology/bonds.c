/* bonds.c: looks up the chemical bonds of an atom, and recognizes water by them. */
#include "topology.h"

#include <string.h>

static bool is_massive(const orr_system *system, int64_t bond) {
  return system->mass[system->bonds[bond][0]] > 0 && system->mass[system->bonds[bond][1]] > 0;
}

bond_graph graph_create(orr_context *context) {
  const orr_system *system = orr->system(context);
  int64_t *starts = orr->allocate(context, (size_t)system->atom_count + 2, sizeof *starts);
  int64_t *bonds = orr->allocate(context, 2 * (size_t)system->bond_count, sizeof *bonds);
  for (int64_t bond = 0; bond < system->bond_count; bond++)
    for (int end = 0; end < 2 && is_massive(system, bond); end++) starts[system->bonds[bond][end] + 2]++;
  for (int atom = 0; atom < system->atom_count; atom++) starts[atom + 2] += starts[atom + 1];
  for (int64_t bond = 0; bond < system->bond_count; bond++)
    for (int end = 0; end < 2 && is_massive(system, bond); end++) bonds[starts[system->bonds[bond][end] + 1]++] = bond;
  return (bond_graph){system, starts, bonds};
}

void graph_destroy(const bond_graph *graph, orr_context *context) {
  orr->release(context, graph->starts);
  orr->release(context, graph->bonds);
}

static int degree(const bond_graph *graph, int atom) {
  return (int)(graph->starts[atom + 1] - graph->starts[atom]);
}

int graph_neighbor(const bond_graph *graph, int atom, int which) {
  const int32_t *ends = graph->system->bonds[graph->bonds[graph->starts[atom] + which]];
  return ends[0] == atom ? ends[1] : ends[0];
}

int64_t graph_find(const bond_graph *graph, int first, int second) {
  const int from = degree(graph, first) <= degree(graph, second) ? first : second, to = from == first ? second : first;
  for (int k = 0; k < degree(graph, from); k++)
    if (graph_neighbor(graph, from, k) == to) return graph->bonds[graph->starts[from] + k];
  return -1;
}

static bool is_terminal_hydrogen(const bond_graph *graph, int atom) {
  return graph->system->element[atom] == HYDROGEN && degree(graph, atom) == 1;
}

int graph_water(const bond_graph *graph, int atom) {
  const int centre = is_terminal_hydrogen(graph, atom) ? graph_neighbor(graph, atom, 0) : atom;
  const bool is_water = graph->system->element[centre] == OXYGEN && degree(graph, centre) == 2 &&
                        is_terminal_hydrogen(graph, graph_neighbor(graph, centre, 0)) &&
                        is_terminal_hydrogen(graph, graph_neighbor(graph, centre, 1));
  return is_water ? centre : -1;
}

double *held_lengths(const bond_graph *graph, orr_context *context) {
  double *length = orr->allocate(context, (size_t)graph->system->bond_count, sizeof *length);
  for (const orr_table *table = graph->system->tables; table; table = table->next) {
    if (!orr_holds_constraints(table)) continue;
    for (int64_t row = 0; row < table->count; row++)
      for (int other = 1; other < table->arity; other++) {
        const int32_t *atoms = table->atoms + row * table->arity;
        const int64_t bond = graph_find(graph, atoms[0], atoms[other]);
        if (bond >= 0) length[bond] = table->parameters[row * table->columns];
      }
  }
  return length;
}
