/* variable.h: the operations of variables; orrery/variables.h says how they are run. A function of two to four points,
 * each an atom or a centre of mass, is one file:
 *
 *   #include <orrery/kernel/variable.h>
 *
 *   ORR_POINTS_FUNCTION(2, ORR_POINTS_FIELDS) {
 *     return orr_measure_distance(chain.link[0]);
 *   }
 *   ORR_POINTS_PLUGIN("span", "The distance between two points", .unit = "nm");
 *
 * The body sees `chain`, whose link k leads from point k to the nearest image of point k + 1, and `args`, which holds
 * the fields: those above and any more. It returns an orr_coordinate (listed.h): the value, and its derivatives by the
 * links. */
#ifndef ORRERY_KERNEL_VARIABLE_H
#define ORRERY_KERNEL_VARIABLE_H

#include <orrery/kernel/listed.h>
#include <orrery/kernel/variable_layout.h>

/* A row of the array "points". Once the sums "centres" are added to its atom's site, that is the point. */
typedef struct ORR_ALIGNED(16) {
  int32_t atom;    /* -1 in a divided system, where its owner adds it to the sums */
  int32_t centre;  /* -1 for a lone atom */
  int32_t axes;    /* a bit for each box vector along which the link to the next point must be short */
  int32_t padding; /* so that a row is one load */
} orr_point_row;

/* In 2^-64 of each box vector, modulo the box. */
typedef struct {
  int64_t x, y, z;
} orr_centre_sum;

#define ORR_POINT_FIELDS(X)         \
  X(READS, orr_box, box)            \
  X(READS, orr_site, position)      \
  X(READS, orr_point_row, points)   \
  X(READS, orr_centre_sum, centres) \
  X(VALUE, int32_t, first_point)

/* The "measure" operations run side by side, and each stores only its own reading and notes. The notes of a variable
 * with inputs begin with its derivatives by them. */
#define ORR_MEASURE_FIELDS(X) X(SHARES, double, readings) X(SHARES, orr_real, notes) X(VALUE, int32_t, reading)
#define ORR_FINISH_FIELDS(X) X(WRITES, double, readings) X(WRITES, orr_real, notes) X(VALUE, int32_t, reading)
/* "inputs" holds the readings of a variable's or bias's own inputs, from first_input on. */
#define ORR_INPUT_FIELDS(X) X(READS, int32_t, inputs) X(VALUE, int32_t, first_input) X(CONSTANT, int32_t, input_count)
/* A slope is the derivative of all biases' energy by the variable. */
#define ORR_PUSH_FIELDS(X)           \
  ORR_FORCE_FIELDS(X)                \
  X(ADDS, orr_sum, virial)           \
  X(CONSTANT, int32_t, wants_virial) \
  X(READS, int32_t, slot_of_atom)    \
  X(READS, orr_real, slopes)         \
  X(READS, orr_real, notes)

#define ORR_NOTES_OF(args) ((args)->notes + (int64_t)ORR_NOTE_WORDS * (args)->reading)

ORR_FUNCTION orr_site orr_place_point(orr_point_row point, const orr_site *position, const orr_centre_sum *centres) {
  orr_site site = {0, 0, 0, 0};
  if (point.atom >= 0) site = position[point.atom];
  if (point.centre < 0) return site;
  const orr_centre_sum sum = centres[point.centre];
  site.x += (orr_unsigned)(sum.x >> (64 - ORR_FIXED_BITS));
  site.y += (orr_unsigned)(sum.y >> (64 - ORR_FIXED_BITS));
  site.z += (orr_unsigned)(sum.z >> (64 - ORR_FIXED_BITS));
  return site;
}

/* Where the variable's point `k` is, for an operation with ORR_POINT_FIELDS. */
#define ORR_POINT_OF(args, k) \
  orr_place_point((args)->points[(args)->first_point + (k)], (args)->position, (args)->centres)

