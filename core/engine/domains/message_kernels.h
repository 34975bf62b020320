/* message_kernels.h: fills and empties the messages of halo.c and totals.c. "outbox" has a record for each entry of
 * "route_list", and "inbox" one for each atom of the halo, whichever way the message goes. */

/* An array by atom, as 32-bit words. */
#define LAYOUT_FIELDS(X) X(CONSTANT, int32_t, width) X(CONSTANT, int32_t, planes) X(VALUE, int32_t, atom_room)
#define PACKED(args, record) ((int64_t)(record) * (args)->planes * (args)->width)
/* `k` counts within a record, and `at` is that word of atom 0. */
#define EACH_WORD(args, k, at)                                      \
  for (int64_t plane = 0, (k) = 0; plane < (args)->planes; plane++) \
    for (int64_t(at) = plane * (args)->atom_room * (args)->width; (k) < (plane + 1) * (args)->width; (k)++, (at)++)

/* The items are the route's entries, or the halo's atoms. */
#define END_FIELDS(X) X(READS, int32_t, route_list) X(VALUE, int32_t, own_room) X(CONSTANT, int32_t, in_halo)
#define ATOM_AT_END(args, item) ((args)->in_halo ? (args)->own_room + (item) : (args)->route_list[item])

#define MESSAGE_FIELDS(X) LAYOUT_FIELDS(X) END_FIELDS(X) X(READS, int32_t, index) X(CONSTANT, int32_t, has_index)
#define ELEMENT_AT_END(args, item) \
  ((int64_t)((args)->has_index ? (args)->index[ATOM_AT_END(args, item)] : ATOM_AT_END(args, item)) * (args)->width)

#define PACK_FIELDS(X) MESSAGE_FIELDS(X) X(READS, int32_t, words) X(WRITES, int32_t, message)
ORR_ITEM_OP(pack_words, PACK_FIELDS) {
  const int64_t element = ELEMENT_AT_END(args, item);
  EACH_WORD(args, k, at) args->message[PACKED(args, item) + k] = args->words[element + at];
}

#define DRAIN_FIELDS(X) MESSAGE_FIELDS(X) X(WRITES, int32_t, words) X(WRITES, int32_t, message)
ORR_ITEM_OP(drain_words, DRAIN_FIELDS) {
  const int64_t element = ELEMENT_AT_END(args, item);
  EACH_WORD(args, k, at)
  args->message[PACKED(args, item) + k] = args->words[element + at], args->words[element + at] = 0;
}

#define UNPACK_FIELDS(X) MESSAGE_FIELDS(X) X(WRITES, int32_t, words) X(READS, int32_t, message)
ORR_ITEM_OP(unpack_words, UNPACK_FIELDS) {
  const int64_t element = ELEMENT_AT_END(args, item);
  EACH_WORD(args, k, at) args->words[element + at] = args->message[PACKED(args, item) + k];
}

#define ADD_WORDS_FIELDS(X) \
  MESSAGE_FIELDS(X) X(ADDS, int32_t, words) X(READS, int32_t, message) X(CONSTANT, int32_t, is_wide)
ORR_ITEM_OP(add_words, ADD_WORDS_FIELDS) {
  int32_t *sums = args->words + ELEMENT_AT_END(args, item);
  const int32_t *parts = args->message + PACKED(args, item);
  for (int k = 0; k < args->width; k += args->is_wide ? 2 : 1)
    if (args->is_wide)
      orr_add_64((int64_t *)(sums + k), *(const int64_t *)(parts + k));
    else
      orr_add_32(sums + k, parts[k]);
}

/* Slots are scattered, so a CPU asks early for the 4 words of each. */
ORR_FUNCTION int later_item(orr_launch_state launch, int item) {
  return orr_min_int(item + 24, launch.count - 1);
}

ORR_FUNCTION void request_slot(const void *by_slot, int slot) {
#if !ORR_GPU
  __builtin_prefetch((const orr_site *)by_slot + slot, 1);
#else
  (void)by_slot, (void)slot;
#endif
}

/* Positions and forces go in every step, so they go as whole vectors. */
#define PACK_SITES_FIELDS(X) X(READS, int32_t, route_list) X(READS, orr_site, position) X(WRITES, orr_site, outbox)
ORR_ITEM_OP(pack_sites, PACK_SITES_FIELDS) {
  args->outbox[item] = args->position[args->route_list[item]];
}

#define UNPACK_SITES_FIELDS(X)    \
  X(READS, orr_site, inbox)       \
  X(READS, int32_t, slot_of_atom) \
  X(WRITES, orr_site, position)   \
  X(WRITES, orr_site, sites)      \
  X(VALUE, int32_t, own_room)     \
  X(VALUE, int32_t, has_slots)
