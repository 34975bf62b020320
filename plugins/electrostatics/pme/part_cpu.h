/* part_cpu.h: finds the part of the mesh that a rank's own charges cover. It is measured at each step, and not taken
 * from the domain's bounds, so that no charge can lie outside it. */
#include "mesh_cpu.h"

#include <orrery/kernel/domains.h>

#define FIND_PART_FIELDS(X)                \
  MESH_SIZE_FIELDS(X)                      \
  X(CONSTANT, int32_t, mesh_support)       \
  X(READS, orr_domain_frame, domain_frame) \
  X(READS, orr_site, sites)                \
  X(SHARES, mesh_span, mesh_spans)

/* Its units are slots. Coordinates count from the point opposite the domain's middle, so they seldom wrap. */
ORR_KERNEL_OP(find_part, FIND_PART_FIELDS) {
  uint32_t origin[3], least[3] = {UINT32_MAX, UINT32_MAX, UINT32_MAX}, most[3] = {0, 0, 0};
  for (int axis = 0; axis < 3; axis++) origin[axis] = orr_far_side(args->domain_frame, axis);
  for (int slot = begin; slot < end; slot += MESH_BATCH) {
    ORR_ALIGNED(64) orr_unsigned sites[MESH_BATCH][4]; /* see mesh_locate */
    memcpy(sites, args->sites + slot, sizeof sites);
    for (int k = 0; k < MESH_BATCH; k++) {
      const uint32_t is_charged = sites[k][3] << 1 ? UINT32_MAX : 0;
      ORR_UNROLLED (int axis = 0; axis < 3; axis++) {
        const uint32_t offset = orr_coarse(sites[k][axis]) - origin[axis];
        const uint32_t low = offset | ~is_charged, high = offset & is_charged;
        least[axis] = low < least[axis] ? low : least[axis];
        most[axis] = high > most[axis] ? high : most[axis];
      }
    }
  }
  const int size[3] = {args->mesh_x, args->mesh_y, args->mesh_z};
  for (int axis = 0; axis < 3 && least[axis] <= most[axis]; axis++) {
    const int first = (int)(((int64_t)origin[axis] + least[axis]) * size[axis] >> 32);
    const int last = (int)(((int64_t)origin[axis] + most[axis] + ORR_DOUBLE) * size[axis] >> 32);
    orr_atomic_max(&args->mesh_spans[axis].lead, 2 * size[axis] - first);
    orr_atomic_max(&args->mesh_spans[axis].end, last + args->mesh_support);
  }
}
