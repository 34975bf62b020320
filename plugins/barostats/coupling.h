/* coupling.h: the barostats' common kernel code: which axes change together, and scaling the box. */
#include <orrery/kernel.h>
#include <orrery/kernel/ramp.h>
#include <orrery/kernel/random.h>
#include <orrery/kernel/thermo.h>

/* Each is one less than the number of ways in which the box can change. */
enum { ISOTROPIC, SEMI_ISOTROPIC, ANISOTROPIC };

typedef struct {
  orr_ramp pressure, surface_tension /* bar nm */, temperature;
} bath_schedules;

#define BATH_FIELDS(X) \
  X(VALUE, int32_t, coupling) X(READS, bath_schedules, bath) X(VALUE, int64_t, first_step) X(VALUE, int64_t, seed)

/* The axes from `first` up to `end`, which share one factor. */
typedef struct {
  int first, end;
} axis_range;

/* `mode` runs from 0 to `coupling`. */
ORR_FUNCTION axis_range axes_of(int coupling, int mode) {
  const axis_range axes = {coupling == SEMI_ISOTROPIC ? 2 * mode : mode, mode == coupling             ? 3
                                                                         : coupling == SEMI_ISOTROPIC ? 2
                                                                                                      : mode + 1};
  return axes;
}

/* Factors on x, y and z. */
typedef struct {
  double x, y, z;
} stretch;

ORR_FUNCTION void set_factor(stretch *factors, axis_range axes, double factor) {
  if (axes.first == 0) factors->x = factor;
  if (axes.first <= 1 && axes.end > 1) factors->y = factor;
  if (axes.end == 3) factors->z = factor;
}

/* With mu those factors: mu - 1 and 1 / mu - 1. */
typedef struct {
  orr_vec growth, shrinkage;
} box_scaling;

/* Scales the components of every box vector, which keeps a reduced box reduced. */
ORR_FUNCTION box_scaling stretch_box(orr_box *box, stretch by) {
  double *edges = box->edges;
  edges[0] *= by.x, edges[3] *= by.x, edges[4] *= by.x;
  edges[1] *= by.y, edges[5] *= by.y;
  edges[2] *= by.z;
  orr_refresh_box(box);
  const box_scaling scaling = {{ORR_R(by.x - 1), ORR_R(by.y - 1), ORR_R(by.z - 1)},
                               {ORR_R(1 / by.x - 1), ORR_R(1 / by.y - 1), ORR_R(1 / by.z - 1)}};
  return scaling;
}

ORR_FUNCTION double area_of(const orr_box *box) {
  return box->edges[0] * box->edges[1];
}

ORR_FUNCTION double volume_of(const orr_box *box) {
  return area_of(box) * box->edges[2];
}

ORR_FUNCTION orr_vec by_axis(orr_vec factors, orr_vec v) {
  return orr_vector(factors.x * v.x, factors.y * v.y, factors.z * v.z);
}
