/* atom_lists.h: full neighbor lists by slot, and the operations that make them. orrery/atom_lists.h is the host's side.
 * A list holds the slots within the radius that are not excluded, in rising order, whatever the number of threads.
 *
 * In a divided system only own atoms have lists. A pair across two domains is in the pair list of one rank, which tells
 * the other. */
#ifndef ORRERY_KERNEL_ATOM_LISTS_H
#define ORRERY_KERNEL_ATOM_LISTS_H

#include <orrery/kernel/force.h>
#include <orrery/kernel/pair_list.h>

#define ORR_ATOM_LIST_FIELDS(X)     \
  X(READS, orr_box, box)            \
  X(READS, orr_site, sites)         \
  X(READS, int32_t, neighbor_count) \
  X(READS, int32_t, neighbor_slots) \
  X(VALUE, int32_t, neighbor_room)

/* A GPU interleaves the lists of a warp's slots, so that its reads coalesce. */
ORR_FUNCTION int64_t orr_neighbor_index(int room, int slot, int k) {
  const int interleaved = ORR_GPU ? 32 : 1;
  return ((int64_t)(slot / interleaved) * room + k) * interleaved + slot % interleaved;
}

/* For an operation with ORR_ATOM_LIST_FIELDS: the slot of neighbor k of `slot`, and the vector from `slot` to it. */
#define ORR_NEIGHBOR(args, slot, k) (args)->neighbor_slots[orr_neighbor_index((args)->neighbor_room, slot, k)]
#define ORR_TO_NEIGHBOR(args, slot, k) \
  orr_separation((args)->box->tick, (args)->sites[ORR_NEIGHBOR(args, slot, k)], (args)->sites[slot])

#define ORR_UNSORTED_FIELDS(X) \
  X(SHARES, int32_t, neighbors_found) X(WRITES, int32_t, unsorted_slots) X(VALUE, int32_t, neighbor_room)

ORR_FUNCTION void orr_add_neighbor(int32_t *found, int32_t *unsorted, int room, int slot, int neighbor) {
  const int place = orr_atomic_add(found + slot, 1);
  if (place < room) unsorted[(int64_t)slot * room + place] = neighbor;
}
#define ORR_ADD_NEIGHBOR(args, slot, neighbor) \
  orr_add_neighbor((args)->neighbors_found, (args)->unsorted_slots, (args)->neighbor_room, slot, neighbor)

#define ORR_FIND_NEIGHBORS_FIELDS(X) \
  ORR_PAIR_LIST_FIELDS(X)            \
  ORR_UNSORTED_FIELDS(X)             \
  X(READS, int32_t, atom_of_slot)    \
  X(READS, int32_t, is_member)       \
  X(VALUE, int32_t, own_slot_count)  \
  X(VALUE, orr_real, radius)         \
  X(CONSTANT, int32_t, lanes) /* items that share a cluster's row */
ORR_ARGUMENTS(orr_find_neighbors, ORR_FIND_NEIGHBORS_FIELDS)

ORR_FUNCTION bool orr_is_member(const orr_find_neighbors_args *args, int slot) {
  return args->atom_of_slot[slot] >= 0 && args->is_member[args->atom_of_slot[slot]];
}

ORR_FUNCTION void orr_find_neighbors(const orr_find_neighbors_args *args, int item) {
  const int cluster = item / args->lanes, first = cluster * ORR_CLUSTER;
  const orr_triangle tick = args->box->tick;
  unsigned members = 0;
  ORR_UNROLLED (int k = 0; k < ORR_CLUSTER; k++) members |= (unsigned)orr_is_member(args, first + k) << k;
  const int end = members ? args->rows[cluster].end : 0;
  for (int place = item % args->lanes; place < end; place += args->lanes) {
    const orr_entry_bits entry = args->entries[(int64_t)cluster * args->row_stride + place];
    const int other = (int)(entry & ORR_SLOT_MASK);
    const orr_site site = args->sites[other];
    unsigned near = 0;
    for (int k = 0; k < ORR_CLUSTER; k++) {
      const orr_vec d = orr_separation(tick, site, args->sites[first + k]);
      near |= (unsigned)(orr_dot(d, d) < args->radius * args->radius) << k;
    }
    near &= members & ~(entry >> ORR_SLOT_BITS);
    if (!near || !orr_is_member(args, other)) continue;
    for (int k = 0; k < ORR_CLUSTER; k++) {
      if (!(near >> k & 1)) continue;
      ORR_ADD_NEIGHBOR(args, first + k, other);
      /* Within a cluster, the row has both sides. */
      if (other / ORR_CLUSTER != cluster && other < args->own_slot_count) ORR_ADD_NEIGHBOR(args, other, first + k);
    }
  }
}

/* A message has `width` ids for each atom, from its list's entry `first` on; -1 stands for any that is not in the halo.
 * The items are own atoms. */
#define ORR_TELL_NEIGHBORS_FIELDS(X) \
  X(READS, int32_t, neighbors_found) \
  X(READS, int32_t, unsorted_slots)  \
  X(READS, int32_t, slot_of_atom)    \
  X(READS, int32_t, atom_of_slot)    \
  X(READS, int32_t, id_of_atom)      \
  X(WRITES, int32_t, message)        \
  X(VALUE, int32_t, neighbor_room)   \
  X(VALUE, int32_t, own_room)        \
  X(VALUE, int32_t, first)           \
  X(VALUE, int32_t, width)
