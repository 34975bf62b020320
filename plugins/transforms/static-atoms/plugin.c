/* plugin.c: frozen atoms, which have no inverse mass and so never move. Transforms act in the order of their names, so
 * this one sees the replicated system and its final masses. */
#include <orrery/dynamics.h>
#include <orrery/plugin.h>

typedef struct {
  const char *atoms;
} static_atoms;

static const orr_parameter parameters[] = {
    {"frozen", ORR_SELECTION, offsetof(static_atoms, atoms), .help = "Atoms that stay where they are"}, {0}};

static int count_frozen(const bool *frozen, const orr_table *table, int64_t row) {
  int count = 0;
  for (int k = 0; k < table->arity; k++) count += frozen[table->atoms[row * table->arity + k]];
  return count;
}

/* A frozen atom goes first, which is the place in a group that the solver never shifts. */
static void add_constraint(orr_table *table, const bool *frozen, int32_t first, int32_t second, double length) {
  if (frozen[first] && frozen[second]) return;
  table->atoms[2 * table->count] = frozen[second] ? second : first;
  table->atoms[2 * table->count + 1] = frozen[second] ? first : second;
  table->parameters[table->count++] = length;
}

/* Takes out the rows that hold a frozen atom, and puts what is left of them among `anchored`. */
static void move_rows(orr_table *table, const bool *frozen, orr_table *anchored) {
  const size_t arity = (size_t)table->arity, columns = (size_t)table->columns;
  size_t kept = 0;
  for (int64_t row = 0; row < table->count; row++) {
    const int32_t *atoms = table->atoms + (size_t)row * arity;
    const double *lengths = table->parameters + (size_t)row * columns;
    if (count_frozen(frozen, table, row) == 0) {
      memmove(table->atoms + kept * arity, atoms, arity * sizeof *atoms);
      memmove(table->parameters + kept++ * columns, lengths, columns * sizeof *lengths);
      continue;
    }
    for (size_t k = 1; k < arity; k++) add_constraint(anchored, frozen, atoms[0], atoms[k], lengths[0]);
    if (arity == 3) add_constraint(anchored, frozen, atoms[1], atoms[2], lengths[1]);
  }
  table->count = (int64_t)kept;
}

static void release_constraints(orr_context *context, const orr_system *system) {
  int64_t room = 0;
  for (const orr_table *table = system->tables; table; table = table->next)
    for (int64_t row = 0; orr_holds_constraints(table) && row < table->count; row++)
      if (count_frozen(system->frozen, table, row)) room += table->arity;
  if (!room) return;
  orr_table *anchored = orr->add_table(context, "constraint", "", 2, 1, room);
  anchored->count = 0;
  for (orr_table *table = system->tables; table && table != anchored; table = table->next)
    if (orr_holds_constraints(table)) move_rows(table, system->frozen, anchored);
}

static orr_status prepare(void *self, orr_context *context) {
  orr_system *system = orr->system(context);
  orr_selection chosen;
  ORR_TRY(orr->select(context, ((const static_atoms *)self)->atoms, &chosen));
  int count = 0;
  for (int atom = 0; atom < system->atom_count; atom++) count += chosen.contains[atom] &= system->mass[atom] > 0;
  if (!count) return orr->reject(context, "frozen", "these are all virtual sites, which only their parents can hold");
  system->frozen = chosen.contains;
  if (!orr_count_mobile(system)) return orr->reject(context, "frozen", "no atom is left to move");
  release_constraints(context, system);
  orr_publish(context, "external_forces", 1);
  orr->note(context, "frozen: %d atoms", count);
  return ORR_OK;
}

/* The rest of a group is placed from its first atom, and an atom there with no inverse mass is taken for a site. */
static orr_status verify(void *self, orr_context *context) {
  (void)self;
  const bool *frozen = orr->system(context)->frozen;
  const int32_t *starts, *atoms;
  const int count = orr->groups(context, &starts, &atoms);
  for (int group = 0; group < count; group++)
    for (int k = starts[group] + 1; k < starts[group + 1]; k++)
      if (frozen[atoms[k]])
        return orr->reject(context, "frozen",
                           "%s is frozen, but moving atoms are constrained to it and it is not their one centre. "
                           "Freeze all of the atoms that are constrained to %s, or only that one",
                           orr->describe_atom(context, atoms[k]), orr->describe_atom(context, atoms[starts[group]]));
  return ORR_OK;
}

static void plan(void *self, orr_context *context, orr_slot slot, const orr_step *step) {
  (void)self, (void)slot;
  if (step->flags & ORR_CHANGES_BOX)
    orr->reject(context, "frozen", "a barostat would move frozen atoms; hold them by position restraints instead");
}

ORR_PLUGIN(.kind = ORR_TRANSFORM, .name = "static-atoms", .summary = "Freezes atoms, in dynamics and in minimization",
           .parameters = parameters, .size = sizeof(static_atoms), .prepare = prepare, .verify = verify, .plan = plan,
           .divides = true);
