/* kernels.h: sorts atoms into cells and searches those. Every operation is part of every step, but most of them return
 * at once unless the watch has raised the alarm. The result does not depend on the order in which threads arrive.
 *
 * A divided system has a second layer of cells, for the halo. There a step either remakes the lists, or only watches.
 */
#include <orrery/kernel/cell_lists.h>

/* The array "list_origin". */
typedef struct {
  double edges[6]; /* of the box in which the lists were made */
  int64_t age;     /* 1 + the number of lifetimes before that step; 0 if the lists are not whole */
} origin_record;

#define GRID_FIELDS(X) X(VALUE, int32_t, cells_a) X(VALUE, int32_t, cells_b) X(VALUE, int32_t, cells_c)
#define DOUBLING_FIELDS(X) X(VALUE, int32_t, doublings_a) X(VALUE, int32_t, doublings_b) X(VALUE, int32_t, doublings_c)
#define ALARM_FIELD(X) X(READS, orr_sum, list_alarm) X(CONSTANT, int32_t, follows_partition)
#define ATOM_FIELDS(X) ORR_PLACE_FIELDS(X) X(VALUE, int32_t, own_room)

#define IS_EXPIRED(args) ((args)->follows_partition || (args)->list_alarm->coarse != 0)
#define AGE_NOW(args) (1 + (args)->launch.step / (args)->lifetime)
/* Items count the atoms that are present, so they leave out the gap before the halo. */
#define ATOM_OF(args, item) (ORR_IS_OWN(args, item) ? (item) : (item)-ORR_OWN_PLACES(args) + (args)->own_room)
#define LAYER_OF(args, item) (ORR_IS_OWN(args, item) ? 0 : 1)
#define COLUMN_OF(args, item, site)                                                                                  \
  ((LAYER_OF(args, item) * (args)->cells_a + orr_cell_of(orr_coarse((site).x), (args)->cells_a)) * (args)->cells_b + \
   orr_cell_of(orr_coarse((site).y), (args)->cells_b))
#define CELL_OF(args, item, site) \
  (COLUMN_OF(args, item, site) * (args)->cells_c + orr_cell_of(orr_coarse((site).z), (args)->cells_c))

/* A bound on the part of its length that any vector has lost since the box was `then`. */
ORR_FUNCTION orr_real strain_since(const double *then, const orr_box *box) {
  const orr_triangle change = {ORR_R(box->edges[0] - then[0]), ORR_R(box->edges[1] - then[1]),
                               ORR_R(box->edges[2] - then[2]), ORR_R(box->edges[3] - then[3]),
                               ORR_R(box->edges[4] - then[4]), ORR_R(box->edges[5] - then[5])};
  const orr_triangle inverse = box->inverse;
  const orr_real fraction = ORR_R(1 / ORR_TICKS);
  const orr_vec x = orr_transform(change, orr_times(fraction, orr_vector(inverse.ax, 0, 0)));
  const orr_vec y = orr_transform(change, orr_times(fraction, orr_vector(inverse.bx, inverse.by, 0)));
  const orr_vec z = orr_transform(change, orr_times(fraction, orr_vector(inverse.cx, inverse.cy, inverse.cz)));
  return orr_max(orr_abs(x.x), orr_max(orr_abs(y.y), orr_abs(z.z))) + orr_abs(y.x) + orr_abs(z.x) + orr_abs(z.y);
}

#define WATCH_FIELDS(X)                \
  X(READS, orr_box, box)               \
  X(READS, orr_site, position)         \
  X(READS, orr_site, list_reference)   \
  X(READS, origin_record, list_origin) \
  X(ADDS, orr_sum, list_alarm)         \
  X(VALUE, orr_real, watched_radius)   \
  X(VALUE, orr_real, skin) X(VALUE, int32_t, is_anew) X(CONSTANT, int32_t, lifetime)
ORR_ITEM_OP(watch_places, WATCH_FIELDS) {
  const orr_real spare = args->skin - args->watched_radius * strain_since(args->list_origin->edges, args->box);
  const orr_vec moved = orr_separation(args->box->tick, args->position[item], args->list_reference[item]);
  const bool is_current = args->list_origin->age == AGE_NOW(args) && spare > 0 && !args->is_anew;
  if (is_current ? 4 * orr_dot(moved, moved) > spare * spare : item == 0) orr_add_64(&args->list_alarm->coarse, 1);
}

#define COUNT_FIELDS(X)               \
  ATOM_FIELDS(X)                      \
  GRID_FIELDS(X)                      \
  ALARM_FIELD(X)                      \
  X(READS, orr_site, position)        \
  X(SHARES, int32_t, list_cell_count) \
  X(ADDS, orr_sum, list_column_count) \
  X(WRITES, int32_t, list_arrival)
