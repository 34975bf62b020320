/* pair.h: terms on all pairs. ORR_PAIR_FUNCTION (see term.h) builds a function of the distance into the whole pair
 * loop, with images, exclusions, the cutoff and its modifier, Coulomb and the virial. The body sees r (nm), r2 and
 * inverse_r, of which the last two cost nothing, and returns orr_pair(energy, force_over_r).
 *
 * It is also called for pairs that do not count, at any distance; those results are dropped. */
#ifndef ORRERY_KERNEL_PAIR_H
#define ORRERY_KERNEL_PAIR_H

#include <orrery/kernel/pair_list.h>
#include <orrery/kernel/term.h>

typedef struct {
  orr_real energy;       /* kJ/mol */
  orr_real force_over_r; /* -(dU/dr) / r */
} orr_pair_result;

ORR_FUNCTION orr_pair_result orr_pair(orr_real energy, orr_real force_over_r) {
  orr_pair_result result = {energy, force_over_r};
  return result;
}

enum { ORR_MAX_COEFFICIENTS = 20 };

/* Coefficients of powers of r^2, from the constant up; zero past the last. */
typedef struct {
  orr_real coefficient[ORR_MAX_COEFFICIENTS];
} orr_polynomial;

/* Within the cutoff, charges have the energy coulomb_scale q q' (m / r - coulomb_energy(r^2)) and the force over r
 * coulomb_scale q q' (m / r^3 - coulomb_force(r^2)), where m is 0 for an excluded pair. An atom meets itself as half
 * an excluded pair, which is the self energy. coulomb_energy has coulomb_terms + 1 coefficients, and coulomb_force
 * has coulomb_terms. */
#define ORR_PAIR_FIELDS(X)                                                                     \
  ORR_PAIR_LIST_FIELDS(X)                                                                      \
  ORR_FORCE_FIELDS(X)                                                                          \
  ORR_ENERGY_FIELDS(X)                                                                         \
  ORR_TERM_FIELDS(X)                                                                           \
  X(READS, orr_real, pair_parameters)                                                          \
  X(VALUE, int32_t, type_count)                                                                \
  X(VALUE, int32_t, coulomb_index)                                                             \
  X(CONSTANT, orr_real, pair_cutoff)  /* finite even with no cutoff */                         \
  X(CONSTANT, orr_real, image_radius) /* the list's cutoff, or 0 with no box */                \
  X(CONSTANT, orr_real, term_cutoff)  /* at most pair_cutoff */                                \
  X(CONSTANT, int32_t, shifts_energy) /* the term's energy at its cutoff is subtracted */      \
  X(CONSTANT, int32_t, has_wide_rows) /* orr_modify_pair applies, with the next four */        \
  X(CONSTANT, orr_real, switch_start)                                                          \
  X(CONSTANT, orr_real, potential_switch_rate) /* 1 / the width of a potential switch, or 0 */ \
  X(CONSTANT, int32_t, switches_force)                                                         \
  X(CONSTANT, int32_t, skips_pairs) /* some rows are off, or term_cutoff is the shorter */     \
  X(CONSTANT, int32_t, warps_per_cluster)                                                      \
  X(CONSTANT, int32_t, clusters_per_warp) /* up to 32; one of these two is 1 */                \
  X(CONSTANT, orr_real, coulomb_scale)                                                         \
  X(CONSTANT, int32_t, coulomb_terms)                                                          \
  X(CONSTANT, orr_polynomial, coulomb_force)                                                   \
  X(CONSTANT, orr_polynomial, coulomb_energy)

ORR_ARGUMENTS(orr_pair, ORR_PAIR_FIELDS)

/* The term for one pair, modifier included, from a row of pair_parameters. */
typedef orr_pair_result (*orr_pair_function)(const orr_pair_args *args, orr_real r2, orr_real inverse_r,
                                             const orr_real *parameters);

/* What a loop is specialised for. Every member must be a compile-time constant where speed matters. */
typedef struct {
  orr_pair_function function;
  int columns;       /* orr_real in a row of pair_parameters */
  int coulomb_terms; /* may exceed the arguments' */
} orr_pair_model;

ORR_FUNCTION orr_real orr_horner(const orr_polynomial *polynomial, int terms, orr_real x) {
  if (terms == 0) return 0;
  orr_real value = polynomial->coefficient[terms - 1];
  ORR_UNROLLED (int k = terms - 2; k >= 0; k--) value = value * x + polynomial->coefficient[k];
  return value;
}