/* `x` less whole periods, between -period / 2 and period / 2. A period of 0 leaves it alone. */
ORR_FUNCTION orr_real orr_wrapped(orr_real x, orr_real period) {
  return period > 0 ? x - period * orr_floor(x / period + ORR_R(0.5)) : x;
}

/* Along one axis alone a link never passes half the box, but turns round there, so that limit has a margin. */
ORR_FUNCTION bool orr_link_is_short(const orr_box *box, orr_vec link, int axes) {
  const orr_real none = ORR_R(1e18), share = axes & (axes - 1) ? ORR_R(0.5) : ORR_R(0.49);
  const orr_vec used = orr_vector(axes & 1 ? link.x : 0, axes & 2 ? link.y : 0, axes & 4 ? link.z : 0);
  const orr_real limit = share * orr_min(axes & 1 ? box->width.x : none,
                                         orr_min(axes & 2 ? box->width.y : none, axes & 4 ? box->width.z : none));
  return orr_dot(used, used) <= limit * limit;
}

/* The notes of a function of points. */
typedef struct {
  orr_links chain, gradient;
} orr_chain_notes;

#define ORR_POINTS_SIGNATURE \
  ORR_FUNCTION orr_coordinate points_function(ORR_UNUSED const measure_args *args, orr_links chain)

#define ORR_POINTS_FIELDS(X) ORR_POINT_FIELDS(X) ORR_MEASURE_FIELDS(X) X(VALUE, int32_t, is_biased)

#define ORR_POINTS_FUNCTION(count, FIELDS)                                                               \
  enum { points_of_variable = (count) };                                                                 \
  ORR_ARGUMENTS(measure, FIELDS)                                                                         \
  ORR_POINTS_SIGNATURE;                                                                                  \
  ORR_ITEM_OP_ON(measure, measure, FIELDS) {                                                             \
    (void)item;                                                                                          \
    const orr_point_row first = args->points[args->first_point];                                         \
    orr_site site[ORR_MAX_POINTS];                                                                       \
    ORR_UNROLLED (int k = 0; k < ORR_MAX_POINTS; k++) site[k] = ORR_POINT_OF(args, k < (count) ? k : 0); \
    orr_links chain;                                                                                     \
    ORR_UNROLLED (int k = 0; k < ORR_MAX_POINTS - 1; k++) {                                              \
      chain.link[k] = orr_separation(args->box->tick, site[k + 1 < (count) ? k + 1 : k], site[k]);       \
      if (args->is_biased && !orr_link_is_short(args->box, chain.link[k], first.axes))                   \
        orr_raise(args->launch, ORR_FAULT_FAR_APART, first.atom, 0);                                     \
    }                                                                                                    \
    const orr_coordinate result = points_function(args, chain);                                          \
    const orr_chain_notes notes = {chain, result.gradient};                                              \
    *(orr_chain_notes *)ORR_NOTES_OF(args) = notes;                                                      \
    args->readings[args->reading] = (double)result.value;                                                \
  }                                                                                                      \
  ORR_POINTS_SIGNATURE

/* ORR_POINTS_PLUGIN(name, summary, members of orr_variable_form); ends a file whose only key is `atoms`. */
#if ORR_HOST
#include <orrery/variables.h>
#define ORR_POINTS_HELP \
  "A list of points: each an atom's number, or a selection or list of atoms for its centre of mass"
#define ORR_POINTS_PLUGIN(name_text, summary_text, ...)                                                       \
  static const orr_parameter points_keys[] = {ORR_POINTS_KEY(ORR_POINTS_HELP), {0}};                          \
  static const orr_variable_form points_form = {.points = points_of_variable, __VA_ARGS__};                   \
  ORR_PLUGIN(.kind = ORR_VARIABLE, .name = (name_text), .summary = (summary_text), .parameters = points_keys, \
             .size = sizeof(orr_variable), .interface = &points_form, .repair = orr_refuse_far_points)
#else
#define ORR_POINTS_PLUGIN(...) typedef int variable_has_no_host_code
#endif

#endif
