/* plugin.c: a constraint solver. This one solves, exactly, constraints that share no atom, as in diatomic molecules. */
#include <math.h>
#include <orrery/plugin.h>
#include <string.h>

enum { RESTORE_LENGTHS = 1 };

typedef struct {
  double dimer_length;
  int count;
  double *lengths;
} solver;

static const orr_parameter parameters[] = {
    {"dimer_length", ORR_NUMBER, offsetof(solver, dimer_length), .unit = "nm", .optional = true, .above = "0 nm",
     .help = "Also ties atoms 1 and 2, 3 and 4 and so on at this distance, for trials with no topology"},
    {0}};

static void add_dimers(const solver *self, orr_context *context) {
  orr_table *table = orr->add_table(context, "constraint", "", 2, 1, orr->system(context)->atom_count / 2);
  for (int32_t k = 0; k < 2 * table->count; k++) table->atoms[k] = k, table->parameters[k / 2] = self->dimer_length;
}

/* Each constraint becomes a group, which operations then get as a whole. A table that stays unclaimed, such as
 * "rigid-water", stops the run. */
static orr_status prepare(void *instance, orr_context *context) {
  solver *self = instance;
  if (!isnan(self->dimer_length)) add_dimers(self, context);
  const orr_system *system = orr->system(context);
  const size_t atom_count = (size_t)system->atom_count;
  int32_t *starts = orr->allocate(context, atom_count + 1, sizeof *starts);
  int32_t *atoms = orr->allocate(context, atom_count, sizeof *atoms), tied = 0;
  bool *is_tied = orr->allocate(context, atom_count, sizeof *is_tied);
  self->lengths = orr->allocate(context, atom_count, sizeof *self->lengths);
  for (orr_table *table = system->tables; table; table = table->next) {
    if (strcmp(table->form, "constraint") != 0) continue;
    table->claimed = true;
    for (int64_t k = 0; k < 2 * table->count; k++) {
      const int32_t atom = table->atoms[k];
      if (is_tied[atom]) return orr->reject(context, "", "%s has two constraints", orr->describe_atom(context, atom));
      is_tied[atom] = true;
      self->lengths[tied / 2] = table->parameters[k / 2];
      atoms[tied++] = atom;
      starts[tied / 2] = tied / 2 * 2;
    }
  }
  self->count = tied / 2;
  orr->set_groups(context, self->count, starts, atoms);
  return ORR_OK;
}

static orr_status setup(void *instance, orr_context *context) {
  const solver *self = instance;
  orr_array_of(context, "lengths", ORR_REAL, (size_t)self->count, self->lengths);
  return ORR_OK;
}

static orr_status start(void *self, orr_context *context, bool dynamics) {
  (void)self, (void)dynamics;
  return orr->perform(context, RESTORE_LENGTHS, ORR_MOVES, NULL);
}

static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  (void)step;
  const solver *self = instance;
  const orr_binding *with =
      ORR_WITH({"pair_count", .number = self->count}, {"timestep", .number = orr->number(context, "timestep", 1)});
  if (slot == ORR_SLOT_CONSTRAIN_MOVE || slot == ORR_SLOT_INTEGRATE)
    orr->emit(context, &(orr_call){.op = "constrain_move", .with = with});
  if (slot == ORR_SLOT_CONSTRAIN_VELOCITY) orr->emit(context, &(orr_call){.op = "constrain_velocity", .with = with});
}

static orr_status repair(void *self, orr_context *context, const orr_fault *fault) {
  (void)self;
  return orr->fail(context, "step %lld: the constraint on %s turns too far in one step", (long long)fault->step,
                   orr->describe_atom(context, fault->atom));
}

ORR_PLUGIN(.kind = ORR_CONSTRAINTS, .name = "my-plugin", .summary = "Solves constraints that share no atom",
           .parameters = parameters, .size = sizeof(solver), .prepare = prepare, .setup = setup, .start = start,
           .plan = plan, .divides = true, .repair = repair);
