/* methods.c: the families of settings, and what to expect of each at a given resolution. */
#include "pme.h"

/* Rows hold values at these resolutions, which rise by a factor of sqrt(2): 3.5, 4.95, 7, 9.9 and 14. */
enum { KNOTS = 5 };

typedef struct {
  int support;
  double error[KNOTS];    /* as measured on a protein in water, in millionths of the probe's force scale */
  const pme_split *split; /* with `window`: a tuned pair; NULL for prolates */
  const pme_window *window;
  double split_bandwidth[KNOTS], window_bandwidth[KNOTS]; /* those that gave the least error */
} method;

static const method methods[PME_METHODS] = {
    {4, {830, 197, 134, 112, 92}, .split = &pme_split_a, .window = &pme_window_a},
    {5, {442, 48, 30, 25, 22}, .split = &pme_split_b, .window = &pme_window_b},
    {5, {288, 96, 28, 13, 7.2}, NULL, NULL, {11.25, 12.6, 13.95, 14.55, 14.55}, {8.1, 9.3, 10.1, 10.8, 11.5}},
    {6, {135, 22, 5.0, 1.4, 0.58}, NULL, NULL, {11.5, 13.9, 15.8, 16.95, 17.35}, {9.1, 10.9, 12.1, 13.25, 14.0}},
    {7,
     {101, 7.4, 0.94, 0.18, 0.061},
     NULL,
     NULL,
     {11.75, 14.7, 17.15, 19.35, 20.05},
     {10.2, 12.15, 13.95, 15.3, 16.5}},
    {8, {96, 3.8, 0.27, 0.028, 0.0083}, NULL, NULL, {11.75, 15.5, 18.5, 21.0, 22.25}, {11.7, 13.1, 15.4, 17.3, 18.9}},
};

/* A power law between knots, and constant past the last. */
static double look_up(const double row[KNOTS], double resolution) {
  const double place = fmin(2 * log2(resolution / PME_LEAST_RESOLUTION), KNOTS - 1);
  const int below = orr_min_int((int)place, KNOTS - 2);
  return row[below] * pow(row[below + 1] / row[below], place - below);
}

int pme_method_support(int index) {
  return methods[index].support;
}

double pme_expected_error(int index, double resolution) {
  return 1e-6 * look_up(methods[index].error, resolution);
}

pme_setting pme_make_setting(int index, pme_mesh mesh) {
  const method *chosen = &methods[index];
  pme_setting setting = {.size = {mesh.size[0], mesh.size[1], mesh.size[2]}};
  setting.split = chosen->split ? *chosen->split : pme_prolate_split(look_up(chosen->split_bandwidth, mesh.resolution));
  setting.window = chosen->window
                       ? *chosen->window
                       : pme_prolate_window(chosen->support, look_up(chosen->window_bandwidth, mesh.resolution));
  return setting;
}
