/* mesh_cpu.h: spreading and gathering on a CPU. Weights are computed for a batch of slots at a time, a slot to a
 * vector lane; then each charge visits its rows along z, a row to a vector. Tasks begin and end at whole batches. */
#ifndef PME_MESH_CPU_H
#define PME_MESH_CPU_H

#include "mesh.h"

#include <orrery/kernel/batch_cpu.h>
#include <string.h>

#if defined(__AVX512F__)
#define MESH_REGISTER_BYTES 64
#elif defined(__AVX__)
#define MESH_REGISTER_BYTES 32
#else
#define MESH_REGISTER_BYTES 16
#endif

/* Rows are padded to 4 or 8 points, and taken in parts if a register holds fewer: GCC splits a wider vector badly. */
#define MESH_LANES(width) \
  ((width) * sizeof(orr_real) < MESH_REGISTER_BYTES ? (width) : MESH_REGISTER_BYTES / (int)sizeof(orr_real))

enum { MESH_BATCH = ORR_BATCH };

/* The run-time and compile-time shape of a mesh operation. */
typedef struct {
  int size_x, size_y, size_z;
  const mesh_window *window;
  int support, width; /* constants; `width` is that of a padded row */
} mesh_shape;

/* Weights or slopes. Those along z lie in rows of the shape's width, padded with zeros. */
typedef struct ORR_ALIGNED(64) {
  orr_real x[MESH_MAX_SUPPORT][MESH_BATCH], y[MESH_MAX_SUPPORT][MESH_BATCH], z[MESH_BATCH * MESH_MAX_SUPPORT];
} mesh_factors;

typedef struct ORR_ALIGNED(64) {
  uint32_t x[MESH_MAX_SUPPORT][MESH_BATCH], y[MESH_MAX_SUPPORT][MESH_BATCH]; /* bytes to planes, and to rows in them */
  int32_t first_z[MESH_BATCH];
  orr_real phase_x[MESH_BATCH], phase_y[MESH_BATCH], phase_z[MESH_BATCH];
  orr_real charge[MESH_BATCH];
  mesh_factors weight, slope;
} mesh_batch;

ORR_FUNCTION void mesh_locate(mesh_shape shape, const orr_site *given, mesh_batch *restrict batch) {
  /* Full alignment and one type of word spare the loop a scalar tail. */
  ORR_ALIGNED(64) orr_unsigned sites[MESH_BATCH][4], charge_bits[MESH_BATCH];
  memcpy(sites, given, sizeof sites);
  const uint32_t row_bytes = (uint32_t)shape.size_z * (uint32_t)sizeof(orr_real);
  for (int k = 0; k < MESH_BATCH; k++) {
    const int first_x = mesh_first(sites[k][0], shape.size_x), first_y = mesh_first(sites[k][1], shape.size_y);
    ORR_UNROLLED (int j = 0; j < shape.support; j++) {
      batch->x[j][k] = (uint32_t)mesh_wrap(first_x + j, shape.size_x) * ((uint32_t)shape.size_y * row_bytes);
      batch->y[j][k] = (uint32_t)mesh_wrap(first_y + j, shape.size_y) * row_bytes;
    }
    charge_bits[k] = sites[k][3];
    batch->first_z[k] = mesh_first(sites[k][2], shape.size_z);
    batch->phase_x[k] = mesh_phase(sites[k][0], shape.size_x);
    batch->phase_y[k] = mesh_phase(sites[k][1], shape.size_y);
    batch->phase_z[k] = mesh_phase(sites[k][2], shape.size_z);
  }
  memcpy(batch->charge, charge_bits, sizeof charge_bits);
}

ORR_FUNCTION void mesh_evaluate(mesh_shape shape, bool slopes, orr_real phase, orr_real *values) {
  if (slopes)
    mesh_slopes(shape.window, shape.support, shape.support, phase, values);
  else
    mesh_weights(shape.window, shape.support, shape.support, phase, values);
}

