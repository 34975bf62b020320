/* plugin.c: a torsion that fades as either of its two angles straightens (Bulacu et al. 2013). Its table has four atoms
 * and the columns a0 to a4 (kJ/mol). */
#include "../table_rows.h"

#include <orrery/force_groups.h>
#include <orrery/plugin.h>

#define FORM "bending-torsion"
enum { ARITY = 4, COLUMNS = 5 };

typedef struct {
  orr_rows rows;
  int energy_index;
} torsions;

static orr_status prepare(void *instance, orr_context *context) {
  ((torsions *)instance)->energy_index = orr->energy_index(context, "torsion");
  return ORR_OK;
}

static orr_status verify(void *instance, orr_context *context) {
  return claim_rows(context, FORM, ARITY, COLUMNS, &((torsions *)instance)->rows.count);
}

static orr_status setup(void *instance, orr_context *context) {
  torsions *self = instance;
  const size_t count = (size_t)self->rows.count;
  int32_t(*atoms)[ARITY] = orr->allocate(context, count, sizeof *atoms);
  double(*rows)[COLUMNS] = orr->allocate(context, count, sizeof *rows);
  int64_t done = 0;
  EACH_TABLE(table, context, FORM) {
    memcpy(atoms + done, table->atoms, (size_t)table->count * sizeof *atoms);
    memcpy(rows + done, table->parameters, (size_t)table->count * sizeof *rows);
    done += table->count;
  }
  self->rows.arity = ARITY;
  self->rows.atoms = orr_array_of(context, "bending_torsion_atoms", ORR_INT32, count * ARITY, atoms);
  self->rows.with[0] = orr_array_of(context, "bending_torsion_rows", ORR_REAL, count * COLUMNS, rows);
  orr->divide_rows(context, &self->rows);
  orr->release(context, atoms);
  orr->release(context, rows);
  return ORR_OK;
}

static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  (void)step;
  const torsions *self = instance;
  if (slot != ORR_SLOT_FORCES) return;
  orr_emit_in_group(context, "torsion",
                    &(orr_call){.op = "bending_torsion",
                                .count = self->rows.count,
                                .live = self->rows.live,
                                .harmless = true,
                                .urgent = true,
                                .with = ORR_WITH({"energy_index", .number = self->energy_index})});
}

ORR_PLUGIN(.kind = ORR_FORCE, .name = FORM,
           .summary = "Torsions of Martini: sin^3 theta1 sin^3 theta2 times a polynomial in cos phi",
           .size = sizeof(torsions), .prepare = prepare, .verify = verify, .setup = setup, .plan = plan,
           .divides = true);