ORR_ITEM_OP(unpack_sites, UNPACK_SITES_FIELDS) {
  const orr_site site = args->inbox[item];
  args->position[args->own_room + item] = site;
  if (!args->has_slots) return;
  request_slot(args->sites, args->slot_of_atom[args->own_room + later_item(args->launch, item)]);
  args->sites[args->slot_of_atom[args->own_room + item]] = site;
}

#define DRAIN_FORCES_FIELDS(X)    \
  X(READS, int32_t, slot_of_atom) \
  X(WRITES, orr_fixed, force)     \
  X(WRITES, int64_t, force_spill) \
  X(WRITES, orr_vec, inbox)       \
  X(VALUE, int32_t, slot_count)   \
  X(VALUE, int32_t, own_room)
ORR_ITEM_OP(drain_forces, DRAIN_FORCES_FIELDS) {
  const int slot = args->slot_of_atom[args->own_room + item];
  const bool spilled = args->launch.status->spilled;
  request_slot(args->force, args->slot_of_atom[args->own_room + later_item(args->launch, item)]);
  orr_real force[3];
  ORR_UNROLLED (int axis = 0; axis < 3; axis++) {
    orr_fixed *counts = args->force + orr_force_index(args->slot_count, slot, axis);
    force[axis] = (orr_real)*counts * (1 / ORR_FORCE_SCALE);
    *counts = 0;
    if (!spilled) continue;
    int64_t *spill = args->force_spill + (int64_t)3 * slot + axis;
    force[axis] += (orr_real)*spill * ORR_R(1 / ORR_SPILL_SCALE);
    *spill = 0;
  }
  args->inbox[item] = orr_vector(force[0], force[1], force[2]);
}

#define ADD_FORCES_FIELDS(X) \
  ORR_FORCE_FIELDS(X) X(READS, int32_t, route_list) X(READS, int32_t, slot_of_atom) X(READS, orr_vec, outbox)
ORR_ITEM_OP(add_forces, ADD_FORCES_FIELDS) {
  const orr_vec sent = args->outbox[item];
  request_slot(args->force, args->slot_of_atom[args->route_list[later_item(args->launch, item)]]);
  orr_add_force(ORR_FORCES_OF(args), args->slot_of_atom[args->route_list[item]], sent);
}

/* A total's message holds each array's 32-bit words from `first`, and then a flag for faults. The items are fours of
 * words. */
typedef struct ORR_ALIGNED(16) {
  int32_t word[4];
} four_words;

ORR_FUNCTION void copy_four(int32_t *to, const int32_t *from, int item, int count) {
  if (4 * item + 4 <= count)
    ((four_words *)to)[item] = ((const four_words *)from)[item];
  else
    for (int k = 4 * item; k < count; k++) to[k] = from[k];
}

#define PART_FIELDS(X) X(VALUE, int32_t, first) X(VALUE, int32_t, word_count)
#define OFFER_FIELDS(X) PART_FIELDS(X) X(READS, int32_t, words) X(SHARES, int32_t, message)
ORR_ITEM_OP(offer_words, OFFER_FIELDS) {
  copy_four(args->message + args->first, args->words, item, args->word_count);
}

#define ACCEPT_FIELDS(X) PART_FIELDS(X) X(WRITES, int32_t, words) X(READS, int32_t, message)
ORR_ITEM_OP(accept_words, ACCEPT_FIELDS) {
  copy_four(args->words, args->message + args->first, item, args->word_count);
}

/* The flag has a 64-bit word to itself, and 1 << 30 in its upper half is a fair summand of any type. An operation that
 * has "run_status" as its `fence` follows all before it, and precedes all after it. */
#define OFFER_FAULT_FIELDS(X) X(READS, int32_t, fence) X(SHARES, int32_t, message) X(VALUE, int32_t, first)
ORR_ITEM_OP(offer_fault, OFFER_FAULT_FIELDS) {
  const bool has_fault = args->launch.status->fault.code;
  args->message[args->first + item] = has_fault, args->message[args->first + item + 1] = has_fault << 30;
}

#define ACCEPT_FAULT_FIELDS(X) X(READS, int32_t, fence) X(READS, int32_t, message) X(VALUE, int32_t, first)
ORR_ITEM_OP(accept_fault, ACCEPT_FAULT_FIELDS) {
  if (args->message[args->first + item] | args->message[args->first + item + 1])
    orr_raise(args->launch, FAULT_ELSEWHERE, -1, 0);
}
