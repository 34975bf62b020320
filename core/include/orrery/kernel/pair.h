/* pair.h: pair terms. A term is one function of the distance and a struct of orr_real, which comes from a table of
 * type pairs. The macro builds it into the whole pair loop, with images, exclusions, the cutoff, Coulomb and the
 * virial:
 *
 *   ORR_FUNCTION orr_pair_result spring(orr_real r2, orr_real inverse_r, spring_parameters p) { ... }
 *   ORR_PAIR_TERM(spring, spring_parameters)
 *
 * The function is also called for pairs that do not count, at any distance; those results are dropped. */
#ifndef ORRERY_KERNEL_PAIR_H
#define ORRERY_KERNEL_PAIR_H

#include <orrery/kernel/force.h>
#include <orrery/kernel/pair_list.h>

typedef struct {
  orr_real energy;       /* kJ/mol */
  orr_real force_over_r; /* -(dU/dr) / r */
} orr_pair_result;

ORR_FUNCTION orr_pair_result orr_pair(orr_real energy, orr_real force_over_r) {
  orr_pair_result result = {energy, force_over_r};
  return result;
}

typedef orr_pair_result (*orr_pair_function)(orr_real r2, orr_real inverse_r, const orr_real *parameters);

enum { ORR_MAX_COEFFICIENTS = 20 };

/* Coefficients of powers of r^2, from the constant up; zero past the last. */
typedef struct {
  orr_real coefficient[ORR_MAX_COEFFICIENTS];
} orr_polynomial;

/* Within the cutoff, charges have the energy coulomb_scale q q' (m / r - coulomb_energy(r^2)) and the force over r
 * coulomb_scale q q' (m / r^3 - coulomb_force(r^2)), where m is 0 for an excluded pair. An atom meets itself as half
 * an excluded pair, which is the self energy. coulomb_energy has coulomb_terms + 1 coefficients, and coulomb_force
 * has coulomb_terms. */
#define ORR_PAIR_FIELDS(X)                                                                \
  ORR_PAIR_LIST_FIELDS(X)                                                                 \
  ORR_FORCE_FIELDS(X)                                                                     \
  ORR_ENERGY_FIELDS(X)                                                                    \
  X(READS, orr_real, pair_parameters)                                                     \
  X(VALUE, int32_t, type_count)                                                           \
  X(VALUE, int32_t, energy_index)                                                         \
  X(VALUE, int32_t, coulomb_index)                                                        \
  X(CONSTANT, orr_real, pair_cutoff)  /* finite even with no cutoff */                    \
  X(CONSTANT, orr_real, image_radius) /* the cutoff, or 0 with no box */                  \
  X(CONSTANT, int32_t, shifts_energy) /* the term's energy at the cutoff is subtracted */ \
  X(CONSTANT, int32_t, warps_per_cluster)                                                 \
  X(CONSTANT, orr_real, coulomb_scale)                                                    \
  X(CONSTANT, int32_t, coulomb_terms)                                                     \
  X(CONSTANT, orr_polynomial, coulomb_force)                                              \
  X(CONSTANT, orr_polynomial, coulomb_energy)

ORR_ARGUMENTS(orr_pair, ORR_PAIR_FIELDS)

/* What a loop is specialised for. Every member must be a compile-time constant where speed matters. */
typedef struct {
  orr_pair_function function;
  int columns;       /* orr_real in the term's parameters */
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
  sum.term_energy = 0;
  if (with_term) {
    const orr_real cutoff = args->pair_cutoff;
    const orr_pair_result term = model.function(r2, inverse_r, parameters);
    const orr_real at_cutoff = model.function(cutoff * cutoff, 1 / cutoff, parameters).energy;
    sum.force_over_r = excluded ? sum.force_over_r : sum.force_over_r + term.force_over_r;
    sum.term_energy = excluded ? 0 : term.energy - (args->shifts_energy ? at_cutoff : 0);
  }
  return sum;
}

/* Each defines orr_pair_loop. The units of the operation are clusters; on a GPU, warps_per_cluster for each. */
#if ORR_GPU
#include <orrery/kernel/pair_gpu.h>
#define ORR_PAIR_OPERATION(columns)                                       \
  typedef orr_pair_args term_arguments;                                   \
  ORR_FUNCTION void term(const orr_pair_args *args) {                     \
    const orr_pair_model model = {term_at, columns, args->coulomb_terms}; \
    orr_pair_loop(args, model);                                           \
  }
#else
#include <orrery/kernel/pair_cpu.h>
#define ORR_PAIR_OPERATION(columns)                                                           \
  static void term_evaluate(double r, const double *given, double *energy, double *slope) {   \
    orr_real parameters[columns];                                                             \
    for (int k = 0; k < (columns); k++) parameters[k] = (orr_real)given[k];                   \
    const orr_pair_result result = term_at((orr_real)(r * r), (orr_real)(1 / r), parameters); \
    *energy = (double)result.energy, *slope = -r * (double)result.force_over_r;               \
  }                                                                                           \
  ORR_REGISTER(term, orr_pair, ORR_PAIR_FIELDS, ORR_KERNEL_SHAPE, term_evaluate,              \
               orr_pair_loop(args, term_at, columns, begin, end))
#endif

#define ORR_PAIR_TERM(function, parameters_type)                                                      \
  ORR_FUNCTION orr_pair_result term_at(orr_real r2, orr_real inverse_r, const orr_real *parameters) { \
    return function(r2, inverse_r, *(const parameters_type *)parameters);                             \
  }                                                                                                   \
  ORR_PAIR_OPERATION((int)(sizeof(parameters_type) / sizeof(orr_real)))

#endif
