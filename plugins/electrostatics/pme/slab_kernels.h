/* slab_kernels.h: fills and empties the messages of slabs.c. */
#include "parts.h"

#include <orrery/kernel/domains.h>

enum { ROW_LANES = MESH_ROW_LANES(ORR_GPU) };

/* A part is measured at each step, and not taken from the domain's bounds, so that no charge can lie outside it. */
#define FIND_REACHES_FIELDS(X) \
  X(READS, orr_domain_frame, domain_frame) X(READS, orr_site, position) X(SHARES, int32_t, mesh_reaches)
ORR_ITEM_OP(find_reaches, FIND_REACHES_FIELDS) {
  orr_widen_reaches(args->mesh_reaches, args->domain_frame, args->position, item);
}

/* By axis. It clears the reaches for the next step. */
#define OFFER_PART_FIELDS(X)               \
  MESH_SIZE_FIELDS(X)                      \
  X(CONSTANT, int32_t, mesh_support)       \
  X(READS, orr_domain_frame, domain_frame) \
  X(WRITES, int32_t, mesh_reaches)         \
  X(WRITES, mesh_part, part_message)
ORR_ITEM_OP(offer_part, OFFER_PART_FIELDS) {
  const int size = item == 0 ? args->mesh_x : item == 1 ? args->mesh_y : args->mesh_z;
  const orr_interval covered = orr_reached(args->mesh_reaches, args->domain_frame, item);
  const int first = (int)((int64_t)covered.low * size >> 32);
  const int last = (int)(((int64_t)covered.low + covered.extent + ORR_DOUBLE) * size >> 32);
  const int extent = covered.extent ? orr_min_int(size, last - first + args->mesh_support) : 0;
  args->part_message->low[item] = extent < size ? first : 0, args->part_message->extent[item] = extent;
  args->mesh_reaches[item] = args->mesh_reaches[3 + item] = 0;
}

/* By rank. */
#define ACCEPT_PARTS_FIELDS(X) X(READS, mesh_part, parts_message) X(WRITES, mesh_part, mesh_parts)
ORR_ITEM_OP(accept_parts, ACCEPT_PARTS_FIELDS) {
  args->mesh_parts[item] = args->parts_message[item];
}

/* A potential is moved as the integer of its width. */
typedef enum { TAKE_CHARGES, ADD_CHARGES, PACK_POTENTIAL, UNPACK_POTENTIAL } row_move;

/* A lane has the same points of the mesh whatever the part, so it may add up several. */
ORR_FUNCTION void move_row(row_move move, const mesh_part *part, int size_z, int lane, orr_fixed *__restrict__ row,
                           orr_fixed *__restrict__ packed) {
  const int low = part->low[2], wrapped = mesh_wrapped_extent(part, 2, size_z), high = low + part->extent[2] - wrapped;
  ORR_UNROLLED (int wraps = 0; wraps < 2; wraps++) {
    const int begin = wraps ? 0 : low, end = wraps ? wrapped : high, shift = wraps ? size_z - low : -low;
    for (int z = begin + ((lane - begin) & (ROW_LANES - 1)); z < end; z += ROW_LANES) {
      if (move == TAKE_CHARGES) packed[z + shift] = row[z], row[z] = 0;
      if (move == ADD_CHARGES) row[z] = (orr_fixed)((orr_unsigned)row[z] + (orr_unsigned)packed[z + shift]);
      if (move == PACK_POTENTIAL) packed[z + shift] = row[z];
      if (move == UNPACK_POTENTIAL) row[z] = packed[z + shift];
    }
  }
}

#define RANK_FIELDS(X) MESH_SIZE_FIELDS(X) X(VALUE, int32_t, rank) X(VALUE, int32_t, ranks)
#define POINTS_FIELDS(X) \
  RANK_FIELDS(X) X(READS, mesh_part, mesh_parts) X(WRITES, orr_fixed, points) X(WRITES, orr_fixed, message)