ORR_ITEM_OP(count_in_cells, COUNT_FIELDS) {
  if (!IS_EXPIRED(args) || ORR_IS_VACANT(args, item)) return;
  const orr_site site = args->position[ATOM_OF(args, item)];
  orr_add_64(&args->list_column_count[COLUMN_OF(args, item, site)].coarse, 1);
  args->list_arrival[item] = orr_atomic_add(args->list_cell_count + CELL_OF(args, item, site), 1);
}

/* The units are columns of cells along c. */
#define START_FIELDS(X)                \
  ALARM_FIELD(X)                       \
  X(VALUE, int32_t, cells_c)           \
  X(READS, orr_sum, list_column_count) \
  X(WRITES, int32_t, list_cell_count)  \
  X(WRITES, int32_t, list_cell_start)  \
  X(WRITES, origin_record, list_origin)
ORR_KERNEL_OP(start_cells, START_FIELDS) {
  if (!IS_EXPIRED(args)) return;
  ORR_EACH_UNIT (column) {
    int64_t before = 0;
    ORR_EACH_SHARE (earlier, 0, column) before += args->list_column_count[earlier].coarse;
    int place = (int)orr_add_shares((double)before);
    for (int cell = column * args->cells_c; orr_is_leader() && cell < (column + 1) * args->cells_c; cell++) {
      place += args->list_cell_count[cell];
      args->list_cell_count[cell] = 0, args->list_cell_start[cell + 1] = place;
    }
    if (column == 0 && orr_is_leader()) args->list_origin->age = 0;
  }
}

#define FILL_FIELDS(X)               \
  ATOM_FIELDS(X)                     \
  GRID_FIELDS(X)                     \
  ALARM_FIELD(X)                     \
  X(READS, orr_site, position)       \
  X(READS, int32_t, list_cell_start) \
  X(READS, int32_t, list_arrival)    \
  X(WRITES, int32_t, list_cell_atoms)
ORR_ITEM_OP(fill_cells, FILL_FIELDS) {
  if (!IS_EXPIRED(args) || ORR_IS_VACANT(args, item)) return;
  const int atom = ATOM_OF(args, item);
  args->list_cell_atoms[args->list_cell_start[CELL_OF(args, item, args->position[atom])] + args->list_arrival[item]] =
      atom;
}

#define PLACE_FIELDS(X)               \
  ATOM_FIELDS(X)                      \
  GRID_FIELDS(X)                      \
  DOUBLING_FIELDS(X)                  \
  ALARM_FIELD(X)                      \
  X(READS, orr_box, box)              \
  X(READS, orr_site, position)        \
  X(READS, int32_t, list_cell_start)  \
  X(READS, int32_t, list_cell_atoms)  \
  X(READS, int32_t, id_of_atom)       \
  X(WRITES, int32_t, atom_of_place)   \
  X(WRITES, int32_t, id_of_place)     \
  X(WRITES, orr_site, list_reference) \
  X(VALUE, orr_real, radius)          \
  X(CONSTANT, int32_t, narrow_code)
ORR_ITEM_OP(give_places, PLACE_FIELDS) {
  if (!IS_EXPIRED(args) || ORR_IS_VACANT(args, item)) return;
  const int atom = ATOM_OF(args, item);
  const orr_site site = args->position[atom];
  const int cell = CELL_OF(args, item, site), first = args->list_cell_start[cell],
            last = args->list_cell_start[cell + 1];
  int place = first;
  for (int other = first; other < last; other++) place += args->list_cell_atoms[other] < atom;
  args->atom_of_place[place] = atom, args->id_of_place[place] = ORR_ID_OF(args, atom),
  args->list_reference[atom] = site;
  const orr_vec width = args->box->width;
  const orr_real least =
      orr_min(width.x * (orr_real)(1 << args->doublings_a),
              orr_min(width.y * (orr_real)(1 << args->doublings_b), width.z * (orr_real)(1 << args->doublings_c)));
  if (item == 0 && !(least > 2 * args->radius)) orr_raise(args->launch, args->narrow_code, -1, 0);
}

/* A coordinate in the repeated box. An atom that has crossed a face since `then` goes on into the next copy. */
ORR_FUNCTION orr_unsigned repeated(orr_unsigned now, orr_unsigned then, int doublings, int copy) {
  const int crossed = (int)(now < then) - (int)((orr_fixed)(now - then) < 0);
  return doublings ? (now >> doublings) + ((orr_unsigned)(orr_fixed)(copy + crossed) << (ORR_FIXED_BITS - doublings))
                   : now;
}