ORR_FUNCTION void mesh_fill_factors(mesh_shape shape, bool slopes, mesh_batch *restrict batch) {
  mesh_factors *factors = slopes ? &batch->slope : &batch->weight;
  ORR_ALIGNED(64) orr_real along_z[MESH_MAX_SUPPORT][MESH_BATCH];
  for (int k = 0; k < MESH_BATCH; k++) {
    orr_real x[MESH_MAX_SUPPORT], y[MESH_MAX_SUPPORT], z[MESH_MAX_SUPPORT];
    mesh_evaluate(shape, slopes, batch->phase_x[k], x);
    mesh_evaluate(shape, slopes, batch->phase_y[k], y);
    mesh_evaluate(shape, slopes, batch->phase_z[k], z);
    ORR_UNROLLED (int j = 0; j < shape.support; j++)
      factors->x[j][k] = x[j], factors->y[j][k] = y[j], along_z[j][k] = z[j];
  }
  orr_real *rows = factors->z;
  for (ptrdiff_t k = 0; k < MESH_BATCH; k++)
    ORR_UNROLLED (int j = 0; j < shape.width; j++) rows[k * shape.width + j] = j < shape.support ? along_z[j][k] : 0;
}

/* The compiler is kept from regrouping the sum, so that a row's address costs no instruction. */
ORR_FUNCTION char *mesh_plane(const void *mesh, uint32_t bytes) {
  char *plane = (char *)mesh + bytes;
  __asm__("" : "+r"(plane));
  return plane;
}

