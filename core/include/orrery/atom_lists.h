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
  int32_t room;   /* neighbors of one atom */
  int slot_count; /* of own atoms, which alone have lists */
} orr_atom_lists;

enum { ORR_TOLD_NEIGHBORS = 16 }; /* of one atom, in one message to the halos */

/* `prepare`: asks the neighbor plugin for every pair within `radius`, even if the force field's cutoff is shorter. */
static inline void orr_request_atom_lists(orr_atom_lists *lists, orr_context *context, double radius) {
  *lists = (orr_atom_lists){.radius = radius, .room = 8};
  orr_publish(context, "list_cutoff", fmax(radius, orr->number(context, "list_cutoff", 0)));
  orr_publish(context, "halo_is_full", 1);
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

/* The array for the neighbors from `first` on. */
typedef struct {
  char name[32];
  int width;
} orr_neighbor_message;

static inline orr_neighbor_message orr_neighbor_message_at(const orr_atom_lists *lists, int first) {
  orr_neighbor_message message = {.width = (int)fmin(lists->room - first, ORR_TOLD_NEIGHBORS)};
  snprintf(message.name, sizeof message.name, "neighbors_from_%d", first);
  return message;
}

/* `resize`. */
static inline void orr_size_atom_lists(orr_atom_lists *lists, orr_context *context) {
  for (int first = 0; orr->domain(context)->network && first < lists->room; first += ORR_TOLD_NEIGHBORS) {
    const orr_neighbor_message message = orr_neighbor_message_at(lists, first);
    orr->atom_array(context, message.name, (orr_atom_layout){ORR_INT32, message.width, .use = ORR_SCRATCH});
  }
  lists->slot_count = orr_own_slots(context).count;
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
  orr->write(context, orr->atom_array(context, "is_member", (orr_atom_layout){ORR_INT32, 1, .use = ORR_SHOWN}),
             is_member);
  orr->release(context, is_member);
  orr->keep(context, "neighbor_room", ORR_INT32, &lists->room, 1);
  orr_size_atom_lists(lists, context);
}

/* `review`: follows the neighbor plugin, which may have changed the number of slots. */
static inline void orr_review_atom_lists(orr_atom_lists *lists, orr_context *context) {
  if (lists->slot_count != orr_own_slots(context).count) orr_size_atom_lists(lists, context);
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

/* All is told before anything is heard, which lengthens the lists. */
static inline void orr_emit_neighbor_messages(const orr_atom_lists *lists, orr_context *context) {
  const orr_domain *domain = orr->domain(context);
  for (int hears = 0; hears < 2; hears++)
    for (int first = 0; first < lists->room; first += ORR_TOLD_NEIGHBORS) {
      const orr_neighbor_message message = orr_neighbor_message_at(lists, first);
      orr_array *ids = orr->find_array(context, message.name);
      const orr_binding *with = ORR_WITH(orr_bind_atom_lists(lists), {"message", .array = ids},
                                         {"first", .number = first}, {"width", .number = message.width});
      if (hears) orr->emit_halo(context, &(orr_halo){ids, .width = message.width});
      orr->emit(context, &(orr_call){hears ? "hear_neighbors" : "tell_neighbors", with,
                                     hears ? domain->halo_room : domain->own_room, .harmless = true,
                                     .live = hears ? domain->halo_atoms : domain->own_atoms});
    }
}

/* `plan`, in ORR_SLOT_FORCES, ahead of the operations that read the lists. */
static inline void orr_emit_atom_lists(const orr_atom_lists *lists, orr_context *context) {
  const int lanes = orr->target(context)->is_gpu ? 32 : 1;
  const orr_binding room = orr_bind_atom_lists(lists);
  for (int index = 0; index < orr_list_part_count(context); index++) {
    const orr_list_part part = orr_list_part_at(context, index);
    const orr_binding *with =
        ORR_WITH(part.with[0], part.with[1], room, {"radius", .number = lists->radius}, {"lanes", .number = lanes});
    orr->emit(context, &(orr_call){"find_neighbors", with, part.clusters * lanes, .harmless = true, .cpu_grain = 16});
  }
  if (orr->domain(context)->network) orr_emit_neighbor_messages(lists, context);
  orr->emit(context, &(orr_call){"count_neighbors", ORR_WITH(room, {"full_code", .number = ORR_ATOM_LIST_FULL}),
                                 .count = lists->slot_count, .harmless = true});
  const int sorters = orr->target(context)->is_gpu ? 8 : 1;
  orr->emit(context, &(orr_call){"sort_neighbors", ORR_WITH(room, {"lanes", .number = sorters}),
                                 .count = lists->slot_count * sorters, .harmless = true});
}

#endif
