/* influence.h: the influence function, which turns a mode of the charge mesh into one of the potential. Shared by the
 * kernels and by the host's error estimate. */
#ifndef PME_INFLUENCE_H
#define PME_INFLUENCE_H

#include "mesh.h"

/* The split's transform X is tabulated against kappa = |k| cutoff. Modes beyond the table carry nothing. */
enum { MESH_STEPS_PER_KAPPA = 16, MESH_TRANSFORM_STEPS = 64 * MESH_STEPS_PER_KAPPA };

/* X within one step of the table, in powers of the fraction of that step. */
typedef struct ORR_ALIGNED(16) {
  orr_real constant, linear, square, cube;
} mesh_cubic;

typedef struct {
  int size_x, size_y, size_z;
  int first_y, count_y; /* the modes at hand, which are indexed as [x][y - first_y][z] */
  orr_real cutoff, volume;
  orr_triangle inverse;
  const mesh_cubic *transform;
  const orr_real *deconvolution; /* 1 / U^2 by index, for x, then y, then z; 0 at the Nyquist frequency */
} mesh_spectrum;

typedef struct {
  orr_vec wave;       /* k, in 1/nm */
  orr_real influence; /* G, in kJ/mol/e^2 */
  orr_real stiffness; /* (dG/d|k|) / |k| at constant volume and deconvolution */
  orr_real copies;    /* 2 if the mode also stands for its conjugate */
} mesh_mode;

ORR_FUNCTION int mesh_mode_count(int size_x, int size_y, int size_z) {
  return size_x * size_y * (size_z / 2 + 1);
}

ORR_FUNCTION orr_real mesh_radians_per_tick(int index, int size) {
  return (orr_real)(2 * index < size ? index : index - size) * ORR_R(2 * ORR_PI / ORR_TICKS);
}

ORR_FUNCTION mesh_mode mesh_mode_at(const mesh_spectrum *spectrum, int index) {
  const int row_length = spectrum->size_z / 2 + 1, row = index / row_length;
  const int x = row / spectrum->count_y, y = spectrum->first_y + row % spectrum->count_y, z = index % row_length;
  const orr_vec per_tick =
      orr_vector(mesh_radians_per_tick(x, spectrum->size_x), mesh_radians_per_tick(y, spectrum->size_y),
                 mesh_radians_per_tick(z, spectrum->size_z));
  mesh_mode mode = {orr_transform_gradient(spectrum->inverse, per_tick), 0, 0, ORR_R(z ? 2 : 1)};
  const orr_real k2 = orr_dot(mode.wave, mode.wave);
  const orr_real steps = orr_sqrt(k2) * spectrum->cutoff * ORR_R(MESH_STEPS_PER_KAPPA);
  if ((x | y | z) == 0 || !(steps < ORR_R(MESH_TRANSFORM_STEPS))) return mode;

  const int step = (int)steps;
  const mesh_cubic cubic = spectrum->transform[step];
  const orr_real t = steps - (orr_real)step;
  const orr_real transform = cubic.constant + t * (cubic.linear + t * (cubic.square + t * cubic.cube));
  const orr_real kappa_slope = steps * (cubic.linear + t * (2 * cubic.square + 3 * t * cubic.cube));
  const orr_real *along_y = spectrum->deconvolution + spectrum->size_x, *along_z = along_y + spectrum->size_y;
  const orr_real bare =
      ORR_R(4 * ORR_PI * ORR_COULOMB) / (spectrum->volume * k2) * spectrum->deconvolution[x] * along_y[y] * along_z[z];
  mode.influence = bare * transform;
  mode.stiffness = bare * (kappa_slope - 2 * transform) / k2;
  return mode;
}

#endif
