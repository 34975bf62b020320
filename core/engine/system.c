/* system.c: the core's share of a system: its tables, its box and its groups. */
#include "domains/domains.h"

#include <math.h>
#include <orrery/sites.h>
#include <string.h>

orr_table *host_add_table(orr_context *context, const char *form, const char *energy, int arity, int columns,
                          int64_t count) {
  orr_table **link = &context->sim->system.tables;
  while (*link) link = &(*link)->next;
  *link = host_allocate(context, 1, sizeof **link);
  **link = (orr_table){.form = copy_text(context, form),
                       .energy = copy_text(context, energy),
                       .arity = arity,
                       .columns = columns,
                       .count = count,
                       .atoms = host_allocate(context, (size_t)count, (size_t)arity * sizeof(int32_t)),
                       .parameters = host_allocate(context, (size_t)count, (size_t)columns * sizeof(double))};
  return *link;
}

orr_status check_masses(orr_sim *sim) {
  orr_context *core = sim_context(sim);
  const orr_system *system = &sim->system;
  bool *is_placed = host_allocate(core, (size_t)system->atom_count, sizeof *is_placed);
  for (const orr_table *table = system->tables; table; table = table->next)
    if (!strcmp(table->form, ORR_SITE_FORM))
      for (int64_t row = 0; row < table->count; row++) is_placed[table->atoms[row * table->arity]] = true;
  for (int atom = 0; atom < system->atom_count && sim->status == ORR_OK; atom++) {
    const double mass = system->mass[atom];
    if (is_placed[atom] && mass != 0)
      host_reject(core, "system.topology", "%s is a virtual site, so its mass must be 0, not %g u",
                  host_describe_atom(core, atom), mass);
    if (!is_placed[atom] && !(mass > 0 && isfinite(mass)))
      host_reject(core, "system.topology", "%s has no mass, and is not a virtual site", host_describe_atom(core, atom));
  }
  host_release(core, is_placed);
  return sim->status;
}

/* Makes the box as little skewed as its lattice allows. Octahedra lie on the limit, hence the tolerance. */
void reduce_box(double box[3][3]) {
  for (int row = 2; row > 0; row--)
    for (int axis = row - 1; axis >= 0; axis--) {
      const double skew = box[row][axis] / box[axis][axis];
      if (fabs(skew) < 1e-12) box[row][axis] = 0; /* what cos(90 degrees) leaves */
      for (int k = 0; fabs(skew) > 0.501 && k < 3; k++) box[row][k] -= rint(skew) * box[axis][k];
    }
}

orr_status settle_box(orr_sim *sim) {
  double(*box)[3] = sim->system.box;
  if (!sim->system.periodic) return ORR_OK;
  for (int row = 0; row < 3; row++)
    if (!(box[row][row] > 0) || !isfinite(box[row][0] + box[row][1] + box[row][2]))
      return host_reject(sim_context(sim), "system.coordinates", "the box has no volume");
  if (box[0][1] != 0 || box[0][2] != 0 || box[1][2] != 0)
    return host_reject(sim_context(sim), "system.box", "box vector a must lie along x, and b in the xy plane");
  reduce_box(box);
  return ORR_OK;
}

void host_set_groups(orr_context *context, int count, const int32_t *starts, const int32_t *atoms) {
  orr_sim *sim = context->sim;
  const size_t members = count ? (size_t)starts[count] : 0;
  sim->group_starts = host_allocate(context, (size_t)count + 1, sizeof *starts);
  sim->group_members = host_allocate(context, members, sizeof *atoms);
  if (count) memcpy(sim->group_starts, starts, ((size_t)count + 1) * sizeof *starts);
  if (count) memcpy(sim->group_members, atoms, members * sizeof *atoms);
  sim->constrained_groups = count;
  sim->groups.count = count + sim->system.atom_count - (int)members;
  orr_publish(context, "group_count", sim->groups.count);
}

int host_groups(orr_context *context, const int32_t **starts, const int32_t **atoms) {
  *starts = context->sim->group_starts;
  *atoms = context->sim->group_members;
  return context->sim->constrained_groups;
}

/* "group_atoms" has a plane for each place in a group, with -1 where a group is smaller. A divided system has a row for
 * each group instead. */
void upload_groups(orr_sim *sim) {
  orr_context *core = sim_context(sim);
  const size_t groups = (size_t)sim->groups.count, words = groups * (sim->division ? GROUP_ROW : ORR_GROUP_LIMIT);
  const size_t per_group = sim->division ? GROUP_ROW : 1, per_place = sim->division ? 1 : groups;
  int32_t *atoms = memset(host_allocate(core, words, sizeof *atoms), -1, words * sizeof *atoms);
  bool *grouped = host_allocate(core, (size_t)sim->system.atom_count, sizeof *grouped);
  int largest = 1;
  size_t group = 0;
  for (; group < (size_t)sim->constrained_groups; group++) {
    const int32_t *members = sim->group_members + sim->group_starts[group];
    const int size = sim->group_starts[group + 1] - sim->group_starts[group];
    for (int k = 0; k < size; k++) {
      if (k >= ORR_GROUP_LIMIT || grouped[members[k]]) {
        host_fail(core, "%s is in two groups, or in one of more than %d atoms", host_describe_atom(core, members[k]),
                  ORR_GROUP_LIMIT);
        return;
      }
      atoms[group * per_group + (size_t)k * per_place] = members[k];
      grouped[members[k]] = true;
    }
    if (size > largest) largest = size;
  }
  for (int atom = 0; atom < sim->system.atom_count; atom++)
    if (!grouped[atom]) atoms[group++ * per_group] = atom;
  for (group = 0; sim->division && group < groups; group++) atoms[group * GROUP_ROW + ORR_GROUP_LIMIT] = (int32_t)group;
  orr_publish(core, "largest_group", largest);
  sim->groups.atoms = orr_array_of(core, "group_atoms", ORR_INT32, words, atoms);
  sim->groups.arity = ORR_GROUP_LIMIT;
  host_divide_rows(core, &sim->groups);
  host_release(core, atoms);
  host_release(core, grouped);
}
