/* rescaling.h: the operations that baths.c plans, and what each thermostat's "choose_scale" works with. */
#include <orrery/kernel.h>
#include <orrery/kernel/ramp.h>
#include <orrery/kernel/thermo.h>

#define BATH_FIELDS(X)                \
  X(READS, orr_sum, bath_kinetic)     \
  X(WRITES, orr_real, velocity_scale) \
  X(WRITES, double, work)             \
  X(VALUE, int32_t, bath)             \
  X(READS, orr_ramp, temperatures)    \
  X(VALUE, double, tau)               \
  X(VALUE, double, degrees)           \
  X(VALUE, int64_t, every)            \
  X(VALUE, double, timestep)          \
  X(VALUE, int64_t, first_step)

#define KINETIC_OF(args) orr_sum_value((args)->bath_kinetic[(args)->bath])
/* The time until the next rescaling, and the kT that the bath has by then. */
#define PERIOD_OF(args) ((double)(args)->every * (args)->timestep)
#define THERMAL_ENERGY_OF(args) \
  (ORR_BOLTZMANN *              \
   (double)orr_ramp_at((args)->temperatures[(args)->bath], (args)->launch.step + (args)->every - (args)->first_step))

ORR_FUNCTION void settle_on_scale(orr_real scale, double kinetic, orr_real *velocity_scale, double *work) {
  *velocity_scale = scale;
  *work += ((double)scale * (double)scale - 1) * kinetic;
}

/* A step measures twice, and each adds half. */
#define MEASURE_FIELDS(X) X(ADDS, orr_sum, bath_kinetic) X(READS, int32_t, bath_of_atom) X(VALUE, int32_t, bath_count)
ORR_GROUP_OP(measure_baths, MEASURE_FIELDS) {
  int bath = -1;
  ORR_EACH_ATOM (group, k) bath = orr_max_int(bath, args->bath_of_atom[group->atom[k].index]);
  const double half = (double)(orr_kinetic_energy_of(group) / 2);
  for (int each = 0; each < args->bath_count; each++)
    if (ORR_GPU || each == bath) orr_add_to_sum(args->bath_kinetic + each, each == bath ? half : 0);
}

/* The displacement stays, since a scaled one would break the constraints. */
#define RESCALE_FIELDS(X) X(READS, orr_real, velocity_scale)
ORR_ATOM_OP(rescale, RESCALE_FIELDS) {
  atom->velocity = orr_times(*args->velocity_scale, atom->velocity);
}

#define BY_BATH_FIELDS(X) RESCALE_FIELDS(X) X(READS, int32_t, bath_of_atom)
ORR_ATOM_OP(rescale_by_bath, BY_BATH_FIELDS) {
  const int bath = args->bath_of_atom[atom->index];
  if (bath >= 0) atom->velocity = orr_times(args->velocity_scale[bath], atom->velocity);
}
