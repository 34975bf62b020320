/* partition_kernels.h: the device's share of migrate.c, rows.c and partition.c. */

#define ID_FIELDS(X) X(READS, int32_t, id_of_atom) X(WRITES, int32_t, atom_of_id) X(VALUE, int32_t, own_room)

/* By own atom. "route_marks" has a run of `route_period` for each rank, and "id_marks" one for each id. */
#define HOME_FIELDS(X)            \
  X(READS, domain_cuts, cuts)     \
  X(READS, orr_site, position)    \
  X(READS, int32_t, anchor_id)    \
  X(READS, int32_t, id_of_atom)   \
  X(READS, int32_t, atom_of_id)   \
  X(SHARES, int32_t, route_marks) \
  X(SHARES, int32_t, id_marks)    \
  X(VALUE, int32_t, route_period) \
  X(VALUE, int32_t, rank)
ORR_ITEM_OP(choose_homes, HOME_FIELDS) {
  const orr_site anchor = args->position[args->atom_of_id[args->anchor_id[item]]];
  const int home = home_of(args->cuts, orr_coarse(anchor.x), orr_coarse(anchor.y), orr_coarse(anchor.z));
  if (home == args->rank)
    set_mark(args->id_marks, args->id_of_atom[item]);
  else
    set_mark(args->route_marks, home * args->route_period + item);
}

/* By atom from `first`: forgets those that do not stay. */
#define FORGET_FIELDS(X) ID_FIELDS(X) X(READS, int32_t, id_marks) X(VALUE, int32_t, first)
ORR_ITEM_OP(forget_atoms, FORGET_FIELDS) {
  const int id = args->id_of_atom[args->first + item];
  if (!is_marked(args->id_marks, id)) args->atom_of_id[id] = -1;
}

/* By atom of the halo, which is also where new own atoms arrive. A copy of an own atom is not found by its id. */
#define WELCOME_FIELDS(X) ID_FIELDS(X) X(SHARES, int32_t, id_marks) X(VALUE, int32_t, will_stay)
ORR_ITEM_OP(welcome_atoms, WELCOME_FIELDS) {
  const int atom = args->own_room + item, id = args->id_of_atom[atom];
  if (args->atom_of_id[id] < 0) args->atom_of_id[id] = atom;
  if (args->will_stay) set_mark(args->id_marks, id);
}

/* By new own atom, whose id is in "id_list". */
#define REORDER_FIELDS(X)       \
  LAYOUT_FIELDS(X)              \
  X(READS, int32_t, id_list)    \
  X(READS, int32_t, atom_of_id) \
  X(WRITES, int32_t, words)     \
  X(WRITES, int32_t, reordered)
ORR_ARGUMENTS(reorder, REORDER_FIELDS)
ORR_ITEM_OP_ON(reorder_atoms, reorder, REORDER_FIELDS) {
  const int from = args->atom_of_id[args->id_list[item]];
  EACH_WORD(args, k, at) args->reordered[PACKED(args, item) + k] = args->words[at + (int64_t)from * args->width];
}
ORR_ITEM_OP_ON(settle_atoms, reorder, REORDER_FIELDS) {
  EACH_WORD(args, k, at) args->words[at + (int64_t)item * args->width] = args->reordered[PACKED(args, item) + k];
}

ORR_ITEM_OP(number_atoms, ID_FIELDS) {
  args->atom_of_id[args->id_of_atom[item]] = item;
}

#define BOUND_FIELDS(X) \
  X(READS, orr_site, position) X(READS, orr_domain_frame, domain_frame) X(SHARES, int32_t, reaches)
ORR_ITEM_OP(bound_atoms, BOUND_FIELDS) {
  orr_widen_reaches(args->reaches, args->domain_frame, args->position, item);
}

/* The box may be skewed, and then only the distances from faces are known. */
ORR_FUNCTION bool is_near_peer(const halo_peer *peer, orr_site site, orr_vec nm_per_tick, bool is_skewed,
                               orr_real radius) {
  const uint32_t coarse[3] = {orr_coarse(site.x), orr_coarse(site.y), orr_coarse(site.z)};
  const orr_real scale[3] = {nm_per_tick.x, nm_per_tick.y, nm_per_tick.z};
  orr_real squared = 0;
  bool is_at_face = false;
  ORR_UNROLLED (int axis = 0; axis < 3; axis++) {
    const orr_real offset = orr_abs((orr_real)(int32_t)(coarse[axis] - peer->centre[axis]));
    const orr_real gap = orr_max(offset - (orr_real)peer->half[axis], 0) * scale[axis];
    squared = is_skewed ? orr_max(squared, gap * gap) : squared + gap * gap;
    is_at_face |= (orr_real)coarse[axis] * scale[axis] < radius;
  }
  return peer->is_self ? is_at_face : squared < radius * radius;
}