#define COPY_FIELDS(X)               \
  DOUBLING_FIELDS(X)                 \
  X(READS, orr_box, box)             \
  X(READS, orr_site, position)       \
  X(READS, orr_site, list_reference) \
  X(READS, int32_t, pair_type)       \
  X(READS, int32_t, atom_of_place)   \
  X(WRITES, orr_site, list_sites)    \
  X(WRITES, orr_list_frame, list_frame)

/* The items are places. Copies are numbered with the bits for c lowest. */
#define COPY_SITES(args, place)                                                                                       \
  do {                                                                                                                \
    const int doublings[3] = {(args)->doublings_a, (args)->doublings_b, (args)->doublings_c};                         \
    const int owner = (args)->atom_of_place[place];                                                                   \
    write_copies((args)->position[owner], (args)->list_reference + owner, (args)->pair_type[owner], doublings, place, \
                 (args)->list_sites);                                                                                 \
    if ((place) == 0) write_frame((args)->box->tick, doublings, (args)->list_frame);                                  \
  } while (0)

ORR_FUNCTION void write_copies(orr_site now, const orr_site *reference, int type, const int *doublings, int place,
                               orr_site *sites) {
  const int bits = doublings[0] + doublings[1] + doublings[2];
  const orr_site then = bits ? *reference : now;
  for (int copy = 0; copy < 1 << bits; copy++) {
    const orr_site site = {repeated(now.x, then.x, doublings[0], copy >> (doublings[1] + doublings[2])),
                           repeated(now.y, then.y, doublings[1], copy >> doublings[2]),
                           repeated(now.z, then.z, doublings[2], copy), (orr_real)type};
    sites[(place << bits) + copy] = site;
  }
}

ORR_FUNCTION void write_frame(orr_triangle tick, const int *doublings, orr_list_frame *frame) {
  const orr_real a = (orr_real)(1 << doublings[0]), b = (orr_real)(1 << doublings[1]),
                 c = (orr_real)(1 << doublings[2]);
  const orr_triangle longer = {a * tick.ax, b * tick.by, c * tick.cz, b * tick.bx, c * tick.cx, c * tick.cy};
  frame->tick = longer, frame->copy_bits = doublings[0] + doublings[1] + doublings[2];
}

ORR_ITEM_OP(copy_sites, COPY_FIELDS) {
  COPY_SITES(args, item);
}

#define SLOT_FIELDS(X)       \
  COPY_FIELDS(X)             \
  ORR_PLACE_FIELDS(X)        \
  ALARM_FIELD(X)             \
  X(WRITES, orr_site, sites) \
  X(WRITES, int32_t, atom_of_slot) X(WRITES, int32_t, slot_of_atom) X(CONSTANT, int32_t, expired_code)
ORR_ITEM_OP(copy_sites_and_slots, SLOT_FIELDS) {
  if (args->is_divided && item == 0 && !args->follows_partition && IS_EXPIRED(args))
    orr_raise(args->launch, args->expired_code, -1, 0);
  if (ORR_IS_VACANT(args, item)) {
    if (IS_EXPIRED(args)) args->atom_of_slot[item] = -1;
    return;
  }
  COPY_SITES(args, item);
  const int atom = args->atom_of_place[item];
  args->sites[item] = args->position[atom];
  if (IS_EXPIRED(args)) args->atom_of_slot[item] = atom, args->slot_of_atom[atom] = item;
}

/* The cells of the repeated box that lie within reach along one vector. None comes twice. */
typedef struct {
  int first, count, period;
} cell_span;

ORR_FUNCTION cell_span span_around(orr_unsigned own, int cells, int doublings, orr_real reach) {
  const orr_real middle = (orr_real)(orr_coarse(own) << doublings) * ORR_R(1 / 4294967296.0) * (orr_real)cells;
  const orr_real half = reach * (orr_real)cells + ORR_R(1e-3);
  const int low = (int)orr_floor(middle - half), period = cells << doublings;
  const cell_span span = {low < 0 ? low + period : low, orr_min_int((int)orr_floor(middle + half) - low + 1, period),
                          period};
  return span;
}

#define SEARCH_FIELDS(X)               \
  GRID_FIELDS(X)                       \
  DOUBLING_FIELDS(X)                   \
  ALARM_FIELD(X)                       \
  X(READS, orr_box, box)               \
  X(READS, orr_list_frame, list_frame) \
  X(READS, orr_site, list_sites)       \
  X(READS, int32_t, list_cell_start)   \
  X(WRITES, int32_t, list_lengths)     \
  X(WRITES, int32_t, list_entries)     \
  X(ADDS, int64_t, domain_load)        \
  ORR_LIST_ROOM_FIELDS(X)              \
  X(VALUE, orr_real, radius)           \
  X(VALUE, orr_real, halo_list_radius) \
  X(CONSTANT, int32_t, full_code)      \
  X(CONSTANT, int32_t, halo_full_code)
