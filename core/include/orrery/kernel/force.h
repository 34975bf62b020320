/* force.h: the force accumulators, indexed by slot. They are fixed-point and narrow, which is fast; the rare force too
 * large for them goes to a wide second array, so a clash needs no other kernels. */
#ifndef ORRERY_KERNEL_FORCE_H
#define ORRERY_KERNEL_FORCE_H

#include <orrery/kernel/box.h>
#include <orrery/kernel/sum.h>

/* Counts in 1 kJ/mol/nm. */
#define ORR_FORCE_SCALE ORR_R(ORR_DOUBLE ? 68719476736.0 : 4096.0)
#define ORR_SPILL_SCALE 4096.0
/* The most that one addition may bring, in kJ/mol/nm: a sixteenth of the accumulator's range. */
#define ORR_FORCE_LIMIT ORR_R(ORR_DOUBLE ? 8388608.0 : 32768.0)
#define ORR_SPILL_LIMIT 1e13

#define ORR_FORCE_FIELDS(X)       \
  X(ADDS, orr_fixed, force)       \
  X(SHARES, int64_t, force_spill) \
  X(READS, int32_t, atom_of_slot) \
  X(VALUE, int32_t, slot_count)

#define ORR_ENERGY_FIELDS(X)         \
  X(ADDS, orr_sum, energy)           \
  X(ADDS, orr_sum, virial)           \
  X(CONSTANT, int32_t, wants_energy) \
  X(CONSTANT, int32_t, wants_virial)

typedef struct {
  orr_launch_state launch;
  orr_fixed *force;
  int64_t *spill;
  const int32_t *atom_of_slot;
  int slot_count;
} orr_forces;

ORR_FUNCTION orr_forces orr_make_forces(orr_launch_state launch, orr_fixed *force, int64_t *spill,
                                        const int32_t *atom_of_slot, int slot_count) {
  orr_forces forces = {launch, force, spill, atom_of_slot, slot_count};
  return forces;
}

/* The accumulators of an operation that has ORR_FORCE_FIELDS. */
#define ORR_FORCES_OF(args) \
  orr_make_forces((args)->launch, (args)->force, (args)->force_spill, (args)->atom_of_slot, (args)->slot_count)

/* A GPU keeps a plane for each axis, so that a warp's additions coalesce; a CPU keeps four words for each slot. */
ORR_FUNCTION int orr_force_index(int slot_count, int slot, int axis) {
  return ORR_GPU ? axis * slot_count + slot : 4 * slot + axis;
}

/* False for NaN too. */
ORR_FUNCTION bool orr_force_fits(orr_vec f) {
  return orr_abs(f.x) + orr_abs(f.y) + orr_abs(f.z) < ORR_FORCE_LIMIT;
}

ORR_FUNCTION void orr_spill_force(orr_forces forces, int slot, orr_vec f) {
  const double size = fabs((double)f.x) + fabs((double)f.y) + fabs((double)f.z);
  if (!(size < 1e300)) {
    orr_raise(forces.launch, ORR_FAULT_FORCE, forces.atom_of_slot[slot], 0);
    return;
  }
  const double scale = ORR_SPILL_SCALE * (size > ORR_SPILL_LIMIT ? ORR_SPILL_LIMIT / size : 1);
  if (size > ORR_SPILL_LIMIT) orr_atomic_max(&forces.launch.status->clipped, forces.atom_of_slot[slot] + 1);
  orr_atomic_max(&forces.launch.status->spilled, 1);
  int64_t *spill = forces.spill + (int64_t)3 * slot;
  orr_atomic_add_64(spill + 0, llrint((double)f.x * scale));
  orr_atomic_add_64(spill + 1, llrint((double)f.y * scale));
  orr_atomic_add_64(spill + 2, llrint((double)f.z * scale));
}

/* Adds `f` (kJ/mol/nm) to the atom in `slot`. */
ORR_FUNCTION void orr_add_force(orr_forces forces, int slot, orr_vec f) {
  if (__builtin_expect(!orr_force_fits(f), 0)) {
    orr_spill_force(forces, slot, f);
    return;
  }
  orr_add_fixed(forces.force + orr_force_index(forces.slot_count, slot, 0), orr_round(f.x * ORR_FORCE_SCALE));
  orr_add_fixed(forces.force + orr_force_index(forces.slot_count, slot, 1), orr_round(f.y * ORR_FORCE_SCALE));
  orr_add_fixed(forces.force + orr_force_index(forces.slot_count, slot, 2), orr_round(f.z * ORR_FORCE_SCALE));
}

#endif
