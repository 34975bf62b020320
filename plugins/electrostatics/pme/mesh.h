/* mesh.h: how a charge meets the mesh; shared by the kernels of every device and by the host's error estimate.
 *
 * Meshes are [x][y][z], z fastest. On each axis a charge covers the `support` points from its first, which lies in
 * [0, size); the others wrap. Sizes are even and at least twice the support. The mesh's origin is arbitrary, and is
 * put where the first point is the cell that the coordinate lies in. */
#ifndef PME_MESH_H
#define PME_MESH_H

#include <orrery/kernel/force.h>

enum { MESH_MAX_SUPPORT = 8, MESH_MAX_DEGREE = 9, MESH_PIECE_TERMS = MESH_MAX_DEGREE + 1 };

enum { MESH_THREADS = 128, MESH_LINES_PER_BLOCK = 16 }; /* in a block of mesh_gpu.h, and of convolve_gpu.h */

/* Point j has the weight w_j(t), the sum of coefficient[j * MESH_PIECE_TERMS + k] t^k. Only the first half of the
 * pieces is kept, as w_(support - 1 - j)(t) = w_j(-t). Weights add up to 1. */
typedef struct {
  orr_real coefficient[MESH_MAX_SUPPORT / 2 * MESH_PIECE_TERMS];
} mesh_window;

/* No one addition to "charge_mesh" reaches this size, so adding 1.5 * 2^23 (double: 2^52) rounds it to an integer. */
#define MESH_ADDITION_LIMIT(is_double) ((is_double) ? 281474976710656.0 : 4194304.0)

#define MESH_SIZE_FIELDS(X)    \
  X(CONSTANT, int32_t, mesh_x) \
  X(CONSTANT, int32_t, mesh_y) \
  X(CONSTANT, int32_t, mesh_z)

#define MESH_WINDOW_FIELDS(X)        \
  MESH_SIZE_FIELDS(X)                \
  X(CONSTANT, int32_t, mesh_support) \
  X(CONSTANT, int32_t, mesh_degree)  \
  X(CONSTANT, int32_t, mesh_lanes)   \
  X(CONSTANT, mesh_window, mesh_pieces)

/* `spread` adds charge * mesh_charge_scale * w_x * w_y * w_z, rounded to the nearest integer. Its units are slots. */
#define MESH_SPREAD_FIELDS(X)     \
  MESH_WINDOW_FIELDS(X)           \
  X(READS, orr_site, sites)       \
  X(ADDS, orr_fixed, charge_mesh) \
  X(CONSTANT, orr_real, mesh_charge_scale)

/* `gather` adds mesh_weight times mesh_force to each slot. Its units are slots, and "potential_mesh" is in kJ/mol/e. */
#define MESH_GATHER_FIELDS(X)     \
  MESH_WINDOW_FIELDS(X)           \
  ORR_FORCE_FIELDS(X)             \
  X(READS, orr_box, box)          \
  X(READS, orr_site, sites)       \
  X(VALUE, orr_real, mesh_weight) \
  X(READS, orr_real, potential_mesh)

/* The first point that a coordinate covers. */
ORR_FUNCTION int mesh_first(orr_unsigned ticks, int size) {
  const uint64_t carry = ORR_DOUBLE ? ((uint64_t)(uint32_t)ticks * (uint32_t)size) >> 32 : 0;
  return (int)(((uint64_t)orr_coarse(ticks) * (uint32_t)size + carry) >> 32);
}

/* The window's argument t, which falls from 1 to -1 as the coordinate crosses a cell. */
ORR_FUNCTION orr_real mesh_phase(orr_unsigned ticks, int size) {
  const orr_unsigned half_cell = (orr_unsigned)1 << (ORR_FIXED_BITS - 1);
  return (orr_real)(orr_fixed)(ticks * (orr_unsigned)size - half_cell) * ORR_R(-2 / ORR_TICKS);
}

/* Brings a point from [0, 2 size) into [0, size). */
ORR_FUNCTION int mesh_wrap(int point, int size) {
  return point < size ? point : point - size;
}

/* Every other term of a piece, or of its derivative along the mesh (-2 d/dt), from the power `lowest` up, divided by
 * the first one's power of t. */
ORR_FUNCTION orr_real mesh_alternate_terms(const mesh_window *window, int piece, int degree, int lowest, bool derived,
                                           orr_real t_squared) {
  orr_real sum = 0;
  ORR_UNROLLED (int k = MESH_MAX_DEGREE; k >= 0; k--) {
    if (k > degree || k < lowest || (k - lowest) % 2) continue;
    const orr_real coefficient = window->coefficient[piece * MESH_PIECE_TERMS + k] * (orr_real)(derived ? -2 * k : 1);
    sum = k + 2 > degree ? coefficient : sum * t_squared + coefficient;
  }
  return sum;
}

/* Fills weight[0] up to weight[support - 1]. Speed needs `support` and `degree` to be compile-time constants. */
ORR_FUNCTION void mesh_weights(const mesh_window *window, int support, int degree, orr_real t, orr_real *weight) {
  ORR_UNROLLED (int j = 0; j < MESH_MAX_SUPPORT / 2; j++) {
    if (2 * j >= support) continue;
    const orr_real even = mesh_alternate_terms(window, j, degree, 0, false, t * t);
    const orr_real odd = mesh_alternate_terms(window, j, degree, 1, false, t * t);
    weight[support - 1 - j] = even - t * odd;
    weight[j] = 2 * j + 1 == support ? even : even + t * odd;
  }
}

/* Likewise, the weights' derivatives with respect to the charge's position in cells. */
ORR_FUNCTION void mesh_slopes(const mesh_window *window, int support, int degree, orr_real t, orr_real *slope) {
  ORR_UNROLLED (int j = 0; j < MESH_MAX_SUPPORT / 2; j++) {
    if (2 * j >= support) continue;
    const orr_real even = mesh_alternate_terms(window, j, degree, 1, true, t * t);
    const orr_real odd = mesh_alternate_terms(window, j, degree, 2, true, t * t);
    slope[support - 1 - j] = t * odd - even;
    slope[j] = 2 * j + 1 == support ? t * odd : t * odd + even;
  }
}

/* The force on a charge. `gradient` is the potential's, per cell: the sum over its points, with slopes in place of
 * one axis's weights. `inverse` is the box's. */
ORR_FUNCTION orr_vec mesh_force(orr_triangle inverse, int size_x, int size_y, int size_z, orr_real charge,
                                orr_vec gradient) {
  const orr_vec per_tick = orr_vector(gradient.x * ((orr_real)size_x * ORR_R(1 / ORR_TICKS)),
                                      gradient.y * ((orr_real)size_y * ORR_R(1 / ORR_TICKS)),
                                      gradient.z * ((orr_real)size_z * ORR_R(1 / ORR_TICKS)));
  return orr_times(-charge, orr_transform_gradient(inverse, per_tick));
}

#endif
