/* atom_lists.h: gives a whole-array force a full neighbor list for each atom, made from the pair list at every step.
 * The force's kernel file has kernel/atom_lists.h's ORR_ATOM_LIST_OPERATIONS. Call each function from the callback that
 * its comment names. */
#ifndef ORRERY_ATOM_LISTS_H
#define ORRERY_ATOM_LISTS_H

#include <math.h>
#include <orrery/cell.h>
#include <orrery/pairs.h>

/* The code of the fault that a full list raises. A plugin's other faults take other codes. */
#define ORR_ATOM_LIST_FULL 1000

typedef struct {
  double radius;
  int room; /* neighbors of one atom */
  int slot_count;
} orr_atom_lists;

/* `prepare`: asks the neighbor plugin for every pair within `radius`, even if the force field's cutoff is shorter. */
static inline void orr_request_atom_lists(orr_atom_lists *lists, orr_context *context, double radius) {
  *lists = (orr_atom_lists){.radius = radius, .room = 8};
  orr_publish(context, "list_cutoff", fmax(radius, orr->number(context, "list_cutoff", 0)));
}

/* `verify`: refuses a box that is too small. */
static inline orr_status orr_verify_atom_lists(const orr_atom_lists *lists, orr_context *context) {
  const orr_system *system = orr->system(context);
  if (system->periodic && 2 * lists->radius > orr_cell_least_width(system->box))
    return orr->reject(context, "", "this force reaches %g nm, which is more than half the box's least width, %g nm",
                       lists->radius, orr_cell_least_width(system->box));
  if (orr->number(context, "narrow_cells", 0) != 0)
    return orr->reject(context, "", "this force needs a box at least twice forcefield.cutoff across");
  if (lists->radius <= orr->number(context, "listed_radius", orr->number(context, "cutoff", 0))) return ORR_OK;
  return orr->reject(context, "", "the neighbor search stops at the cutoff; set forcefield.cutoff to %g nm or more",
                     lists->radius);
}

static inline void orr_size_atom_lists(orr_atom_lists *lists, orr_context *context) {
  lists->slot_count = (int)orr->number(context, "slot_count", 0);
  const size_t slots = ((size_t)lists->slot_count + 31) / 32 * 32;
  orr->array(context, "neighbors_found", ORR_INT32, slots);
  orr->array(context, "neighbor_count", ORR_INT32, slots);
  orr->array(context, "unsorted_slots", ORR_INT32, slots * (size_t)lists->room);
  orr->array(context, "neighbor_slots", ORR_INT32, slots * (size_t)lists->room);
}

/* `setup`: only the `members` have and are neighbors. */
static inline void orr_create_atom_lists(orr_atom_lists *lists, orr_context *context, const orr_selection *members) {
  const size_t atoms = (size_t)orr->system(context)->atom_count;
  int32_t *is_member = orr->allocate(context, atoms, sizeof *is_member);
  for (int k = 0; k < members->count; k++) is_member[members->atoms[k]] = 1;
  orr_array_of(context, "is_member", ORR_INT32, atoms, is_member);
  orr->release(context, is_member);
  orr_size_atom_lists(lists, context);
}

/* `review`: follows the neighbor plugin, which may have changed the number of slots. */
static inline void orr_review_atom_lists(orr_atom_lists *lists, orr_context *context) {
  if (lists->slot_count != (int)orr->number(context, "slot_count", 0)) orr_size_atom_lists(lists, context);
}

/* `repair`, for ORR_ATOM_LIST_FULL. */
static inline void orr_grow_atom_lists(orr_atom_lists *lists, orr_context *context, const orr_fault *fault) {
  lists->room = fault->amount + fault->amount / 4;
  orr_size_atom_lists(lists, context);
}

/* The binding that an operation with ORR_ATOM_LIST_FIELDS needs. */
static inline orr_binding orr_bind_atom_lists(const orr_atom_lists *lists) {
  return (orr_binding){"neighbor_room", .number = lists->room};
}

/* `plan`, in ORR_SLOT_FORCES, ahead of the operations that read the lists. */
static inline void orr_emit_atom_lists(const orr_atom_lists *lists, orr_context *context) {
  const int lanes = orr->target(context)->is_gpu ? 32 : 1;
  const orr_binding *with = ORR_WITH(orr_bind_atom_lists(lists), {"radius", .number = lists->radius},
                                     {"lanes", .number = lanes}, {"full_code", .number = ORR_ATOM_LIST_FULL});
  orr->emit(context, &(orr_call){"find_neighbors", with, .count = lists->slot_count / ORR_CLUSTER_ATOMS * lanes,
                                 .harmless = true, .cpu_grain = 16});
  orr->emit(context, &(orr_call){"count_neighbors", with, .count = lists->slot_count, .harmless = true});
  const int sorters = orr->target(context)->is_gpu ? 8 : 1;
  orr->emit(context, &(orr_call){"sort_neighbors", ORR_WITH(orr_bind_atom_lists(lists), {"lanes", .number = sorters}),
                                 .count = lists->slot_count * sorters, .harmless = true});
}

#endif