ORR_ARGUMENTS(points, POINTS_FIELDS)

/* `points` is the whole mesh, and the items are the lanes of the own part's rows. */
ORR_FUNCTION void move_own_row(const points_args *args, int item, row_move move) {
  const mesh_part part = args->mesh_parts[args->rank];
  const int row = item / ROW_LANES, plane = row / part.extent[1], wrapped = mesh_wrapped_extent(&part, 0, args->mesh_x);
  const int x = plane < wrapped ? plane : part.low[0] + plane - wrapped;
  const int y = mesh_wrap(part.low[1] + row % part.extent[1], args->mesh_y);
  move_row(move, &part, args->mesh_z, item % ROW_LANES, args->points + (int64_t)(x * args->mesh_y + y) * args->mesh_z,
           args->message + (int64_t)row * part.extent[2]);
}

/* `points` is the slab, and the items are the lanes of its rows. */
ORR_FUNCTION void move_slab_row(const points_args *args, int item, row_move move) {
  const int row = item / ROW_LANES, first_x = mesh_first_of_rank(args->mesh_x, args->rank, args->ranks);
  const int x = first_x + row / args->mesh_y, y = row % args->mesh_y;
  for (const mesh_part *part = args->mesh_parts; part < args->mesh_parts + args->ranks; part++) {
    const int along_y = mesh_wrap(y - part->low[1] + args->mesh_y, args->mesh_y);
    if (along_y >= part->extent[1] || mesh_wrap(x - part->low[0] + args->mesh_x, args->mesh_x) >= part->extent[0])
      continue;
    const int plane = mesh_planes_below(part, args->mesh_x, x) - mesh_planes_below(part, args->mesh_x, first_x);
    move_row(move, part, args->mesh_z, item % ROW_LANES, args->points + (int64_t)row * args->mesh_z,
             args->message + part->first_in_slab + (int64_t)(plane * part->extent[1] + along_y) * part->extent[2]);
  }
}

ORR_ITEM_OP_ON(take_charges, points, POINTS_FIELDS) {
  move_own_row(args, item, TAKE_CHARGES);
}
ORR_ITEM_OP_ON(add_charges, points, POINTS_FIELDS) {
  move_slab_row(args, item, ADD_CHARGES);
}
ORR_ITEM_OP_ON(pack_potential, points, POINTS_FIELDS) {
  move_slab_row(args, item, PACK_POTENTIAL);
}
ORR_ITEM_OP_ON(unpack_potential, points, POINTS_FIELDS) {
  move_own_row(args, item, UNPACK_POTENTIAL);
}

/* The message holds each rank's values of y in turn, as [x][y][z]. The items are the lanes of the slab's rows. */
#define SORT_MODES_FIELDS(X)               \
  RANK_FIELDS(X)                           \
  X(CONSTANT, int32_t, packs)              \
  X(WRITES, mesh_amplitude, slab_spectrum) \
  X(WRITES, mesh_amplitude, message)
ORR_ITEM_OP(sort_modes, SORT_MODES_FIELDS) {
  const int row = item / ROW_LANES, planes = args->launch.count / ROW_LANES / args->mesh_y;
  const int y = row % args->mesh_y, owner = y * args->ranks / args->mesh_y, length = args->mesh_z / 2 + 1;
  const int first_y = mesh_first_of_rank(args->mesh_y, owner, args->ranks);
  const int count_y = mesh_first_of_rank(args->mesh_y, owner + 1, args->ranks) - first_y;
  mesh_amplitude *modes = args->slab_spectrum + (int64_t)row * length;
  mesh_amplitude *packed =
      args->message + (int64_t)(planes * first_y + row / args->mesh_y * count_y + y - first_y) * length;
  mesh_amplitude *__restrict__ to = args->packs ? packed : modes;
  const mesh_amplitude *__restrict__ from = args->packs ? modes : packed;
  for (int z = item % ROW_LANES; z < length; z += ROW_LANES) to[z] = from[z];
}
