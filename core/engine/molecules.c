/* molecules.c: makes molecules whole and puts their centres in the box, for outputs. */
#include "engine.h"

#include <orrery/cell.h>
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
    if (strcmp(table->form, ORR_SITE_FORM) != 0 && strcmp(table->form, "constraint") != 0 &&
        strcmp(table->form, "rigid-water") != 0)
      continue;
    for (const int32_t *row = table->atoms; row < table->atoms + table->count * table->arity; row += table->arity)
      for (int k = 1; k < table->arity; k++) tie(ties, row[0], row[k]);
  }
}

static molecule_walk walk_molecules(orr_context *core) {
  const orr_system *system = &core->sim->system;
  const size_t atoms = (size_t)system->atom_count;
  int32_t *starts = host_allocate(core, atoms + 2, sizeof *starts);
  tie_atoms(system, (tie_lists){starts, NULL});
  for (size_t atom = 0; atom < atoms; atom++) starts[atom + 2] += starts[atom + 1];
  int32_t *partners = host_allocate(core, (size_t)starts[atoms + 1], sizeof *partners);
  tie_atoms(system, (tie_lists){starts, partners});

  const molecule_walk walk = {host_allocate(core, atoms, sizeof(int32_t)), host_allocate(core, atoms, sizeof(int32_t))};
  bool *reached = host_allocate(core, atoms, sizeof *reached);
  for (int first = 0, count = 0, next = 0; first < system->atom_count; first++) {
    if (reached[first]) continue;
    reached[first] = true, walk.parent[first] = -1, walk.order[count++] = first;
    for (; next < count; next++)
      for (int atom = walk.order[next], k = starts[atom]; k < starts[atom + 1]; k++)
        if (!reached[partners[k]])
          reached[partners[k]] = true, walk.parent[partners[k]] = atom, walk.order[count++] = partners[k];
  }
  host_release(core, starts);
  host_release(core, partners);
  host_release(core, reached);
  return walk;
}

static void centre_in_box(const double box[3][3], double (*position)[3], const int32_t *atoms, int count) {
  double centre[3] = {0}, fraction[3], shift[3];
  for (int n = 0; n < count; n++)
    for (int k = 0; k < 3; k++) centre[k] += position[atoms[n]][k] / count;
  orr_cell_fractions(box, centre, fraction);
  for (int k = 0; k < 3; k++) fraction[k] = floor(fraction[k]);
  orr_cell_position(box, fraction, shift);
  for (int n = 0; n < count; n++)
    for (int k = 0; k < 3; k++) position[atoms[n]][k] -= shift[k];
}

void gather_molecules(orr_sim *sim, const double box[3][3], double (*position)[3]) {
  if (!sim->molecules.order) sim->molecules = walk_molecules(sim_context(sim));
  const int32_t *order = sim->molecules.order, *parent = sim->molecules.parent;
  for (int begin = 0, end; begin < sim->system.atom_count; begin = end) {
    for (end = begin + 1; end < sim->system.atom_count && parent[order[end]] >= 0; end++) {
      double *atom = position[order[end]], bond[3];
      const double *anchor = position[parent[order[end]]];
      orr_cell_separation(box, atom, anchor, bond);
      for (int k = 0; k < 3; k++) atom[k] = anchor[k] + bond[k];
    }
    centre_in_box(box, position, order + begin, end - begin);
  }
}
