/* kernels.h: the operations of mesh Ewald. Spreading and gathering are written for each kind of device. */
#include "influence.h"
#include "mesh.h"

#if ORR_GPU
#include "mesh_gpu.h"
#else
#include "mesh_cpu.h"
#endif

#define CONVERT_FIELDS(X)             \
  X(WRITES, orr_fixed, charge_mesh)   \
  X(WRITES, orr_real, potential_mesh) \
  X(CONSTANT, orr_real, mesh_charge_scale)

/* By mesh point: hands the charges to the transform, and clears them for the next step. */
ORR_ITEM_OP(convert, CONVERT_FIELDS) {
  args->potential_mesh[item] = (orr_real)args->charge_mesh[item] * (1 / args->mesh_charge_scale);
  args->charge_mesh[item] = 0;
}

#define SPECTRUM_FIELDS(X)               \
  MESH_SIZE_FIELDS(X)                    \
  X(CONSTANT, int32_t, mesh_first_y)     \
  X(CONSTANT, int32_t, mesh_count_y)     \
  X(READS, orr_box, box)                 \
  X(READS, mesh_cubic, mesh_transform)   \
  X(READS, orr_real, mesh_deconvolution) \
  X(CONSTANT, orr_real, cutoff)

#define SPECTRUM_OF(args)                                                                                       \
  {                                                                                                             \
    (args)->mesh_x, (args)->mesh_y, (args)->mesh_z, (args)->mesh_first_y, (args)->mesh_count_y, (args)->cutoff, \
        (args)->box->volume, (args)->box->inverse, (args)->mesh_transform, (args)->mesh_deconvolution           \
  }

#define MAKE_INFLUENCE_FIELDS(X) SPECTRUM_FIELDS(X) X(WRITES, orr_real, influence)

/* By mode. */
ORR_ITEM_OP(make_influence, MAKE_INFLUENCE_FIELDS) {
  const mesh_spectrum spectrum = SPECTRUM_OF(args);
  args->influence[item] = mesh_mode_at(&spectrum, item).influence;
}

typedef struct ORR_ALIGNED(2 * sizeof(orr_real)) {
  orr_real real, imaginary;
} mesh_amplitude;

ORR_FUNCTION mesh_amplitude mesh_scaled(orr_real scale, mesh_amplitude amplitude) {
  const mesh_amplitude scaled = {scale * amplitude.real, scale * amplitude.imaginary};
  return scaled;
}

#include "convolve_gpu.h"
#include "slab_kernels.h"

#define SOLVE_FIELDS(X) X(READS, orr_real, influence) X(WRITES, mesh_amplitude, spectrum)

/* By mode. */
ORR_ITEM_OP(solve, SOLVE_FIELDS) {
  args->spectrum[item] = mesh_scaled(args->influence[item], args->spectrum[item]);
}

#define SOLVE_AND_SUM_FIELDS(X)    \
  SOLVE_FIELDS(X)                  \
  SPECTRUM_FIELDS(X)               \
  ORR_ENERGY_FIELDS(X)             \
  X(VALUE, int32_t, coulomb_index) \
  X(VALUE, double, mesh_background) /* the energy of the neutralizing background, times the volume */

/* Takes the place of `solve` when energy or virial is wanted. The items, however many, share out the modes. */
ORR_ITEM_OP(solve_and_sum, SOLVE_AND_SUM_FIELDS) {
  const mesh_spectrum spectrum = SPECTRUM_OF(args);
  const int modes = mesh_mode_count(args->mesh_x, args->mesh_count_y, args->mesh_z);
  orr_real energy = item == 0 && args->mesh_first_y == 0 ? (orr_real)args->mesh_background / spectrum.volume : 0;
  orr_tensor virial = orr_zero_tensor();
  for (int index = item; index < modes; index += args->launch.count) {
    const mesh_amplitude charge = args->spectrum[index];
    const orr_real influence = args->influence[index];
    args->spectrum[index] = mesh_scaled(influence, charge);
    const mesh_mode mode = mesh_mode_at(&spectrum, index);
    const orr_real power = ORR_R(0.5) * mode.copies * (charge.real * charge.real + charge.imaginary * charge.imaginary);
    energy += power * influence;
    orr_add_outer(&virial, orr_times(power * mode.stiffness, mode.wave), mode.wave);
  }
  virial.xx += energy, virial.yy += energy, virial.zz += energy;
  if (args->wants_energy) orr_add_to_sum(args->energy + args->coulomb_index, (double)energy);
  if (args->wants_virial) orr_add_tensor(args->virial, virial);
}

#define FAR_EXCLUSION_FIELDS(X)     \
  ORR_FORCE_FIELDS(X)               \
  ORR_ENERGY_FIELDS(X)              \
  X(READS, orr_box, box)            \
  X(READS, orr_site, sites)         \
  X(READS, int32_t, slot_of_atom)   \
  X(READS, int32_t, far_exclusions) \
  X(VALUE, int32_t, coulomb_index)  \
  X(CONSTANT, orr_real, cutoff)

/* By pair. Beyond the cutoff the mesh carries all of Coulomb's law, which an excluded pair must give back. */
ORR_ITEM_OP(cancel_far_exclusion, FAR_EXCLUSION_FIELDS) {
  const int32_t *atoms = args->far_exclusions + (int64_t)2 * item;
  const int first = args->slot_of_atom[atoms[0]], second = args->slot_of_atom[atoms[1]];
  const orr_vec separation = orr_separation(args->box->tick, args->sites[first], args->sites[second]);
  const orr_real r2 = orr_dot(separation, separation);
  if (r2 < args->cutoff * args->cutoff) return;

  const orr_real energy = ORR_R(-ORR_COULOMB) * args->sites[first].charge * args->sites[second].charge * orr_rsqrt(r2);
  const orr_vec force = orr_times(energy / r2, separation);
  orr_add_force(ORR_FORCES_OF(args), first, force);
  orr_add_force(ORR_FORCES_OF(args), second, orr_times(-1, force));
  orr_tensor virial = orr_zero_tensor();
  orr_add_outer(&virial, separation, force);
  if (args->wants_energy) orr_add_to_sum(args->energy + args->coulomb_index, (double)energy);
  if (args->wants_virial) orr_add_tensor(args->virial, virial);
}