typedef struct {
  orr_real force_over_r, term_energy, coulomb_energy;
} orr_interaction;

/* One pair inside the cutoff. `charges` includes coulomb_scale; `parameters` is read only `with_term`. */
ORR_FUNCTION orr_interaction orr_interact(const orr_pair_args *args, orr_pair_model model, orr_real r2,
                                          orr_real inverse_r, orr_real charges, bool excluded, bool with_term,
                                          const orr_real *parameters) {
  const orr_real bare = excluded ? 0 : inverse_r;
  orr_interaction sum;
  sum.force_over_r = charges * (bare * bare * bare - orr_horner(&args->coulomb_force, model.coulomb_terms, r2));
  sum.coulomb_energy = charges * (bare - orr_horner(&args->coulomb_energy, model.coulomb_terms + 1, r2));
  if (ORR_GPU && args->coulomb_scale == 0) sum.force_over_r = sum.coulomb_energy = 0;
  sum.term_energy = 0;
  if (with_term) {
    const orr_pair_result term = model.function(args, r2, inverse_r, parameters);
    sum.force_over_r = excluded ? sum.force_over_r : sum.force_over_r + term.force_over_r;
    sum.term_energy = excluded ? 0 : term.energy;
  }
  return sum;
}

/* A cluster's row as far as it matters: with no Coulomb part, only entries of an active type do. */
ORR_FUNCTION orr_row orr_needed_part(const orr_pair_args *args, orr_row row) {
  if (args->coulomb_scale == 0) row.end = row.active_end;
  return row;
}

/* For a wide row, in which the term's columns are followed by `quadratic` and `cubic`: a force switch adds these
 * powers of r - switch_start to the force. A `quadratic` of ORR_PAIR_OFF turns the pair off.
 * A GPU compiles only the parts that are asked for. A CPU has one loop for a plain force switch, and one for all. */
ORR_FUNCTION orr_pair_result orr_modify_pair(const orr_pair_args *args, orr_real r2, orr_real inverse_r,
                                             orr_pair_result term, orr_real quadratic, orr_real cubic) {
  orr_real past = orr_max(r2 * inverse_r - args->switch_start, 0);
#if ORR_GPU && !ORR_DOUBLE && !ORR_TEST_GPU
  /* Clamping to between 0 and 1 costs no instruction. */
  if (args->term_cutoff - args->switch_start <= 1)
    asm("fma.rn.ftz.sat.f32 %0, %1, %2, %3;" : "=f"(past) : "f"(r2), "f"(inverse_r), "f"(-args->switch_start));
#endif
  if (args->potential_switch_rate != 0) {
    const orr_real x = past * args->potential_switch_rate, both = x - x * x;
    const orr_real kept = 1 - x * x * x * (10 + x * (6 * x - 15)),
                   fall = 30 * args->potential_switch_rate * both * both;
    term = orr_pair(kept * term.energy, kept * term.force_over_r + fall * term.energy * inverse_r);
  }
  if (!ORR_GPU || args->switches_force) {
    const orr_real width = args->term_cutoff - args->switch_start, third = quadratic * ORR_R(1.0 / 3),
                   fourth = cubic / 4;
    term.force_over_r += (quadratic + cubic * past) * (past * past * inverse_r);
    term.energy += (third + fourth * width) * (width * width * width) - (third + fourth * past) * (past * past * past);
  }
  if (!args->skips_pairs) return term;
  const bool counts = (quadratic < ORR_R(ORR_PAIR_OFF)) & (r2 < args->term_cutoff * args->term_cutoff);
  return orr_pair(counts ? term.energy : 0, counts ? term.force_over_r : 0);
}

#define ORR_NARROW_ROW ORR_ROW_WIDTH(term_columns)
#define ORR_WIDE_ROW ORR_ROW_WIDTH(term_columns + 2)

#include <orrery/kernel/pair_images.h>

/* Each defines orr_pair_loop. The units of the operation are clusters; on a GPU, warps_per_cluster for each. */
#if ORR_GPU
#include <orrery/kernel/pair_gpu.h>
#define ORR_PAIR_OPERATION                                                                          \
  typedef orr_pair_args term_arguments;                                                             \
  ORR_FUNCTION void term(const orr_pair_args *args) {                                               \
    const orr_pair_model model = {term_either, args->has_wide_rows ? ORR_WIDE_ROW : ORR_NARROW_ROW, \
                                  args->coulomb_terms};                                             \
    orr_pair_loop(args, model);                                                                     \
  }
