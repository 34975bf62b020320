/* plugin.c: the lists of orrery/cell_lists.h in the place of a pair list, for many-body force fields. */
#include <orrery/cell_lists.h>
#include <orrery/pairs.h>

static const orr_parameter parameters[] = {
    {"skin", ORR_NUMBER, offsetof(orr_cell_lists, skin), "nm", "0.08 nm", .at_least = "0.01 nm", .at_most = "2 nm",
     .help = "How far the lists reach past the cutoff. It changes speed, not accuracy"},
    {0}};

static orr_status prepare(void *self, orr_context *context) {
  (void)self;
  if (!orr->number(context, "needs_cell_lists", 0))
    return orr->reject(context, "type", "this force field needs a pair list; use clusters, or with no box all-pairs");
  orr_publish(context, "has_cell_lists", 1);
  orr_publish(context, "narrow_cells", 1);
  return ORR_OK;
}

/* The halo also holds the lists of the halo atoms that have any. */
static orr_status verify(void *instance, orr_context *context) {
  orr_cell_lists *self = instance;
  const orr_system *system = orr->system(context);
  self->cutoff = orr_list_cutoff(context);
  self->gives_slots = true;
  if (!orr->domain(context)->network) return ORR_OK;
  const double least = ORR_CELL_LIST_WIDTH * (self->cutoff + self->skin);
  if (system->periodic && orr_cell_least_width(system->box) < least)
    return orr->reject(context, "system",
                       "the cell is too small to split among ranks: it is %.3g nm across, and must be %.3g nm. Enlarge "
                       "it with system.replicate, or use one process",
                       orr_cell_least_width(system->box), least);
  const double reach = fmax(self->cutoff, 2 * orr->number(context, "halo_list_cutoff", 0));
  orr_publish(context, "halo_radius", fmax(reach + self->skin, orr->number(context, "halo_radius", 0)));
  orr_publish(context, "halo_is_full", 1);
  return ORR_OK;
}

static void create_slots(orr_context *context) {
  const int slots = (orr_place_room(context) + 31) / 32 * 32;
  orr_create_slots(context, slots);
  int32_t *empty = memset(orr->allocate(context, (size_t)slots, sizeof *empty), -1, (size_t)slots * sizeof *empty);
  orr->write(context, orr->find_array(context, "atom_of_slot"), empty);
  orr->release(context, empty);
}

static orr_status setup(void *self, orr_context *context) {
  /* An output's dry run is never a refresh, but it is due with the real step, and so gets the same lists. */
  if (orr->domain(context)->network) orr->set_period(context, ORR_CHECKPOINT_STEPS, 0);
  create_slots(context);
  return orr_create_cell_lists(self, context);
}

static orr_status resize(void *self, orr_context *context) {
  create_slots(context);
  return orr_size_cell_lists(self, context);
}

static orr_status start(void *self, orr_context *context, bool dynamics) {
  (void)self, (void)dynamics;
  orr_expire_cell_lists(context);
  return ORR_OK;
}

static void plan(void *self, orr_context *context, orr_slot slot, const orr_step *step) {
  if (slot == ORR_SLOT_LISTS) orr_emit_cell_lists(self, context, step);
}

static orr_status review(void *self, orr_context *context) {
  return orr_review_cell_lists(self, context);
}

static orr_status repair(void *self, orr_context *context, const orr_fault *fault) {
  return orr_repair_cell_lists(self, context, fault);
}

ORR_PLUGIN(.kind = ORR_NEIGHBORS, .name = "cells",
           .summary = "A full list for each atom, in a box of any width or none, for many-body force fields",
           .parameters = parameters, .size = sizeof(orr_cell_lists), .prepare = prepare, .verify = verify,
           .setup = setup, .start = start, .plan = plan, .review = review, .repair = repair, .divides = true,
           .trades = true, .resize = resize);
