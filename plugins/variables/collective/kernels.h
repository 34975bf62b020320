/* kernels.h: what all variables share: centres, the chain rule, and the forces of functions of points. */
#include <orrery/kernel/variable.h>

#include "layout.h"

/* In 2^-64 of the box vector. The last bit goes, so that half a box cannot overflow. */
ORR_FUNCTION uint64_t weighted(double weight, orr_unsigned to, orr_unsigned from) {
  return 2 * (uint64_t)llrint(weight * (double)(orr_fixed)(to - from) * (ORR_DOUBLE ? 0.5 : 2147483648.0));
}

#define CENTRE_FIELDS(X) X(READS, orr_site, position) X(READS, edge_row, edges) X(ADDS, orr_centre_sum, centres)
ORR_ITEM_OP(sum_centres, CENTRE_FIELDS) {
  const edge_row row = args->edges[item];
  uint64_t x = 0, y = 0, z = 0;
  ORR_UNROLLED (int k = 0; k < EDGES_IN_ROW; k++) {
    const orr_site from = args->position[row.from[k]], to = args->position[row.to[k]];
    x += weighted(row.weight[k], to.x, from.x);
    y += weighted(row.weight[k], to.y, from.y);
    z += weighted(row.weight[k], to.z, from.z);
  }
  orr_centre_sum *sum = args->centres + row.centre;
  orr_add_64(&sum->x, (int64_t)x), orr_add_64(&sum->y, (int64_t)y), orr_add_64(&sum->z, (int64_t)z);
}

/* Only in a divided system, where all ranks need each point and one has its atom. */
#define ANCHOR_FIELDS(X) X(READS, orr_site, position) X(READS, anchor_row, anchors) X(ADDS, orr_centre_sum, centres)
ORR_ITEM_OP(add_anchors, ANCHOR_FIELDS) {
  const anchor_row row = args->anchors[item];
  const orr_site site = args->position[row.atom];
  orr_centre_sum *sum = args->centres + row.centre;
  orr_add_64(&sum->x, (int64_t)((uint64_t)site.x << (64 - ORR_FIXED_BITS)));
  orr_add_64(&sum->y, (int64_t)((uint64_t)site.y << (64 - ORR_FIXED_BITS)));
  orr_add_64(&sum->z, (int64_t)((uint64_t)site.z << (64 - ORR_FIXED_BITS)));
}

/* Centres are cleared here, once they have been used, which spares the next step a launch. */
#define CLEAR_FIELDS(X)              \
  X(WRITES, orr_centre_sum, centres) \
  X(WRITES, orr_real, slopes)        \
  X(VALUE, int32_t, centre_count)    \
  X(VALUE, int32_t, variable_count)
ORR_SCALAR_OP(clear_centres_and_slopes, CLEAR_FIELDS) {
  const orr_centre_sum zero = {0, 0, 0};
  for (int k = 0; k < args->centre_count; k++) args->centres[k] = zero;
  for (int k = 0; k < args->variable_count; k++) args->slopes[k] = 0;
}

/* Hands the slope of a variable on to its inputs. */
#define CHAIN_FIELDS(X) \
  ORR_INPUT_FIELDS(X) X(WRITES, orr_real, slopes) X(READS, orr_real, notes) X(VALUE, int32_t, reading)
ORR_SCALAR_OP(pass_slope_on, CHAIN_FIELDS) {
  const orr_real slope = args->slopes[args->reading];
  for (int k = 0; slope != 0 && k < args->input_count; k++)
    args->slopes[args->inputs[args->first_input + k]] += slope * ORR_NOTES_OF(args)[k];
}

/* An atom's part in one point of a variable. */
typedef struct ORR_ALIGNED(16) {
  int32_t atom, reading, point;
  int32_t is_first; /* of its variable, so it adds the virial */
} member_row;

#define MEMBER_FIELDS(X) ORR_PUSH_FIELDS(X) X(READS, member_row, members) X(READS, orr_real, member_weights)
ORR_ITEM_OP(push_points, MEMBER_FIELDS) {
  const member_row member = args->members[item];
  const orr_chain_notes *notes = (const orr_chain_notes *)(args->notes + (int64_t)ORR_NOTE_WORDS * member.reading);
  const orr_real slope = args->slopes[member.reading];
  orr_vec downhill = orr_vector(0, 0, 0);
  if (member.point < ORR_MAX_POINTS - 1) downhill = notes->gradient.link[member.point];
  if (member.point > 0) downhill = orr_minus(downhill, notes->gradient.link[member.point - 1]);
  orr_add_force(ORR_FORCES_OF(args), args->slot_of_atom[member.atom],
                orr_times(slope * args->member_weights[item], downhill));
  if (!args->wants_virial || !member.is_first) return;
  orr_tensor virial = orr_zero_tensor(); /* the symmetric part, since a force along one axis has a torque */
  ORR_UNROLLED (int k = 0; k < ORR_MAX_POINTS - 1; k++) {
    const orr_vec half = orr_times(-slope / 2, notes->gradient.link[k]);
    orr_add_outer(&virial, notes->chain.link[k], half);
    orr_add_outer(&virial, half, notes->chain.link[k]);
  }
  orr_add_tensor(args->virial, virial);
}
