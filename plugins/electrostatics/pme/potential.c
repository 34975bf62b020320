/* potential.c: mesh Ewald on the host, for measuring errors. */
#include "pme.h"

#include <fftw3.h>

typedef struct {
  int first;
  double weight[MESH_MAX_SUPPORT], slope[MESH_MAX_SUPPORT];
} stencil;

static stencil make_stencil(const pme_window *window, orr_unsigned ticks, int size, bool with_slopes) {
  stencil made = {.first = mesh_first(ticks, size)};
  const double phase = mesh_phase(ticks, size);
  mesh_weights(&window->pieces, window->support, MESH_MAX_DEGREE, phase, made.weight);
  if (with_slopes) mesh_slopes(&window->pieces, window->support, MESH_MAX_DEGREE, phase, made.slope);
  return made;
}

static size_t row_offset(const int size[3], int x, int y) {
  return ((size_t)mesh_wrap(x, size[0]) * (size_t)size[1] + (size_t)mesh_wrap(y, size[1])) * (size_t)size[2];
}

/* Adds the part of one charge that falls on the planes from `begin` up to `end`. */
static void spread_site(const pme_setting *setting, orr_site site, int begin, int end, double *mesh) {
  const int *size = setting->size, support = setting->window.support;
  const int past_begin = mesh_wrap(mesh_first(site.x, size[0]) - begin + size[0], size[0]);
  if (past_begin >= end - begin && past_begin + support <= size[0]) return;

  const stencil x = make_stencil(&setting->window, site.x, size[0], false);
  const stencil y = make_stencil(&setting->window, site.y, size[1], false);
  const stencil z = make_stencil(&setting->window, site.z, size[2], false);
  const int before_wrap = orr_min_int(support, size[2] - z.first);
  for (int i = 0; i < support; i++) {
    if (mesh_wrap(past_begin + i, size[0]) >= end - begin) continue;
    for (int j = 0; j < support; j++) {
      double *row = mesh + row_offset(size, x.first + i, y.first + j);
      const double charge = site.charge * x.weight[i] * y.weight[j];
      for (int k = 0; k < before_wrap; k++) row[z.first + k] += charge * z.weight[k];
      for (int k = before_wrap; k < support; k++) row[k - before_wrap] += charge * z.weight[k];
    }
  }
}

/* Each thread owns a slab, so every point receives its charges in the same order however many threads there are. */
static void spread_sites(const pme_probe *probe, const pme_setting *setting, int threads, double *mesh) {
  const int planes = setting->size[0], slabs = orr_min_int(threads, planes);
#pragma omp parallel for num_threads(threads)
  for (int slab = 0; slab < slabs; slab++)
    for (int k = 0; k < probe->site_count; k++)
      spread_site(setting, probe->sites[k], planes * slab / slabs, planes * (slab + 1) / slabs, mesh);
}

static void apply_influence(const pme_probe *probe, const pme_setting *setting, int threads, fftw_complex *modes) {
  const int *size = setting->size;
  mesh_cubic transform[MESH_TRANSFORM_STEPS];
  double *deconvolution = orr->allocate(probe->context, pme_axis_points(size), sizeof *deconvolution);
  pme_tabulate_transform(&setting->split, transform);
  pme_tabulate_deconvolution(setting, deconvolution);
  const mesh_spectrum spectrum = {size[0],   size[1],       size[2],           0,
                                  size[1],   probe->cutoff, probe->box.volume, probe->box.inverse,
                                  transform, deconvolution};
  const int count = mesh_mode_count(size[0], size[1], size[2]);
#pragma omp parallel for num_threads(threads)
  for (int index = 0; index < count; index++) {
    const double influence = mesh_mode_at(&spectrum, index).influence;
    modes[index][0] *= influence, modes[index][1] *= influence;
  }
  orr->release(probe->context, deconvolution);
}

static void transform_once(fftw_plan plan) {
  fftw_execute(plan);
  fftw_destroy_plan(plan);
}

double *pme_solve_potential(const pme_probe *probe, const pme_setting *setting) {
  const int *size = setting->size, threads = orr->target(probe->context)->threads;
  double *mesh = orr->allocate(probe->context, pme_point_count(size), sizeof *mesh);
  fftw_complex *modes =
      orr->allocate(probe->context, (size_t)mesh_mode_count(size[0], size[1], size[2]), sizeof *modes);
  spread_sites(probe, setting, threads, mesh);
  transform_once(fftw_plan_dft_r2c(3, size, mesh, modes, FFTW_ESTIMATE));
  apply_influence(probe, setting, threads, modes);
  transform_once(fftw_plan_dft_c2r(3, size, modes, mesh, FFTW_ESTIMATE));
  orr->release(probe->context, modes);
  return mesh;
}

orr_vec pme_gather_force(const pme_probe *probe, const pme_setting *setting, const double *potential, orr_site site) {
  const int *size = setting->size, support = setting->window.support;
  const stencil x = make_stencil(&setting->window, site.x, size[0], true);
  const stencil y = make_stencil(&setting->window, site.y, size[1], true);
  const stencil z = make_stencil(&setting->window, site.z, size[2], true);
  orr_vec gradient = {0, 0, 0};
  for (int i = 0; i < support; i++)
    for (int j = 0; j < support; j++) {
      const double *row = potential + row_offset(size, x.first + i, y.first + j);
      double weighted = 0, sloped = 0;
      for (int k = 0; k < support; k++) {
        const double value = row[mesh_wrap(z.first + k, size[2])];
        weighted += z.weight[k] * value, sloped += z.slope[k] * value;
      }
      gradient.x += x.slope[i] * y.weight[j] * weighted;
      gradient.y += x.weight[i] * y.slope[j] * weighted;
      gradient.z += x.weight[i] * y.weight[j] * sloped;
    }
  return mesh_force(probe->box.inverse, size[0], size[1], size[2], site.charge, gradient);
}
