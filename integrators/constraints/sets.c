/* sets.c: finds the sets of atoms that constraints connect. */
#include "sets.h"

static orr_status refuse(orr_context *context, int first, int second, const char *reason) {
  return orr->reject(context, CONSTRAINTS_KEY, "the constraint between %s and %s %s",
                     orr->describe_atom(context, first), orr->describe_atom(context, second), reason);
}

static orr_status check_link(orr_context *context, const constraint_link *link) {
  const double *mass = orr->system(context)->mass;
  const int first = link->atoms[0], second = link->atoms[1];
  if (!(link->length > 0) || first == second) return refuse(context, first, second, "has no length");
  if (mass[first] == 0 || mass[second] == 0)
    return refuse(context, first, second, "holds a virtual site, which only its parents can move");
  return ORR_OK;
}

static void list_ends(constraint_graph *graph, orr_context *context, int atom_count) {
  int32_t *starts = graph->starts = orr->allocate(context, (size_t)atom_count + 2, sizeof *starts);
  graph->ends = orr->allocate(context, 2 * (size_t)graph->link_count, sizeof *graph->ends);
  for (int end = 0; end < 2 * graph->link_count; end++) starts[graph->links[end / 2].atoms[end % 2] + 2]++;
  for (int atom = 0; atom < atom_count; atom++) starts[atom + 2] += starts[atom + 1];
  for (int end = 0; end < 2 * graph->link_count; end++)
    graph->ends[starts[graph->links[end / 2].atoms[end % 2] + 1]++] = end;
}

static int degree(const constraint_graph *graph, int atom) {
  return graph->starts[atom + 1] - graph->starts[atom];
}

/* Lists the atoms that `root` connects to. `seen_from` holds 1 + the atom from which each was last reached. */
static orr_status grow_set(constraint_graph *graph, orr_context *context, int root, int32_t *atoms,
                           int32_t *seen_from) {
  int count = 1, ends = 0;
  atoms[0] = root;
  seen_from[root] = root + 1;
  for (int next = 0; next < count; next++) {
    const int atom = atoms[next];
    graph->place[atom] = next;
    for (int k = graph->starts[atom]; k < graph->starts[atom + 1]; k++, ends++) {
      const int partner = partner_at(graph, graph->ends[k]);
      if (seen_from[partner] == atom + 1) return refuse(context, atom, partner, "is given twice");
      if (!seen_from[partner]) atoms[count++] = partner;
      seen_from[partner] = atom + 1;
    }
  }
  const int links = ends / 2;
  graph->sets[graph->set_count++] = (connected_set){atoms, count, links, degree(graph, root) == links};
  if (count > 2 && links > 3 * count - 6)
    return orr->reject(context, CONSTRAINTS_KEY,
                       "the %d atoms constrained to %s have %d constraints, but %d would already make them rigid",
                       count, orr->describe_atom(context, root), links, 3 * count - 6);
  return ORR_OK;
}

orr_status connect_sets(constraint_graph *graph, orr_context *context) {
  const int atom_count = orr->system(context)->atom_count;
  for (int k = 0; k < graph->link_count; k++) ORR_TRY(check_link(context, &graph->links[k]));
  list_ends(graph, context, atom_count);
  graph->sets = orr->allocate(context, (size_t)graph->link_count, sizeof *graph->sets);
  graph->place = orr->allocate(context, (size_t)atom_count, sizeof *graph->place);
  int32_t *atoms = orr->allocate(context, 2 * (size_t)graph->link_count, sizeof *atoms);
  int32_t *seen_from = orr->allocate(context, (size_t)atom_count, sizeof *seen_from);
  for (const constraint_link *link = graph->links; link < graph->links + graph->link_count; link++) {
    if (seen_from[link->atoms[0]]) continue;
    const int root = link->atoms[degree(graph, link->atoms[1]) > degree(graph, link->atoms[0])];
    ORR_TRY(grow_set(graph, context, root, atoms, seen_from));
    atoms += graph->sets[graph->set_count - 1].atom_count;
  }
  orr->release(context, seen_from);
  return ORR_OK;
}
