/* convolution.c: plans the way from "charge_mesh", which it clears, to "potential_mesh". */
#include "pme.h"

enum { MODES_PER_SUM = 4, LARGEST_FACTOR = 16 };

static int mode_count(const int size[3]) {
  return mesh_mode_count(size[0], size[1], size[2]);
}

static int complex_bytes(orr_context *context) {
  return orr->target(context)->is_double ? 16 : 8;
}

/* As convolve_gpu.h lays them out. */
static int plane_bytes(orr_context *context, const int size[3]) {
  return (2 * (size[2] + 2) * (size[1] / 2 | 1) + size[1] + size[2]) * complex_bytes(context);
}

static int line_bytes(orr_context *context, const int size[3]) {
  return size[0] * (5 * MESH_LINES_PER_BLOCK / 2 + 1) * complex_bytes(context);
}

static bool has_two_small_factors(int n) {
  for (int factor = 2; factor <= LARGEST_FACTOR; factor++)
    if (n % factor == 0 && n / factor <= LARGEST_FACTOR) return true;
  return false;
}

static bool fits_own_kernels(orr_context *context, const int size[3]) {
  const orr_target *target = orr->target(context);
  return target->is_gpu && has_two_small_factors(size[0]) && has_two_small_factors(size[1]) &&
         has_two_small_factors(size[2]) && plane_bytes(context, size) <= target->max_shared_bytes &&
         line_bytes(context, size) <= target->max_shared_bytes;
}

void pme_create_meshes(orr_context *context, const int size[3]) {
  const size_t modes = (size_t)mode_count(size);
  orr->array(context, "charge_mesh", ORR_FIXED, pme_point_count(size));
  orr->array(context, "potential_mesh", ORR_REAL, pme_point_count(size));
  orr->array(context, "spectrum", ORR_REAL, 2 * modes);
  orr->array(context, "charge_spectrum", ORR_REAL, fits_own_kernels(context, size) ? 2 * modes : 0);
  orr->array(context, "influence", ORR_REAL, modes);
}

void pme_emit_items(orr_context *context, const char *op, int count) {
  const orr_binding *with = ORR_WITH({"coulomb_index", .number = orr->energy_index(context, "coulomb")});
  orr->emit(context, &(orr_call){op, with, count, .harmless = true, .urgent = true});
}

/* Enough for about four values each. */
static int threads_for(int values) {
  return orr_min_int(512, (values / 4 + 31) / 32 * 32);
}

static void emit_own_kernels(orr_context *context, const int size[3], bool sums) {
  orr_call planes = {"transform_planes", .count = size[0], .harmless = true, .urgent = true,
                     .gpu = {threads_for((size[2] / 2 + 1) * size[1]), 1, .shared_bytes = plane_bytes(context, size)}};
  orr->emit(context, &planes);
  orr->emit(context, &(orr_call){"convolve_lines", ORR_WITH({"keeps_charges", .number = sums}),
                                 mode_count(size) / size[0], .harmless = true, .urgent = true,
                                 .gpu = {threads_for(MESH_LINES_PER_BLOCK * size[0]), MESH_LINES_PER_BLOCK,
                                         .shared_bytes = line_bytes(context, size)}});
  planes.op = "restore_planes";
  orr->emit(context, &planes);
  if (sums)
    orr->emit(context, &(orr_call){"solve_and_sum",
                                   ORR_WITH({"spectrum", .array = orr->find_array(context, "charge_spectrum")},
                                            {"coulomb_index", .number = orr->energy_index(context, "coulomb")}),
                                   mode_count(size) / MODES_PER_SUM, .harmless = true, .urgent = true});
}

static void emit_library_calls(orr_context *context, const int size[3], bool sums) {
  orr_fft fft = {{size[0], size[1], size[2]},
                 true,
                 orr->find_array(context, "potential_mesh"),
                 orr->find_array(context, "spectrum")};
  pme_emit_items(context, "convert", (int)pme_point_count(size));
  orr->emit_fft(context, &fft);
  pme_emit_items(context, sums ? "solve_and_sum" : "solve", mode_count(size) / (sums ? MODES_PER_SUM : 1));
  fft.forward = false;
  orr->emit_fft(context, &fft);
}

void pme_emit_convolution(orr_context *context, const int size[3], bool sums) {
  if (fits_own_kernels(context, size))
    emit_own_kernels(context, size, sums);
  else
    emit_library_calls(context, size, sums);
}
