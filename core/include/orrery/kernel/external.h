/* external.h: terms on the positions of single atoms. ORR_POSITION_FUNCTION (see term.h) builds a function into the
 * operation "term". The body sees the orr_vec x (nm), and returns orr_external(energy, gradient).
 *
 * With a centre, x leads from it to the atom's nearest image. The centre moves with the box, and the force has a
 * virial. With none, x is the input's coordinate, followed across the box's faces; a virial would then depend on the
 * origin and grow as atoms diffuse, so there is none in a periodic box. */
#ifndef ORRERY_KERNEL_EXTERNAL_H
#define ORRERY_KERNEL_EXTERNAL_H

#include <orrery/kernel/term.h>

typedef struct {
  orr_real energy;  /* kJ/mol */
  orr_vec gradient; /* of the energy, per nm */
} orr_external_result;

ORR_FUNCTION orr_external_result orr_external(orr_real energy, orr_vec gradient) {
  orr_external_result result = {energy, gradient};
  return result;
}

#define ORR_EXTERNAL_FIELDS(X)                                               \
  ORR_FORCE_FIELDS(X)                                                        \
  ORR_ENERGY_FIELDS(X)                                                       \
  ORR_TERM_FIELDS(X)                                                         \
  X(READS, orr_box, box)                                                     \
  X(READS, orr_site, position)                                               \
  X(READS, int32_t, image)                                                   \
  X(READS, int32_t, slot_of_atom)                                            \
  X(READS, int32_t, term_atoms)                                              \
  X(READS, term_parameters, term_rows)                                       \
  X(READS, double, centre) /* fractions of the box if it `wraps`, else nm */ \
  X(CONSTANT, int32_t, wraps)                                                \
  X(CONSTANT, int32_t, adds_virial)

ORR_FUNCTION double orr_fraction_from(orr_unsigned ticks, int32_t image, double centre, bool wraps) {
  const double fraction = (double)ticks * (1 / ORR_TICKS);
  return wraps ? fraction - centre - rint(fraction - centre) : fraction + image;
}

ORR_FUNCTION orr_vec orr_position_from(const orr_box *box, orr_site site, const int32_t *image, const double *centre,
                                       bool wraps) {
  const double a = orr_fraction_from(site.x, image[0], centre[0], wraps);
  const double b = orr_fraction_from(site.y, image[1], centre[1], wraps);
  const double c = orr_fraction_from(site.z, image[2], centre[2], wraps), shift = wraps ? 0 : 1;
  const double *edges = box->edges;
  return orr_vector(ORR_R(a * edges[0] + b * edges[3] + c * edges[4] - shift * centre[0]),
                    ORR_R(b * edges[1] + c * edges[5] - shift * centre[1]), ORR_R(c * edges[2] - shift * centre[2]));
}

/* A field exerts a torque, so x F is not symmetric by itself. */
ORR_FUNCTION orr_tensor orr_external_virial(orr_vec x, orr_vec force) {
  orr_tensor virial = orr_zero_tensor();
  orr_add_outer(&virial, x, orr_times(ORR_R(0.5), force));
  orr_add_outer(&virial, force, orr_times(ORR_R(0.5), x));
  return virial;
}

#define ORR_EXTERNAL_SIGNATURE ORR_FUNCTION orr_external_result term_function(ORR_UNUSED orr_vec x, ORR_TERM_INPUTS)

#define ORR_POSITION_FUNCTION(PARAMETERS)                                                                           \
  ORR_TERM_DECLARATIONS(1, PARAMETERS)                                                                              \
  ORR_ARGUMENTS(term, ORR_EXTERNAL_FIELDS)                                                                          \
  ORR_EXTERNAL_SIGNATURE;                                                                                           \
  ORR_FUNCTION void term(const term_args *args, int item) {                                                         \
    const int atom = args->term_atoms[item];                                                                        \
    const orr_vec x = orr_position_from(args->box, args->position[atom], args->image + (int64_t)3 * atom,           \
                                        args->centre, args->wraps);                                                 \
    const orr_external_result result = term_function(x, args->term_rows[item], ORR_TIME_OF(args), args->term_data); \
    const orr_vec force = orr_times(-1, result.gradient);                                                           \
    orr_add_force(ORR_FORCES_OF(args), args->slot_of_atom[atom], force);                                            \
    if (args->wants_energy) orr_add_to_sum(args->energy + args->energy_index, (double)result.energy);               \
    if (args->wants_virial && args->adds_virial) orr_add_tensor(args->virial, orr_external_virial(x, force));       \
  }                                                                                                                 \
  ORR_EVALUATION(const orr_vec x = orr_vector(point->x[0], point->x[1], point->x[2]);                               \
                 const orr_external_result result = term_function(x, parameters, point->t, point->data);            \
                 return (orr_term_value){result.energy, {result.gradient.x, result.gradient.y, result.gradient.z}}) \
  ORR_REGISTER(term, term, ORR_EXTERNAL_FIELDS, ORR_ITEM_SHAPE, ORR_EVALUATE,                                       \
               for (int item = begin; item < end; item++) term(args, item))                                         \
  ORR_EXTERNAL_SIGNATURE

#endif
