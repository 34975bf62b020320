/* plugin.c: holds atoms near reference positions, which keep their place in the box as it changes. */
#include "../table_rows.h"

#include <orrery/cell.h>
#include <orrery/plugin.h>
#include <orrery/restraints.h>

typedef struct {
  int count, energy_index;
} restraints;

static orr_status prepare(void *instance, orr_context *context) {
  ((restraints *)instance)->energy_index = orr->energy_index(context, "restraint");
  orr_publish(context, "external_forces", 1);
  return ORR_OK;
}

static orr_status verify(void *instance, orr_context *context) {
  return claim_rows(context, ORR_RESTRAINT_FORM, 1, ORR_RESTRAINT_COLUMNS, &((restraints *)instance)->count);
}

static void describe(const orr_system *system, int32_t atom, const double *row, double spring[4], double place[3]) {
  memcpy(spring, row, 3 * sizeof *row);
  spring[3] = row[ORR_RESTRAINT_RADIUS] * sqrt(fmax(row[0], fmax(row[1], row[2])));
  double reference[3];
  for (int k = 0; k < 3; k++) place[k] = reference[k] = system->position[atom][k] + row[ORR_RESTRAINT_OFFSET + k];
  if (system->periodic) orr_cell_fractions(system->box, reference, place);
}

static orr_status setup(void *instance, orr_context *context) {
  const size_t count = (size_t)((const restraints *)instance)->count;
  int32_t *atoms = orr->allocate(context, count, sizeof *atoms);
  double(*springs)[4] = orr->allocate(context, count, sizeof *springs);
  double(*places)[3] = orr->allocate(context, count, sizeof *places);
  size_t done = 0;
  EACH_TABLE(table, context, ORR_RESTRAINT_FORM) {
    for (int64_t row = 0; row < table->count; row++, done++) {
      atoms[done] = table->atoms[row];
      describe(orr->system(context), atoms[done], table->parameters + row * table->columns, springs[done],
               places[done]);
    }
  }
  orr_array_of(context, "restrained_atoms", ORR_INT32, count, atoms);
  orr_array_of(context, "restraint_springs", ORR_REAL, 4 * count, springs);
  orr_array_of(context, "restraint_places", ORR_FLOAT64, 3 * count, places);
  orr->release(context, atoms);
  orr->release(context, springs);
  orr->release(context, places);
  return ORR_OK;
}

static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  (void)step;
  const restraints *self = instance;
  if (slot != ORR_SLOT_FORCES) return;
  orr->emit(context, &(orr_call){.op = "restrain_position",
                                 .count = self->count,
                                 .harmless = true,
                                 .urgent = true,
                                 .with = ORR_WITH({"energy_index", .number = self->energy_index},
                                                  {"places_are_fractions", .number = orr->system(context)->periodic})});
}

ORR_PLUGIN(.kind = ORR_FORCE, .name = ORR_RESTRAINT_FORM,
           .summary = "The harmonic and flat-bottomed position restraints of a topology", .size = sizeof(restraints),
           .prepare = prepare, .verify = verify, .setup = setup, .plan = plan);