#else
#include <orrery/kernel/pair_cpu.h>
#define ORR_PAIR_LOOP(name, function, columns, kind)                                           \
  __attribute__((noinline)) static void name(const orr_pair_args *bound, int begin, int end) { \
    orr_pair_args args = *bound;                                                               \
    orr_pair_loop(&args, function, columns, kind, begin, end);                                 \
  }
#define ORR_PAIR_OPERATION                                                                                         \
  ORR_PAIR_LOOP(term_narrow_loop, term_narrow, ORR_NARROW_ROW, ORR_NARROW_LOOP)                                    \
  ORR_PAIR_LOOP(term_wide_loop, term_wide, ORR_WIDE_ROW, ORR_WIDE_LOOP)                                            \
  ORR_PAIR_LOOP(term_switched_loop, term_wide, ORR_WIDE_ROW, ORR_SWITCHED_LOOP)                                    \
  ORR_EVALUATION(const double r = point->x[0];                                                                     \
                 const orr_pair_result result = term_function(r, r * r, 1 / r, parameters, point->t, point->data); \
                 return (orr_term_value){result.energy, {-r * result.force_over_r}})                               \
  ORR_REGISTER(term, orr_pair, ORR_PAIR_FIELDS, ORR_KERNEL_SHAPE, ORR_EVALUATE,                                    \
               (!args->has_wide_rows            ? term_narrow_loop                                                 \
                : orr_suits_switched_loop(args) ? term_switched_loop                                               \
                                                : term_wide_loop)(args, begin, end))
#endif

#define ORR_PAIR_SIGNATURE                                                                  \
  ORR_FUNCTION orr_pair_result term_function(ORR_UNUSED orr_real r, ORR_UNUSED orr_real r2, \
                                             ORR_UNUSED orr_real inverse_r, ORR_TERM_INPUTS)

#define ORR_PAIR_DRIVER                                                                                               \
  ORR_PAIR_SIGNATURE;                                                                                                 \
  ORR_FUNCTION orr_pair_result term_shifted(const orr_pair_args *args, orr_real r2, orr_real inverse_r,               \
                                            term_parameters p) {                                                      \
    const orr_real cutoff = args->term_cutoff;                                                                        \
    const double t = ORR_TIME_OF(args);                                                                               \
    const orr_pair_result result = term_function(r2 * inverse_r, r2, inverse_r, p, t, args->term_data);               \
    const orr_real at_cutoff = term_function(cutoff, cutoff * cutoff, 1 / cutoff, p, t, args->term_data).energy;      \
    return orr_pair(result.energy - (args->shifts_energy ? at_cutoff : 0), result.force_over_r);                      \
  }                                                                                                                   \
  ORR_FUNCTION orr_pair_result term_narrow(const orr_pair_args *args, orr_real r2, orr_real inverse_r,                \
                                           const orr_real *row) {                                                     \
    return term_shifted(args, r2, inverse_r, term_load(row));                                                         \
  }                                                                                                                   \
  ORR_FUNCTION orr_pair_result term_wide(const orr_pair_args *args, orr_real r2, orr_real inverse_r,                  \
                                         const orr_real *row) {                                                       \
    row = (const orr_real *)__builtin_assume_aligned(row, 16);                                                        \
    return orr_modify_pair(args, r2, inverse_r, term_shifted(args, r2, inverse_r, term_load(row)), row[term_columns], \
                           row[term_columns + 1]);                                                                    \
  }                                                                                                                   \
  ORR_FUNCTION orr_pair_result term_either(const orr_pair_args *args, orr_real r2, orr_real inverse_r,                \
                                           const orr_real *row) {                                                     \
    return args->has_wide_rows ? term_wide(args, r2, inverse_r, row) : term_narrow(args, r2, inverse_r, row);         \
  }                                                                                                                   \
  ORR_PAIR_IMAGE_OPERATION                                                                                            \
  ORR_PAIR_OPERATION

#define ORR_PAIR_FUNCTION(PARAMETERS)  \
  ORR_TERM_DECLARATIONS(0, PARAMETERS) \
  ORR_PAIR_DRIVER                      \
  ORR_PAIR_SIGNATURE

#endif
