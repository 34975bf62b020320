/* connections.c: a molecule's chemical bonds, and the exclusions that follow from them. */
#include "top.h"

enum { MAX_COINCIDENT = 100 };
enum { MAX_EXCLUDED = 4000 }; /* partners that nrexcl may give one atom */

/* The neighbors of atom i are neighbors[starts[i]] up to starts[i + 1]. */
typedef struct {
  int64_t *starts;
  int32_t *neighbors;
} graph;

static graph graph_of(orr_context *context, int64_t atom_count, const pair_list *pairs) {
  const graph made = {orr->allocate(context, (size_t)atom_count + 2, sizeof *made.starts),
                      orr->allocate(context, 2 * (size_t)pairs->count, sizeof *made.neighbors)};
  EACH(pair, *pairs) for (int end = 0; end < 2; end++) made.starts[pair->atoms[end] + 2]++;
  for (int64_t k = 0; k < atom_count; k++) made.starts[k + 2] += made.starts[k + 1];
  EACH(pair, *pairs)
  for (int end = 0; end < 2; end++) made.neighbors[made.starts[pair->atoms[end] + 1]++] = pair->atoms[!end];
  return made;
}

static void release_graph(orr_context *context, graph of) {
  orr->release(context, of.starts);
  orr->release(context, of.neighbors);
}

/* The atoms that have been reached from the first of them. */
typedef struct {
  int32_t *atoms, count;
  int32_t *reached_from; /* by atom: 1 + the origin that reached it last */
} search;

static void start_search(search *found, int32_t origin) {
  found->atoms[0] = origin;
  found->count = 1;
  found->reached_from[origin] = origin + 1;
}

static void reach_neighbors(search *found, graph along, int32_t from) {
  for (int64_t k = along.starts[from]; k < along.starts[from + 1]; k++) {
    const int32_t next = along.neighbors[k];
    if (found->reached_from[next] == found->atoms[0] + 1) continue;
    found->reached_from[next] = found->atoms[0] + 1;
    found->atoms[found->count++] = next;
  }
}

static void keep_later_atoms(orr_context *context, const search *found, pair_list *pairs) {
  for (int32_t k = 1; k < found->count; k++)
    if (found->atoms[k] > found->atoms[0]) *APPEND(context, *pairs) = (atom_pair){{found->atoms[0], found->atoms[k]}};
}

/* Starts from the bonds that nrexcl follows, and the listed exclusions. */
static orr_status find_exclusions(const topology *top, molecule *of, search *found) {
  const graph bonded = graph_of(top->context, of->atoms.count, &of->bonds);
  const graph listed = graph_of(top->context, of->atoms.count, &of->exclusions);
  of->exclusions.count = 0;
  for (int32_t origin = 0; origin < of->atoms.count; origin++) {
    start_search(found, origin);
    for (int32_t depth = 0, next = 0; depth < of->exclusion_depth && next < found->count; depth++)
      for (const int32_t end = found->count; next < end; next++) reach_neighbors(found, bonded, found->atoms[next]);
    if (found->count > MAX_EXCLUDED)
      return reject_at(&top->source, of->place, "nrexcl = %d excludes more than %d atoms from atom %d",
                       of->exclusion_depth, MAX_EXCLUDED, origin + 1);
    reach_neighbors(found, listed, origin);
    keep_later_atoms(top->context, found, &of->exclusions);
  }
  release_graph(top->context, bonded);
  release_graph(top->context, listed);
  return ORR_OK;
}

/* Leaves each bond once, and none between the hydrogens of a water. */
static void tidy_bonds(orr_context *context, molecule *of, search *found) {
  const graph bonded = graph_of(context, of->atoms.count, &of->bonds);
  memset(found->reached_from, 0, (size_t)of->atoms.count * sizeof *found->reached_from);
  of->bonds.count = 0;
  for (int32_t origin = 0; origin < of->atoms.count; origin++) {
    start_search(found, origin);
    reach_neighbors(found, bonded, origin);
    const bool is_bridged = of->atoms.items[origin].element == HYDROGEN && found->count > 2;
    for (int32_t k = 1; k < found->count && is_bridged; k++)
      if (of->atoms.items[found->atoms[k]].element == HYDROGEN) found->atoms[k] = origin;
    keep_later_atoms(context, found, &of->bonds);
  }
  release_graph(context, bonded);
}

static bool sits_on_parent(const topology *top, const molecule *of, const interaction *site) {
  if (site->function->listing == SITES_N) {
    const bool follows_another =
        site > of->interactions.items && is_site(site - 1) && site[-1].atoms[0] == site->atoms[0];
    const bool has_another = site + 1 < of->interactions.items + of->interactions.count && is_site(site + 1) &&
                             site[1].atoms[0] == site->atoms[0];
    return !follows_another && !has_another;
  }
  bool is_zero = true;
  for (int k = 0; k < site->function->value_count; k++) is_zero &= top->values.items[site->values + k] == 0;
  return is_zero;
}

static bool interact(const topology *top, const atom *first, const atom *second) {
  const lennard_jones dispersion = nonbonded_of(top, first->type, second->type);
  return first->charge * second->charge != 0 || dispersion.c12 != 0 || dispersion.c6 != 0;
}

/* Go models put sites right on beads with which they neither interact nor have an exclusion. Such a pair has no
 * energy, and excluding it keeps the pair loop from dividing by zero. */
static orr_status exclude_coincident_sites(const topology *top, molecule *of) {
  int32_t *next_after =
      orr->allocate(top->context, (size_t)of->atoms.count, sizeof *next_after); /* 1 + the next atom in that place */
  EACH(site, of->interactions) {
    if (!is_site(site) || !sits_on_parent(top, of, site) || next_after[site->atoms[0]]) continue;
    int count = 0;
    for (int32_t other = site->atoms[1]; other >= 0; other = next_after[other] - 1) {
      if (++count > MAX_COINCIDENT)
        return reject_at(&top->source, site->place, "more than %d sites lie on one atom", MAX_COINCIDENT);
      if (!interact(top, &of->atoms.items[site->atoms[0]], &of->atoms.items[other]))
        *APPEND(top->context, of->exclusions) = (atom_pair){{site->atoms[0], other}};
    }
    next_after[site->atoms[0]] = next_after[site->atoms[1]];
    next_after[site->atoms[1]] = site->atoms[0] + 1;
  }
  orr->release(top->context, next_after);
  return ORR_OK;
}

orr_status connect_molecule(const topology *top, molecule *of) {
  orr_context *context = top->context;
  search found = {.atoms = orr->allocate(context, (size_t)of->atoms.count, sizeof *found.atoms),
                  .reached_from = orr->allocate(context, (size_t)of->atoms.count, sizeof *found.reached_from)};
  EACH(term, of->interactions) {
    if (term->function->flags & CONNECTS) *APPEND(context, of->bonds) = (atom_pair){{term->atoms[0], term->atoms[1]}};
  }
  ORR_TRY(exclude_coincident_sites(top, of));
  ORR_TRY(find_exclusions(top, of, &found));
  EACH(term, of->interactions) {
    for (int k = 1; k < 3 && term->function->listing == SETTLES; k++)
      *APPEND(context, of->bonds) = (atom_pair){{term->atoms[0], term->atoms[k]}};
  }
  tidy_bonds(context, of, &found);
  orr->release(context, found.atoms);
  orr->release(context, found.reached_from);
  return ORR_OK;
}
