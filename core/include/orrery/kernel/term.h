/* term.h: what terms of every geometry share. A term is one file:
 *
 *   #include <orrery/kernel/listed.h>
 *
 *   #define PARAMETERS(X) X(k, "kJ/mol/nm^2", "Force constant") X(r0, "nm", "Length at rest", .fallback = "0 nm")
 *   ORR_BOND_FUNCTION(PARAMETERS) {
 *     return orr_listed(p.k / 2 * (r - p.r0) * (r - p.r0), p.k * (r - p.r0));
 *   }
 *   ORR_TERM_PLUGIN("spring", "Bonds: k/2 (r - r0)^2");
 *
 * A parameter is X(name, unit, help, further members of orr_term_parameter); there must be at least one. The macros are
 * in pair.h, listed.h and external.h, and a file includes one of those. Besides its coordinate, the body sees:
 *   p      the parameters, each an orr_real
 *   t      the time in ps, as a double
 *   data   the term's shared numbers, for orr_curve */
#ifndef ORRERY_KERNEL_TERM_H
#define ORRERY_KERNEL_TERM_H

#include <orrery/kernel/force.h>

#define ORR_UNUSED __attribute__((unused))

#define ORR_TERM_FIELDS(X) X(READS, orr_real, term_data) X(VALUE, double, timestep) X(VALUE, int32_t, energy_index)
#define ORR_TIME_OF(args) ((double)(args)->launch.step * (args)->timestep)
#define ORR_TERM_INPUTS ORR_UNUSED term_parameters p, ORR_UNUSED double t, ORR_UNUSED const orr_real *data

#define ORR_PARAMETER_MEMBER(name, ...) orr_real name;
#define ORR_PARAMETER_INDEX(name, ...) term_column_##name,
#define ORR_PARAMETER_ROW(name, unit_text, help_text, ...) \
  {#name, .unit = (unit_text), .help = (help_text), __VA_ARGS__},

/* Defines term_parameters, term_columns and term_load. Rows are aligned so that a GPU reads four words at once. */
#define ORR_TERM_DECLARATIONS(geometry, PARAMETERS)                                       \
  enum { PARAMETERS(ORR_PARAMETER_INDEX) term_columns };                                  \
  typedef struct ORR_ALIGNED((term_columns <= 2 ? term_columns : 4) * sizeof(orr_real)) { \
    PARAMETERS(ORR_PARAMETER_MEMBER)                                                      \
  } term_parameters;                                                                      \
  ORR_FUNCTION term_parameters term_load(const orr_real *row) {                           \
    return *(const term_parameters *)row;                                                 \
  }                                                                                       \
  ORR_TERM_TABLE(geometry, PARAMETERS)

/* Defines orr_op.evaluate, whose body sees `point` and `parameters`. */
#if ORR_DOUBLE && !ORR_GPU
#define ORR_EVALUATION(...)                                              \
  static orr_term_value term_evaluate(const orr_term_point *point) {     \
    term_parameters parameters;                                          \
    __builtin_memcpy(&parameters, point->parameters, sizeof parameters); \
    __VA_ARGS__;                                                         \
  }
#define ORR_EVALUATE term_evaluate
#else
#define ORR_EVALUATION(...)
#define ORR_EVALUATE NULL
#endif

/* ORR_TERM_PLUGIN(name, summary, further members of orr_term); ends the file.
 * ORR_DERIVE(name) { p->... } defines a function for orr_term.derive, which runs once for each row, on the host. */
#if ORR_HOST
#include <orrery/plugin.h>
#define ORR_TERM_TABLE(geometry, PARAMETERS) \
  enum { term_geometry = (geometry) };       \
  static const orr_term_parameter term_table[] = {PARAMETERS(ORR_PARAMETER_ROW){0}};
#define ORR_TERM_PLUGIN(name_text, summary_text, ...)                                                           \
  static const orr_term term_interface = {                                                                      \
      .geometry = (orr_geometry)term_geometry, .columns = term_columns, .parameters = term_table, __VA_ARGS__}; \
  ORR_PLUGIN(.kind = ORR_TERM, .name = (name_text), .summary = (summary_text), .interface = &term_interface)
#define ORR_DERIVE(name)                          \
  static void name##_by_name(term_parameters *p); \
  static void name(double *row) {                 \
    term_parameters p;                            \
    memcpy(&p, row, term_columns * sizeof *row);  \
    name##_by_name(&p);                           \
    memcpy(row, &p, term_columns * sizeof *row);  \
  }                                               \
  static void name##_by_name(term_parameters *p)
#else
#define ORR_TERM_TABLE(geometry, PARAMETERS)
#define ORR_TERM_PLUGIN(...) typedef int term_has_no_host_code
#define ORR_DERIVE(name) ORR_FUNCTION void name(term_parameters *p)
#endif

typedef struct {
  orr_real energy, slope;
} orr_curve_point;

/* The spline that a parameter with `is_curve` names, continued by straight lines at both ends. It is stored as its
 * first x, its intervals per unit of x, their number and a spare word, then four coefficients for each interval. */
ORR_FUNCTION orr_curve_point orr_curve(const orr_real *data, orr_real curve, orr_real x) {
  const int start = (int)curve;
  const orr_real density = data[start + 1], intervals = data[start + 2], place = (x - data[start]) * density;
  const orr_real inside = orr_min(orr_max(place, 0), intervals); /* 0 for NaN */
  const int interval = (int)orr_min(inside, intervals - 1), first = start + 4 + 4 * interval;
  const orr_real u = inside - (orr_real)interval, c1 = data[first + 1], c2 = data[first + 2], c3 = data[first + 3];
  const orr_real slope = c1 + u * (2 * c2 + 3 * u * c3);
  const orr_curve_point point = {data[first] + u * (c1 + u * (c2 + u * c3)) + slope * (place - inside),
                                 slope * density};
  return point;
}

#endif
