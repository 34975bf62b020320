/* groups.c: sorts the constraint tables into rigid waters and stars, and refuses anything else. */
#include "groups.h"

#include <string.h>

#define KEY "forcefield.constraints"

/* The roles of atoms that are not the centre of a star, whose role is its number of bonds. */
enum { FREE = 0, TAKEN = -1 };

typedef struct {
  orr_context *context;
  const orr_system *system;
  constraint_groups *groups;
  int32_t *role; /* by atom */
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

static orr_status refuse(const builder *build, int atom, const char *reason) {
  return orr->reject(build->context, KEY, "%s %s", orr->describe_atom(build->context, atom), reason);
}

static orr_status refuse_chain(const builder *build, int atom) {
  return refuse(build, atom,
                "is in a chain or ring of constraints, but settle-shake solves only rigid water and the bonds from one "
                "atom to its hydrogens");
}

static orr_status take(const builder *build, int atom) {
  if (build->role[atom] != FREE) return refuse_chain(build, atom);
  build->role[atom] = TAKEN;
  return ORR_OK;
}

/* Opens a group with room for `size` atoms. */
static int32_t *add_group(builder *build, int size) {
  const int32_t start = build->starts[build->count];
  build->starts[++build->count] = start + size;
  return build->atoms + start;
}

static water_model model_of(const builder *build, const orr_table *table, int64_t row) {
  const double *mass = build->system->mass, *lengths = table->parameters + 2 * row;
  return (water_model){lengths[0], lengths[1], mass[table->atoms[3 * row]], mass[table->atoms[3 * row + 1]], 0, 0};
}

static bool same_model(water_model a, water_model b) {
  return a.bond == b.bond && a.span == b.span && a.oxygen_mass == b.oxygen_mass && a.hydrogen_mass == b.hydrogen_mass;
}

static orr_status survey_water(const builder *build, const orr_table *table, int64_t row) {
  const int32_t *atoms = table->atoms + 3 * row;
  const water_model model = model_of(build, table, row);
  for (int k = 0; k < 3; k++) ORR_TRY(take(build, atoms[k]));
  if (build->system->mass[atoms[2]] != model.hydrogen_mass)
    return refuse(build, atoms[0], "is in a rigid water whose hydrogens differ in mass; set rigid_water to false");
  if (!(model.span > 0 && model.span < 2 * model.bond))
    return refuse(build, atoms[0], "is in a rigid water whose O-H and H-H distances make no triangle");

  constraint_groups *groups = build->groups;
  for (int k = 0; k < groups->model_count; k++)
    if (same_model(groups->models[k], model)) return ORR_OK;
  if (groups->model_count == MAX_WATER_MODELS)
    return orr->reject(build->context, KEY, "%s is in one kind of rigid water too many: the limit is %d",
                       orr->describe_atom(build->context, atoms[0]), MAX_WATER_MODELS);
  groups->models[groups->model_count++] = model;
  return ORR_OK;
}

static orr_status add_waters(builder *build) {
  EACH_ROW(build, "rigid-water", table, row) ORR_TRY(survey_water(build, table, row));
  for (int k = 0; k < build->groups->model_count; k++) {
    water_model *model = &build->groups->models[k];
    model->first = build->count;
    EACH_ROW(build, "rigid-water", table, row) {
      if (same_model(*model, model_of(build, table, row)))
        memcpy(add_group(build, 3), table->atoms + 3 * row, 3 * sizeof *table->atoms);
    }
    model->end = build->count;
  }
  return ORR_OK;
}

static orr_status survey_bond(const builder *build, const orr_table *table, int64_t row) {
  const int centre = table->atoms[2 * row];
  ORR_TRY(take(build, table->atoms[2 * row + 1]));
  if (build->role[centre] == TAKEN) return refuse_chain(build, centre);
  if (!(table->parameters[row] > 0)) return refuse(build, centre, "has a constrained bond with no length");
  if (++build->role[centre] > STAR_BONDS)
    return orr->reject(build->context, KEY, "%s has more than %d constrained bonds",
                       orr->describe_atom(build->context, centre), STAR_BONDS);
  return ORR_OK;
}

static orr_status add_stars(builder *build) {
  constraint_groups *groups = build->groups;
  const int atom_count = build->system->atom_count;
  EACH_ROW(build, "constraint", table, row) ORR_TRY(survey_bond(build, table, row));

  int32_t *group_of = orr->allocate(build->context, (size_t)atom_count, sizeof *group_of);
  groups->first_star = build->count;
  for (int bonds = STAR_BONDS; bonds > 0; bonds--)
    for (int atom = 0; atom < atom_count; atom++) {
      if (build->role[atom] != bonds) continue;
      group_of[atom] = build->count;
      *add_group(build, bonds + 1) = atom;
    }
  groups->star_count = build->count - groups->first_star;

  groups->squared_lengths = orr->allocate(build->context, (size_t)groups->star_count, sizeof *groups->squared_lengths);
  EACH_ROW(build, "constraint", table, row) {
    const int centre = table->atoms[2 * row], group = group_of[centre], bond = --build->role[centre];
    build->atoms[build->starts[group] + 1 + bond] = table->atoms[2 * row + 1];
    groups->squared_lengths[group - groups->first_star][bond] = table->parameters[row] * table->parameters[row];
  }
  orr->release(build->context, group_of);
  return ORR_OK;
}

orr_status form_groups(constraint_groups *groups, orr_context *context) {
  const orr_system *system = orr->system(context);
  for (orr_table *table = system->tables; table; table = table->next)
    if (!strcmp(table->form, "rigid-water") || !strcmp(table->form, "constraint")) table->claimed = true;

  const size_t atoms = (size_t)system->atom_count;
  builder build = {.context = context,
                   .system = system,
                   .groups = groups,
                   .role = orr->allocate(context, atoms, sizeof(int32_t)),
                   .starts = orr->allocate(context, atoms + 1, sizeof(int32_t)),
                   .atoms = orr->allocate(context, atoms, sizeof(int32_t))};
  ORR_TRY(add_waters(&build));
  ORR_TRY(add_stars(&build));
  if (build.count) orr->set_groups(context, build.count, build.starts, build.atoms);
  orr->release(context, build.role);
  orr->release(context, build.starts);
  orr->release(context, build.atoms);
  return ORR_OK;
}