/* The items are the words of each peer's marks in turn. */
#define HALO_FIELDS(X)                     \
  X(READS, orr_box, box)                   \
  X(READS, orr_site, position)             \
  X(READS, orr_domain_frame, domain_frame) \
  X(READS, halo_peer, peers)               \
  X(WRITES, uint32_t, route_marks)         \
  X(VALUE, int32_t, route_period)          \
  X(VALUE, orr_real, halo_radius)
ORR_ITEM_OP(mark_halo, HALO_FIELDS) {
  const int words = args->route_period / 32, first = item % words * 32;
  const halo_peer peer = args->peers[item / words];
  const orr_vec nm_per_tick = orr_times(ORR_R(0.9999 / 4294967296.0), args->box->width);
  const bool is_skewed = args->box->tick.bx != 0 || args->box->tick.cx != 0 || args->box->tick.cy != 0;
  const int count = orr_min_int(32, args->domain_frame->own_atoms - first);
  uint32_t bits = 0;
  for (int k = 0; k < count; k++)
    bits |= (uint32_t)is_near_peer(&peer, args->position[first + k], nm_per_tick, is_skewed, args->halo_radius) << k;
  args->route_marks[peer.rank * words + item % words] = bits;
}

/* By id that some rank has asked for. */
#define REQUEST_FIELDS(X)         \
  X(READS, int32_t, requested)    \
  X(READS, int32_t, requesters)   \
  X(READS, int32_t, atom_of_id)   \
  X(WRITES, int32_t, route_marks) \
  X(VALUE, int32_t, route_period)
ORR_ITEM_OP(mark_requests, REQUEST_FIELDS) {
  const int atom = args->atom_of_id[args->requested[item]];
  if (atom < 0) return;
  const int candidate = args->requesters[item] * args->route_period + atom;
  if (!is_marked(args->route_marks, candidate)) set_mark(args->route_marks, candidate);
}

/* The tables' marks follow one another, and so do their parts of "row_list". `whole` has `width` words a row. */
#define TABLE_FIELDS(X) X(READS, int32_t, whole) X(VALUE, int32_t, width) X(VALUE, int32_t, first_mark)

/* By word of marks. There is no halo yet. */
#define MARK_ROWS_FIELDS(X) \
  TABLE_FIELDS(X) X(READS, int32_t, atom_of_id) X(SHARES, uint32_t, row_marks) X(VALUE, int32_t, row_count)
ORR_ITEM_OP(mark_rows, MARK_ROWS_FIELDS) {
  const int count = orr_min_int(32, args->row_count - 32 * item);
  const int32_t *first_ids = args->whole + (int64_t)32 * item * args->width;
  uint32_t bits = 0;
  for (int k = 0; k < count; k++) bits |= (uint32_t)(args->atom_of_id[first_ids[(int64_t)k * args->width]] >= 0) << k;
  args->row_marks[args->first_mark / 32 + item] = bits;
}

/* These are by own row. */
#define OWN_ROW_FIELDS(X) \
  TABLE_FIELDS(X) X(READS, int32_t, row_list) X(READS, int32_t, row_starts) X(VALUE, int32_t, arity)
#define WHOLE_ROW(args, row)                                                                                        \
  ((args)->whole +                                                                                                  \
   (int64_t)((args)->row_list[(args)->row_starts[(args)->first_mark / CHUNK_MARKS] + (row)] - (args)->first_mark) * \
       (args)->width)

/* Only the first to want an atom finds its number at -1. */
#define WANT_FIELDS(X) OWN_ROW_FIELDS(X) X(WRITES, int32_t, atom_of_id) X(SHARES, int32_t, id_marks)
ORR_ITEM_OP(want_atoms, WANT_FIELDS) {
  const int32_t *ids = WHOLE_ROW(args, item);
  for (int k = 1; k < args->arity; k++)
    if (ids[k] >= 0 && args->atom_of_id[ids[k]] == -1 && orr_atomic_add(args->atom_of_id + ids[k], -1) == -1)
      set_mark(args->id_marks, ids[k]);
}

#define COPY_ROWS_FIELDS(X) OWN_ROW_FIELDS(X) X(READS, int32_t, atom_of_id) X(WRITES, int32_t, part)
ORR_ITEM_OP(copy_rows, COPY_ROWS_FIELDS) {
  const int32_t *words = WHOLE_ROW(args, item);
  for (int k = 0; k < args->width; k++)
    args->part[(int64_t)item * args->width + k] =
        k < args->arity && words[k] >= 0 ? args->atom_of_id[words[k]] : words[k];
}
