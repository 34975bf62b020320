/* kernels.h: a bias that is interpolated on a grid, and the hills that are added to it. */
#include <orrery/kernel/bias.h>

#include "layout.h"

#define MEAN_SCALE 1048576.0 /* for the digits that a sum would lose */

/* The four points about a place, and their weights in the cubic of Catmull and Rom, whose slope is continuous. */
typedef struct {
  int index[4];
  double weight[4], slope[4];
  bool is_outside;
} stencil;

ORR_FUNCTION stencil stencil_at(grid_axis axis, double s) {
  const int size = (int)axis.size;
  const double density = 1 / axis.spacing, place = (s - axis.first) * density;
  const double inside = axis.period > 0 ? place - axis.size * floor(place / axis.size) : fmin(fmax(place, 1), size - 2);
  const int cell = orr_min_int(orr_max_int((int)inside, 0), axis.period > 0 ? size - 1 : size - 3);
  const bool is_outside = !(axis.period > 0 || fabs(inside - place) < 1e-4);
  const double u = inside - cell, rate = is_outside ? 0 : density / 2;
  const stencil found = {
      {cell > 0 ? cell - 1 : size - 1, cell, cell + 1 < size ? cell + 1 : 0,
       cell + 2 < size ? cell + 2 : cell + 2 - size},
      {u * (u * (2 - u) - 1) / 2, 1 + u * u * (3 * u - 5) / 2, u * (1 + u * (4 - 3 * u)) / 2, u * u * (u - 1) / 2},
      {rate * (u * (4 - 3 * u) - 1), rate * u * (9 * u - 10), rate * (1 + u * (8 - 9 * u)), rate * u * (3 * u - 2)},
      is_outside};
  return found;
}

#define GRID_FIELDS(X) ORR_INPUT_FIELDS(X) X(READS, grid_axis, axes) X(VALUE, double, thermal_energy)

/* An axis that the grid lacks has one point, of weight 1. */
#define EACH_POINT(k, args, axis)      \
  ORR_UNROLLED (int k = 0; k < 4; k++) \
    if (k == 0 || (axis) < (args)->input_count)

/* Beyond the grid, the bias stays as it is at the edge. Only a trial may go there. */
#define BIAS_FIELDS(X) \
  GRID_FIELDS(X) ORR_BIAS_FIELDS(X) X(READS, double, grid) X(READS, hill_totals, totals) X(CONSTANT, int32_t, advances)
ORR_SCALAR_OP(bias, BIAS_FIELDS) {
  const stencil lone = {{0, 0, 0, 0}, {1, 0, 0, 0}, {0, 0, 0, 0}, false};
  stencil on[MAX_AXES] = {lone, lone, lone};
  int size[MAX_AXES] = {1, 1, 1};
  ORR_UNROLLED (int axis = 0; axis < MAX_AXES; axis++) {
    if (axis >= args->input_count) continue;
    on[axis] = stencil_at(args->axes[axis], args->readings[args->inputs[args->first_input + axis]]);
    size[axis] = (int)args->axes[axis].size;
    if (args->advances && on[axis].is_outside) orr_raise(args->launch, FAULT_OFF_GRID, -1, axis);
  }
  double energy = 0, slope[MAX_AXES] = {0, 0, 0};
  EACH_POINT(i, args, 0) EACH_POINT(j, args, 1) {
    const double *line = args->grid + (int64_t)(on[0].index[i] * size[1] + on[1].index[j]) * size[2];
    double value = 0, rise = 0;
    EACH_POINT(k, args, 2)
    value += on[2].weight[k] * line[on[2].index[k]], rise += on[2].slope[k] * line[on[2].index[k]];
    energy += on[0].weight[i] * on[1].weight[j] * value;
    slope[0] += on[0].slope[i] * on[1].weight[j] * value;
    slope[1] += on[0].weight[i] * on[1].slope[j] * value;
    slope[2] += on[0].weight[i] * on[1].weight[j] * rise;
  }
  ORR_UNROLLED (int axis = 0; axis < MAX_AXES; axis++)
    if (axis < args->input_count) args->slopes[args->inputs[args->first_input + axis]] += (orr_real)slope[axis];
  ORR_STORE_BIAS_ENERGY(args, energy);
  args->readings[args->reading + 1] = args->thermal_energy * (args->totals->log_biased - args->totals->log_plain);
  args->readings[args->reading + 2] = args->totals->work;
}

/* `tempering` is 1 / (bias_factor - 1). These two read "position" only in order to follow the update: a step that gets
 * so far is not run again. */
#define HILL_FIELDS(X)         \
  GRID_FIELDS(X)               \
  X(READS, orr_site, position) \
  X(READS, double, readings)   \
  X(VALUE, int32_t, reading)   \
  X(VALUE, double, height)     \
  X(VALUE, double, tempering)
#define HILL_HEIGHT(args) \
  ((args)->height * exp(-(args)->tempering * (args)->readings[(args)->reading] / (args)->thermal_energy))

/* The means are taken relative to the last ones, so no exponential overflows. */
#define ADD_FIELDS(X) \
  HILL_FIELDS(X) X(WRITES, double, grid) X(READS, hill_totals, totals) X(ADDS, orr_sum, means) X(VALUE, double, share)
ORR_ITEM_OP(add_hill, ADD_FIELDS) {
  double square = 0;
  bool is_spare = false;
  for (int k = args->input_count - 1, rest = item; k >= 0; k--) {
    const grid_axis axis = args->axes[k];
    const int size = (int)axis.size, index = rest % size;
    double apart = axis.first + index * axis.spacing - args->readings[args->inputs[args->first_input + k]];
    if (axis.period > 0) apart -= axis.period * rint(apart / axis.period);
    square += apart * apart / (axis.width * axis.width);
    is_spare |= axis.period == 0 && (index == 0 || index == size - 1);
    rest /= size;
  }
  const double reduced = (args->grid[item] += HILL_HEIGHT(args) * exp(-square / 2)) / args->thermal_energy;
  const double weight = is_spare ? 0 : MEAN_SCALE * args->share;
  orr_add_to_sum(args->means, weight * exp((1 + args->tempering) * reduced - args->totals->log_biased));
  orr_add_to_sum(args->means + 1, weight * exp(args->tempering * reduced - args->totals->log_plain));
}

#define COUNT_FIELDS(X) HILL_FIELDS(X) X(WRITES, hill_totals, totals) X(READS, orr_sum, means)
ORR_SCALAR_OP(count_hill, COUNT_FIELDS) {
  args->totals->log_biased += log(orr_sum_value(args->means[0]) / MEAN_SCALE);
  args->totals->log_plain += log(orr_sum_value(args->means[1]) / MEAN_SCALE);
  args->totals->work += HILL_HEIGHT(args);
}
