/* molecules.c: finds the system's molecules. */
#include "engine.h"

#include <orrery/sites.h>

/* The partners of each atom. The first round counts them, and the second, which has `partners`, lists them. */
typedef struct {
  int32_t *starts, *partners;
} tie_lists;

static void tie(tie_lists ties, int32_t first, int32_t second) {
  if (ties.partners)
    ties.partners[ties.starts[first + 1]++] = second, ties.partners[ties.starts[second + 1]++] = first;
  else
    ties.starts[first + 2]++, ties.starts[second + 2]++;
}

/* Constraints and virtual sites hold a molecule together as bonds do. */
static void tie_atoms(const orr_system *system, tie_lists ties) {
  for (int64_t bond = 0; bond < system->bond_count; bond++) tie(ties, system->bonds[bond][0], system->bonds[bond][1]);
  for (const orr_table *table = system->tables; table; table = table->next) {
    if (strcmp(table->form, ORR_SITE_FORM) != 0 && !orr_holds_constraints(table)) continue;
    for (const int32_t *row = table->atoms; row < table->atoms + table->count * table->arity; row += table->arity)
      for (int k = 1; k < table->arity; k++) tie(ties, row[0], row[k]);
  }
}

static orr_molecules walk_molecules(orr_context *core) {
  const orr_system *system = &core->sim->system;
  const size_t atoms = (size_t)system->atom_count;
  int32_t *starts = host_allocate(core, atoms + 2, sizeof *starts);
  tie_atoms(system, (tie_lists){starts, NULL});
  for (size_t atom = 0; atom < atoms; atom++) starts[atom + 2] += starts[atom + 1];
  int32_t *partners = host_allocate(core, (size_t)starts[atoms + 1], sizeof *partners);
  tie_atoms(system, (tie_lists){starts, partners});

  int32_t *firsts = host_allocate(core, atoms + 1, sizeof *firsts), *order = host_allocate(core, atoms, sizeof *order);
  int32_t *parent = host_allocate(core, atoms, sizeof *parent), *of_atom = host_allocate(core, atoms, sizeof *of_atom);
  memset(of_atom, -1, atoms * sizeof *of_atom);
  int32_t molecule = 0;
  for (int first = 0, count = 0, next = 0; first < system->atom_count; first++) {
    if (of_atom[first] >= 0) continue;
    of_atom[first] = molecule, parent[first] = -1, order[count++] = first;
    for (; next < count; next++)
      for (int atom = order[next], k = starts[atom]; k < starts[atom + 1]; k++)
        if (of_atom[partners[k]] < 0)
          of_atom[partners[k]] = molecule, parent[partners[k]] = atom, order[count++] = partners[k];
    firsts[++molecule] = count;
  }
  host_release(core, starts);
  host_release(core, partners);
  return (orr_molecules){molecule, firsts, order, parent, of_atom};
}

const orr_molecules *host_molecules(orr_context *context) {
  orr_sim *sim = context->sim;
  if (!sim->molecules.atoms) sim->molecules = walk_molecules(sim_context(sim));
  return &sim->molecules;
}
