/* kernels.h: the energy and force of one position restraint. */
#include <orrery/kernel/force.h>
#include <orrery/kernel/ramp.h>

/* With s^2 the sum of k d^2 over the axes, the energy is (s - |threshold|)^2 / 2 where the restraint acts,
 * times `strength`. */
typedef struct ORR_ALIGNED(16) {
  orr_real kx, ky, kz, threshold;
} restraint_spring;

/* A reference lies at a fixed offset (nm) from a centre. That is in fractions of the box vectors, so that it follows
 * the box; with no box, in nm. */
typedef struct {
  double centre[3], offset[3];
} restraint_place;

#define RESTRAIN_FIELDS(X)                      \
  ORR_FORCE_FIELDS(X)                           \
  ORR_ENERGY_FIELDS(X)                          \
  X(READS, orr_box, box)                        \
  X(READS, orr_site, position)                  \
  X(READS, int32_t, slot_of_atom)               \
  X(READS, int32_t, restrained_atoms)           \
  X(READS, restraint_spring, restraint_springs) \
  X(READS, restraint_place, restraint_places)   \
  X(CONSTANT, int32_t, places_are_fractions)    \
  X(READS, orr_ramp, strengths)                 \
  X(VALUE, int32_t, set)                        \
  X(VALUE, int64_t, first_step)                 \
  X(VALUE, int32_t, energy_index)

/* From the nearest image of the reference. */
ORR_FUNCTION orr_real ticks_from(double centre, orr_real offset_ticks, orr_unsigned ticks) {
  const double apart = ((double)ticks - (double)offset_ticks) / ORR_TICKS - centre;
  return (orr_real)((apart - rint(apart)) * ORR_TICKS);
}

ORR_ITEM_OP(restrain_position, RESTRAIN_FIELDS) {
  const int atom = args->restrained_atoms[item];
  const restraint_spring spring = args->restraint_springs[item];
  const restraint_place place = args->restraint_places[item];
  const orr_site site = args->position[atom];
  const double scale = args->places_are_fractions ? 1 : 1 / args->box->edges[0];
  const orr_vec offset = orr_vector(ORR_R(place.offset[0]), ORR_R(place.offset[1]), ORR_R(place.offset[2]));
  const orr_vec ticks = orr_transform(args->box->inverse, offset);
  const orr_vec d = orr_transform(args->box->tick, orr_vector(ticks_from(scale * place.centre[0], ticks.x, site.x),
                                                              ticks_from(scale * place.centre[1], ticks.y, site.y),
                                                              ticks_from(scale * place.centre[2], ticks.z, site.z)));
  const orr_vec pull = orr_vector(spring.kx * d.x, spring.ky * d.y, spring.kz * d.z);
  const orr_real s = orr_sqrt(orr_dot(pull, d)), beyond = s - orr_abs(spring.threshold);
  const orr_real excess = spring.threshold < 0 ? orr_min(beyond, 0) : orr_max(beyond, 0);
  const orr_real tension = ORR_RAMP_NOW(args, strengths[args->set]) * excess;
  const orr_vec force = orr_times(s > 0 ? -tension / s : 0, pull);
  orr_add_force(ORR_FORCES_OF(args), args->slot_of_atom[atom], force);
  if (args->wants_energy) orr_add_to_sum(args->energy + args->energy_index, (double)(tension * excess / 2));
  if (args->wants_virial) {
    const orr_vec arm = orr_plus(d, offset); /* from the centre, which is all that a strain moves of the reference */
    orr_tensor virial = orr_zero_tensor();
    orr_add_outer(&virial, arm, orr_times(ORR_R(0.5), force));
    orr_add_outer(&virial, force, orr_times(ORR_R(0.5), arm));
    orr_add_tensor(args->virial, virial);
  }
}