ORR_ARGUMENTS(orr_tell_neighbors, ORR_TELL_NEIGHBORS_FIELDS)

ORR_FUNCTION void orr_tell_neighbors(const orr_tell_neighbors_args *args, int item) {
  const int slot = args->slot_of_atom[item], count = orr_min_int(args->neighbors_found[slot], args->neighbor_room);
  const int32_t *list = args->unsorted_slots + (int64_t)slot * args->neighbor_room;
  for (int k = 0; k < args->width; k++) {
    const int atom = args->first + k < count ? args->atom_of_slot[list[args->first + k]] : -1;
    args->message[(int64_t)item * args->width + k] = atom < args->own_room ? -1 : args->id_of_atom[atom];
  }
}

/* The items are the halo's atoms. */
#define ORR_HEAR_NEIGHBORS_FIELDS(X) \
  ORR_UNSORTED_FIELDS(X)             \
  X(READS, int32_t, slot_of_atom)    \
  X(READS, int32_t, atom_of_id) X(READS, int32_t, message) X(VALUE, int32_t, own_room) X(VALUE, int32_t, width)
ORR_ARGUMENTS(orr_hear_neighbors, ORR_HEAR_NEIGHBORS_FIELDS)

ORR_FUNCTION void orr_hear_neighbors(const orr_hear_neighbors_args *args, int item) {
  const int teller = args->own_room + item;
  for (int k = 0; k < args->width; k++) {
    const int id = args->message[(int64_t)teller * args->width + k], atom = id < 0 ? -1 : args->atom_of_id[id];
    if (atom >= 0 && atom < args->own_room)
      ORR_ADD_NEIGHBOR(args, args->slot_of_atom[atom], args->slot_of_atom[teller]);
  }
}

#define ORR_COUNT_NEIGHBORS_FIELDS(X) \
  X(WRITES, int32_t, neighbors_found) \
  X(WRITES, int32_t, neighbor_count)  \
  X(VALUE, int32_t, neighbor_room)    \
  X(VALUE, int32_t, full_code)
ORR_ARGUMENTS(orr_count_neighbors, ORR_COUNT_NEIGHBORS_FIELDS)

ORR_FUNCTION void orr_count_neighbors(const orr_count_neighbors_args *args, int item) {
  const int found = args->neighbors_found[item], count = found <= args->neighbor_room ? found : 0;
  if (count < found) orr_raise(args->launch, args->full_code, -1, found);
  args->neighbors_found[item] = 0;
  args->neighbor_count[item] = count;
}

#define ORR_SORT_NEIGHBORS_FIELDS(X) \
  X(READS, int32_t, neighbor_count)  \
  X(READS, int32_t, unsorted_slots)  \
  X(WRITES, int32_t, neighbor_slots) \
  X(VALUE, int32_t, neighbor_room)   \
  X(CONSTANT, int32_t, lanes) /* items that share a slot's list */
ORR_ARGUMENTS(orr_sort_neighbors, ORR_SORT_NEIGHBORS_FIELDS)

/* A neighbor's place is the number of lower ones, so lanes and vectors can share the work with no branch. */
ORR_FUNCTION void orr_sort_neighbors(const orr_sort_neighbors_args *args, int item) {
  const int slot = item / args->lanes, count = args->neighbor_count[slot];
  const int32_t *list = args->unsorted_slots + (int64_t)slot * args->neighbor_room;
  for (int next = item % args->lanes; next < count; next += args->lanes) {
    int place = 0;
    for (int other = 0; other < count; other++) place += list[other] < list[next];
    ORR_NEIGHBOR(args, slot, place) = list[next];
  }
}

/* A force's kernel file says this once. */
#define ORR_ATOM_LIST_OPERATIONS                                                     \
  ORR_ITEM_OP_ON(find_neighbors, orr_find_neighbors, ORR_FIND_NEIGHBORS_FIELDS) {    \
    orr_find_neighbors(args, item);                                                  \
  }                                                                                  \
  ORR_ITEM_OP_ON(tell_neighbors, orr_tell_neighbors, ORR_TELL_NEIGHBORS_FIELDS) {    \
    orr_tell_neighbors(args, item);                                                  \
  }                                                                                  \
  ORR_ITEM_OP_ON(hear_neighbors, orr_hear_neighbors, ORR_HEAR_NEIGHBORS_FIELDS) {    \
    orr_hear_neighbors(args, item);                                                  \
  }                                                                                  \
  ORR_ITEM_OP_ON(count_neighbors, orr_count_neighbors, ORR_COUNT_NEIGHBORS_FIELDS) { \
    orr_count_neighbors(args, item);                                                 \
  }                                                                                  \
  ORR_ITEM_OP_ON(sort_neighbors, orr_sort_neighbors, ORR_SORT_NEIGHBORS_FIELDS) {    \
    orr_sort_neighbors(args, item);                                                  \
  }

#endif