/* Defines the two visits to the rows of slot `k` that begin at `mesh`, for one register's worth of a row of `width`. */
#define MESH_ROW_FUNCTIONS(width)                                                                                  \
  typedef orr_real mesh_reals_##width                                                                              \
      __attribute__((vector_size(MESH_LANES(width) * sizeof(orr_real)), aligned(4), may_alias));                   \
  typedef orr_unsigned mesh_words_##width                                                                          \
      __attribute__((vector_size(MESH_LANES(width) * sizeof(orr_real)), aligned(4)));                              \
                                                                                                                   \
  ORR_FUNCTION void mesh_add_rows_##width(int support, const mesh_batch *restrict batch, int k, orr_real charge,   \
                                          const orr_real *weight_z, orr_fixed *mesh) {                             \
    const mesh_reals_##width rounder = (mesh_reals_##width){0} + ORR_R(1.5) / ORR_EPSILON;                         \
    const mesh_reals_##width line = charge * *(const mesh_reals_##width *)weight_z;                                \
    mesh_reals_##width sheet[MESH_MAX_SUPPORT];                                                                    \
    size_t rows[MESH_MAX_SUPPORT];                                                                                 \
    ORR_UNROLLED (int j = 0; j < support; j++) sheet[j] = batch->weight.y[j][k] * line, rows[j] = batch->y[j][k];  \
    ORR_UNROLLED (int i = 0; i < support; i++) {                                                                   \
      char *plane = mesh_plane(mesh, batch->x[i][k]);                                                              \
      const orr_real weight_x = batch->weight.x[i][k];                                                             \
      ORR_UNROLLED (int j = 0; j < support; j++)                                                                   \
        *(mesh_words_##width *)(plane + rows[j]) +=                                                                \
            (mesh_words_##width)(weight_x * sheet[j] + rounder) - (mesh_words_##width)rounder;                     \
    }                                                                                                              \
  }                                                                                                                \
                                                                                                                   \
  /* Leaves the sums over z to the caller: `terms` holds a vector for each axis and slot. */                       \
  ORR_FUNCTION void mesh_sum_rows_##width(int support, const mesh_batch *restrict batch, int k,                    \
                                          const orr_real *weight_z, const orr_real *slope_z, const orr_real *mesh, \
                                          orr_real *terms) {                                                       \
    mesh_reals_##width along_x = {0}, along_y = {0}, plain = {0};                                                  \
    ORR_UNROLLED (int i = 0; i < support; i++) {                                                                   \
      const char *plane = mesh_plane(mesh, batch->x[i][k]);                                                        \
      mesh_reals_##width weighted = {0}, sloped = {0};                                                             \
      ORR_UNROLLED (int j = 0; j < support; j++) {                                                                 \
        const mesh_reals_##width row = *(const mesh_reals_##width *)(plane + batch->y[j][k]);                      \
        weighted += batch->weight.y[j][k] * row;                                                                   \
        sloped += batch->slope.y[j][k] * row;                                                                      \
      }                                                                                                            \
      along_x += batch->slope.x[i][k] * weighted;                                                                  \
      along_y += batch->weight.x[i][k] * sloped;                                                                   \
      plain += batch->weight.x[i][k] * weighted;                                                                   \
    }                                                                                                              \
    mesh_reals_##width *sums = (mesh_reals_##width *)terms + k;                                                    \
    sums[0] += along_x * *(const mesh_reals_##width *)weight_z;                                                    \
    sums[MESH_BATCH] += along_y * *(const mesh_reals_##width *)weight_z;                                           \
    sums[(ptrdiff_t)2 * MESH_BATCH] += plain * *(const mesh_reals_##width *)slope_z;                               \
  }

MESH_ROW_FUNCTIONS(4)
MESH_ROW_FUNCTIONS(8)

/* A row that would run off the mesh is visited in two parts: the mesh's last `width` points, and its first. The
 * factors of a part are read from a copy that has zeros on both sides. */
typedef struct {
  orr_real padded[3 * MESH_MAX_SUPPORT];
} mesh_split_row;

ORR_FUNCTION void mesh_pad_row(mesh_shape shape, const orr_real *row, mesh_split_row *split) {
  memcpy(split->padded + MESH_MAX_SUPPORT, row, (size_t)shape.width * sizeof *row);
}

/* The factors for the points from `start`, which may be size_z, if the row begins at `first`. */
ORR_FUNCTION const orr_real *mesh_row_part(const mesh_split_row *split, int first, int start) {
  return split->padded + MESH_MAX_SUPPORT + (start - first);
}

ORR_FUNCTION void mesh_add_rows(mesh_shape shape, const mesh_batch *batch, int k, orr_real charge,
                                const orr_real *weight_z, orr_fixed *mesh) {
  for (int z = 0; z < shape.width; z += MESH_LANES(shape.width))
    if (shape.width == 4)
      mesh_add_rows_4(shape.support, batch, k, charge, weight_z + z, mesh + z);
    else
      mesh_add_rows_8(shape.support, batch, k, charge, weight_z + z, mesh + z);
}

ORR_FUNCTION void mesh_sum_rows(mesh_shape shape, const mesh_batch *batch, int k, const orr_real *weight_z,
                                const orr_real *slope_z, const orr_real *mesh, orr_real *terms) {
  for (int z = 0; z < shape.width; z += MESH_LANES(shape.width))
    if (shape.width == 4)
      mesh_sum_rows_4(shape.support, batch, k, weight_z + z, slope_z + z, mesh + z, terms);
    else
      mesh_sum_rows_8(shape.support, batch, k, weight_z + z, slope_z + z, mesh + z, terms);
}

ORR_ARGUMENTS(spread, MESH_SPREAD_FIELDS)
ORR_ARGUMENTS(gather, MESH_GATHER_FIELDS)

ORR_FUNCTION void mesh_spread_batch(const spread_args *args, mesh_shape shape, int first_slot) {
  mesh_batch batch;
  mesh_split_row split = {{0}};
  mesh_locate(shape, args->sites + first_slot, &batch);
  mesh_fill_factors(shape, false, &batch);
  for (int k = 0; k < MESH_BATCH; k++) {
    if (batch.charge[k] == 0) continue;
    const orr_real charge = batch.charge[k] * args->mesh_charge_scale;
    const orr_real *weight_z = batch.weight.z + (ptrdiff_t)k * shape.width;
    const int first = batch.first_z[k];
    if (__builtin_expect(first + shape.width <= shape.size_z, 1)) {
      mesh_add_rows(shape, &batch, k, charge, weight_z, args->charge_mesh + first);
      continue;
    }
    mesh_pad_row(shape, weight_z, &split);
    for (int start = shape.size_z - shape.width; start < first + shape.support; start += shape.width)
      mesh_add_rows(shape, &batch, k, charge, mesh_row_part(&split, first, start),
                    args->charge_mesh + mesh_wrap(start, shape.size_z));
  }
}

ORR_FUNCTION void mesh_gather_terms(const gather_args *args, mesh_shape shape, const mesh_batch *batch,
                                    orr_real *terms) {
  mesh_split_row weights = {{0}}, slopes = {{0}};
  for (int k = 0; k < MESH_BATCH; k++) {
    if (batch->charge[k] == 0) continue;
    const orr_real *weight_z = batch->weight.z + (ptrdiff_t)k * shape.width;
    const orr_real *slope_z = batch->slope.z + (ptrdiff_t)k * shape.width;
    const int first = batch->first_z[k];
    if (__builtin_expect(first + shape.width <= shape.size_z, 1)) {
      mesh_sum_rows(shape, batch, k, weight_z, slope_z, args->potential_mesh + first, terms);
      continue;
    }
    mesh_pad_row(shape, weight_z, &weights);
    mesh_pad_row(shape, slope_z, &slopes);
    for (int start = shape.size_z - shape.width; start < first + shape.support; start += shape.width)
      mesh_sum_rows(shape, batch, k, mesh_row_part(&weights, first, start), mesh_row_part(&slopes, first, start),
                    args->potential_mesh + mesh_wrap(start, shape.size_z), terms);
  }
}

ORR_FUNCTION void mesh_gather_batch(const gather_args *args, mesh_shape shape, int first_slot) {
  mesh_batch batch;
  mesh_locate(shape, args->sites + first_slot, &batch);
  mesh_fill_factors(shape, false, &batch);
  mesh_fill_factors(shape, true, &batch);
  ORR_ALIGNED(64) orr_real terms[3 * MESH_BATCH * MESH_MAX_SUPPORT];
  const int lanes = MESH_LANES(shape.width);
  memset(terms, 0, sizeof *terms * 3 * MESH_BATCH * (size_t)lanes);
  mesh_gather_terms(args, shape, &batch, terms);

  orr_real gradient[3 * MESH_BATCH];
  for (int k = 0; k < 3 * MESH_BATCH; k++) {
    gradient[k] = 0;
    ORR_UNROLLED (int j = 0; j < lanes; j++) gradient[k] += terms[k * lanes + j];
  }
  const orr_triangle inverse = args->box->inverse;
  orr_batch force;
  int32_t slots[MESH_BATCH];
  for (int k = 0; k < MESH_BATCH; k++) {
    const orr_vec f = mesh_force(inverse, shape.size_x, shape.size_y, shape.size_z, args->mesh_weight * batch.charge[k],
                                 orr_vector(gradient[k], gradient[MESH_BATCH + k], gradient[2 * MESH_BATCH + k]));
    orr_batch_set(&force, k, f);
    slots[k] = first_slot + k;
  }
  orr_add_batches(ORR_FORCES_OF(args), 1, &slots, &force, MESH_BATCH);
}

/* No window's degree passes its support, and coefficients past the degree are zero. */
#define MESH_BATCHES(function, support)                  \
  for (int slot = begin; slot < end; slot += MESH_BATCH) \
  function(args, (mesh_shape){args->mesh_x, args->mesh_y, args->mesh_z, &window, support, (support) <= 4 ? 4 : 8}, slot)

/* Runs `function` on each batch, compiled for the window at hand. */
#define MESH_FOR_ITS_WINDOW(function)                \
  const mesh_window window = args->mesh_pieces;      \
  switch (args->mesh_support) {                      \
  case 4: MESH_BATCHES(function, 4); break;          \
  case 5: MESH_BATCHES(function, 5); break;          \
  case 6: MESH_BATCHES(function, 6); break;          \
  case 7: MESH_BATCHES(function, 7); break;          \
  default: MESH_BATCHES(function, MESH_MAX_SUPPORT); \
  }

ORR_KERNEL_OP_ON(spread, spread, MESH_SPREAD_FIELDS) {
  MESH_FOR_ITS_WINDOW(mesh_spread_batch);
}

ORR_KERNEL_OP_ON(gather, gather, MESH_GATHER_FIELDS) {
  MESH_FOR_ITS_WINDOW(mesh_gather_batch);
}

#endif