ORR_ARGUMENTS(search_cells, SEARCH_FIELDS)

/* A list in the making. */
typedef struct {
  int place, room;
  orr_real radius;
  int32_t *entries;
  orr_atom_row row;
} open_list;

/* Adds one copy of the places from `first` up to `last` to a list. Returns its new length. */
ORR_FUNCTION int search_run(const open_list *list, int length, int first, int last, int copy) {
  const int bits = list->row.frame.copy_bits;
  for (; first < last; first += ORR_ROW_STEP) {
    orr_int_lanes entry, is_near;
    ORR_EACH_OWN_LANE (k) entry.lane[k] = orr_min_int(first + orr_lane_number(k), last - 1) << bits | copy;
    const orr_neighbor_lanes met = orr_meet_entries(&list->row, entry, last - first);
    ORR_EACH_OWN_LANE (k)
      is_near.lane[k] = (met.squared.lane[k] < list->radius * list->radius) & (entry.lane[k] != list->place << bits);
    const unsigned votes = orr_votes(is_near);
    orr_append_indices(list->entries, length, list->room, entry, votes);
    length += orr_count_votes(votes);
  }
  return length;
}

/* The same for all that is near in one layer of cells. */
ORR_FUNCTION int search_layer(const search_cells_args *args, const open_list *list, int length, int layer) {
  const orr_vec width = args->box->width;
  const cell_span along_a = span_around(list->row.own.x, args->cells_a, args->doublings_a, list->radius / width.x);
  const cell_span along_b = span_around(list->row.own.y, args->cells_b, args->doublings_b, list->radius / width.y);
  const cell_span along_c = span_around(list->row.own.z, args->cells_c, args->doublings_c, list->radius / width.z);
  for (int column = 0; column < along_a.count * along_b.count; column++) {
    const int a = (along_a.first + column / along_b.count) % along_a.period;
    const int b = (along_b.first + column % along_b.count) % along_b.period;
    const int32_t *starts =
        args->list_cell_start +
        (int64_t)((layer * args->cells_a + a % args->cells_a) * args->cells_b + b % args->cells_b) * args->cells_c;
    const int column_copy = (a / args->cells_a << args->doublings_b | b / args->cells_b) << args->doublings_c;
    for (int done = 0, run; done < along_c.count; done += run) {
      const int c = (along_c.first + done) % along_c.period, cell = c % args->cells_c;
      run = orr_min_int(along_c.count - done, args->cells_c - cell);
      length = search_run(list, length, starts[cell], starts[cell + run], column_copy | c / args->cells_c);
    }
  }
  return length;
}

ORR_FUNCTION void make_list(const search_cells_args *args, int place) {
  const bool is_own = ORR_IS_OWN(args, place);
  const open_list list = {place, is_own ? args->list_room : args->halo_list_room,
                          is_own ? args->radius : args->halo_list_radius,
                          args->list_entries + ORR_ROW_START(args, place),
                          orr_make_atom_row(args->list_frame, args->list_sites, place, 0, 0)};
  int length = search_layer(args, &list, 0, 0);
  if (args->is_divided && (is_own || length)) length = search_layer(args, &list, length, 1);
  if (!orr_is_leader()) return;
  args->list_lengths[place] = orr_min_int(length, list.room);
  if (length > list.room) orr_raise(args->launch, is_own ? args->full_code : args->halo_full_code, -1, length);
  if (args->is_divided) orr_add_64(args->domain_load, length);
}

ORR_KERNEL_OP_ON(search_cells, search_cells, SEARCH_FIELDS) {
  if (!IS_EXPIRED(args)) return;
  ORR_EACH_UNIT (place)
    if (!ORR_IS_VACANT(args, place)) make_list(args, place);
}

#define APPROVE_FIELDS(X)               \
  ALARM_FIELD(X)                        \
  X(READS, orr_box, box)                \
  X(WRITES, orr_list_frame, list_frame) \
  X(WRITES, origin_record, list_origin) \
  X(CONSTANT, int32_t, lifetime)
ORR_SCALAR_OP(approve_lists, APPROVE_FIELDS) {
  if (!IS_EXPIRED(args)) return;
  for (int k = 0; k < 6; k++) args->list_origin->edges[k] = args->box->edges[k];
  args->list_origin->age = AGE_NOW(args);
  args->list_frame->generation = args->list_frame->generation % 0x40000000 + 1;
}
