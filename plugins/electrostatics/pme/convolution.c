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

static int own_mode_count(const pme_convolution *self) {
  return mesh_mode_count(self->size[0], self->modes.count_y, self->size[2]);
}

static void create_whole_spectra(orr_context *context, const int size[3]) {
  const size_t modes = (size_t)mode_count(size);
  orr->array(context, "spectrum", ORR_REAL, 2 * modes);
  orr->array(context, "charge_spectrum", ORR_REAL, fits_own_kernels(context, size) ? 2 * modes : 0);
}

void pme_create_convolution(orr_context *context, const int size[3], bool is_distributed, pme_convolution *made) {
  pme_destroy_slabs(made->slabs);
  *made = (pme_convolution){{size[0], size[1], size[2]}, {0, size[1]}, NULL};
  orr->array(context, "charge_mesh", ORR_FIXED, pme_point_count(size));
  orr->array(context, "potential_mesh", ORR_REAL, pme_point_count(size));
  if (is_distributed)
    made->slabs = pme_create_slabs(context, size, &made->modes);
  else
    create_whole_spectra(context, size);
  orr->array(context, "influence", ORR_REAL, (size_t)own_mode_count(made));
  orr_publish(context, "mesh_first_y", made->modes.first_y);
  orr_publish(context, "mesh_count_y", made->modes.count_y);
}

void pme_emit_influence(orr_context *context, const pme_convolution *self) {
  pme_emit_items(context, "make_influence", own_mode_count(self), NULL);
}

static void emit_solve_and_sum(orr_context *context, const pme_convolution *self, const char *spectrum) {
  const orr_binding *with = ORR_WITH({"spectrum", .array = orr->find_array(context, spectrum)},
                                     {"coulomb_index", .number = orr->energy_index(context, "coulomb")});
  orr->emit(context, &(orr_call){"solve_and_sum", with, own_mode_count(self) / MODES_PER_SUM, .harmless = true,
                                 .urgent = true, .is_replicated = !self->slabs});
}

/* Enough for about four values each. */
static int threads_for(int values) {
  return orr_min_int(512, (values / 4 + 31) / 32 * 32);
}

static void emit_own_kernels(orr_context *context, const pme_convolution *self, bool sums) {
  const int *size = self->size;
  orr_call planes = {"transform_planes", .count = size[0], .harmless = true, .urgent = true,
                     .gpu = {threads_for((size[2] / 2 + 1) * size[1]), 1, .shared_bytes = plane_bytes(context, size)}};
  orr->emit(context, &planes);
  orr->emit(context, &(orr_call){"convolve_lines", ORR_WITH({"keeps_charges", .number = sums}),
                                 mode_count(size) / size[0], .harmless = true, .urgent = true,
                                 .gpu = {threads_for(MESH_LINES_PER_BLOCK * size[0]), MESH_LINES_PER_BLOCK,
                                         .shared_bytes = line_bytes(context, size)}});
  planes.op = "restore_planes";
  orr->emit(context, &planes);
  if (sums) emit_solve_and_sum(context, self, "charge_spectrum");
}

static void emit_transform(orr_context *context, const pme_convolution *self, bool forward) {
  if (self->slabs) {
    (forward ? pme_emit_slabs_forward : pme_emit_slabs_back)(context, self->slabs);
    return;
  }
  if (forward) pme_emit_items(context, "convert", (int)pme_point_count(self->size), NULL);
  orr->emit_fft(context, &(orr_fft){{self->size[0], self->size[1], self->size[2]},
                                    forward,
                                    orr->find_array(context, "potential_mesh"),
                                    orr->find_array(context, "spectrum"),
                                    ORR_FFT_WHOLE});
}

void pme_emit_convolution(orr_context *context, const pme_convolution *self, bool sums) {
  if (!self->slabs) orr->emit_total(context, orr->find_array(context, "charge_mesh"));
  if (!self->slabs && fits_own_kernels(context, self->size)) {
    emit_own_kernels(context, self, sums);
    return;
  }
  emit_transform(context, self, true);
  if (sums)
    emit_solve_and_sum(context, self, "spectrum");
  else
    pme_emit_items(context, "solve", own_mode_count(self), NULL);
  emit_transform(context, self, false);
}
