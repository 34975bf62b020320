/* kernels.h: the energy and forces of one CMAP term. */
#include <orrery/kernel/listed.h>

#include "layout.h"

typedef struct ORR_ALIGNED(16) {
  int32_t word[CMAP_ROW_WORDS];
} cmap_row;

typedef struct ORR_ALIGNED(16) {
  orr_real word[CMAP_PATCH_WORDS];
} cmap_patch;

typedef struct {
  orr_real value, slope;
} cmap_cubic;

ORR_FUNCTION cmap_cubic cmap_cubic_at(orr_real c0, orr_real c1, orr_real c2, orr_real c3, orr_real x) {
  const cmap_cubic cubic = {c0 + x * (c1 + x * (c2 + x * c3)), c1 + x * (2 * c2 + 3 * x * c3)};
  return cubic;
}

typedef struct {
  orr_real energy, phi_slope, psi_slope;
} cmap_value;

/* The cell that holds `place`, which counts cells from -pi. A NaN gives the first. */
ORR_FUNCTION int cmap_cell(orr_real place, int size) {
  return orr_min_int((int)orr_max(place, ORR_R(0)), size - 1);
}

ORR_FUNCTION cmap_value cmap_look_up(const cmap_patch *grid, int size, orr_real phi, orr_real psi) {
  const orr_real cells_per_radian = (orr_real)size * ORR_R(0.5 / ORR_PI), middle = ORR_R(0.5) * (orr_real)size;
  const orr_real along_phi = phi * cells_per_radian + middle, along_psi = psi * cells_per_radian + middle;
  const int i = cmap_cell(along_phi, size), j = cmap_cell(along_psi, size);
  const orr_real t = along_phi - (orr_real)i, u = along_psi - (orr_real)j;
  const cmap_patch patch = grid[i * size + j];
  cmap_cubic in_u[4];
  ORR_UNROLLED (int k = 0; k < CMAP_PATCH_WORDS; k += 4)
    in_u[k / 4] = cmap_cubic_at(patch.word[k], patch.word[k + 1], patch.word[k + 2], patch.word[k + 3], u);
  const cmap_cubic in_t = cmap_cubic_at(in_u[0].value, in_u[1].value, in_u[2].value, in_u[3].value, t);
  const orr_real u_slope = cmap_cubic_at(in_u[0].slope, in_u[1].slope, in_u[2].slope, in_u[3].slope, t).value;
  const cmap_value value = {in_t.value, cells_per_radian * in_t.slope, cells_per_radian * u_slope};
  return value;
}

#define CMAP_FIELDS(X)               \
  ORR_FORCE_FIELDS(X)                \
  ORR_ENERGY_FIELDS(X)               \
  X(READS, orr_box, box)             \
  X(READS, orr_site, position)       \
  X(READS, int32_t, slot_of_atom)    \
  X(READS, cmap_row, cmap_rows)      \
  X(READS, cmap_patch, cmap_patches) \
  X(VALUE, int32_t, energy_index)

ORR_ITEM_OP(cmap, CMAP_FIELDS) {
  const cmap_row row = args->cmap_rows[item];
  const orr_triangle tick = args->box->tick;
  orr_site site[5];
  int slot[5];
  ORR_UNROLLED (int k = 0; k < 5; k++) site[k] = args->position[row.word[k]], slot[k] = args->slot_of_atom[row.word[k]];
  orr_vec link[4];
  ORR_UNROLLED (int k = 0; k < 4; k++) link[k] = orr_separation(tick, site[k + 1], site[k]);
  const orr_coordinate phi = orr_measure_dihedral(link[0], link[1], link[2]);
  const orr_coordinate psi = orr_measure_dihedral(link[1], link[2], link[3]);
  const cmap_value value =
      cmap_look_up(args->cmap_patches + row.word[CMAP_FIRST_PATCH], row.word[CMAP_SIZE], phi.value, psi.value);

  /* tension[k] is the energy's gradient by link k - 1, with zeros beyond both ends of the chain. */
  orr_vec tension[6];
  ORR_UNROLLED (int k = 0; k < 6; k++) tension[k] = orr_vector(0, 0, 0);
  ORR_UNROLLED (int k = 0; k < 3; k++) {
    tension[k + 1] = orr_plus_times(tension[k + 1], value.phi_slope, phi.gradient.link[k]);
    tension[k + 2] = orr_times(value.psi_slope, psi.gradient.link[k]);
  }
  ORR_UNROLLED (int k = 0; k < 5; k++)
    orr_add_force(ORR_FORCES_OF(args), slot[k], orr_minus(tension[k + 1], tension[k]));
  if (args->wants_energy) orr_add_to_sum(args->energy + args->energy_index, (double)value.energy);
  if (args->wants_virial) {
    orr_tensor virial = orr_zero_tensor();
    ORR_UNROLLED (int k = 0; k < 4; k++) orr_add_outer(&virial, link[k], orr_times(-1, tension[k + 1]));
    orr_add_tensor(args->virial, virial);
  }
}
