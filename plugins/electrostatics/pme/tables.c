/* tables.c: turns a split and a window into the polynomials, tables and constants that kernels use. */
#include "pme.h"

/* Gauss-Legendre quadrature on [0, 1]; exact to rounding for a split times the fastest cosine of the table. */
enum { NODES = 56 };

typedef struct {
  double x[NODES], weight[NODES];
} quadrature;

static quadrature make_quadrature(void) {
  quadrature rule;
  for (int k = 0; k < NODES; k++) {
    double root = cos(ORR_PI * (k + 0.75) / (NODES + 0.5)), slope = 0, legendre[NODES + 1];
    for (int iteration = 0; iteration < 5; iteration++) {
      pme_legendre(root, NODES + 1, legendre);
      slope = NODES * (legendre[NODES - 1] - root * legendre[NODES]) / (1 - root * root);
      root -= legendre[NODES] / slope;
    }
    rule.x[k] = (1 + root) / 2;
    rule.weight[k] = 1 / ((1 - root * root) * slope * slope);
  }
  return rule;
}

pme_polynomials pme_pair_polynomials(const pme_split *split, double cutoff) {
  double powers[PME_MAX_TERMS] = {0}, constant = 1; /* chi by powers of x^2; L_2n(0) */
  for (int n = 0; n < split->terms; n++) {
    double term = split->legendre[n] * constant;
    for (int j = 0; j <= n; j++) {
      powers[j] += term;
      term *= -(double)(n - j) * (2 * n + 2 * j + 1) / ((j + 1) * (2 * j + 1));
    }
    constant *= -(2 * n + 1.0) / (2 * n + 2);
  }
  pme_polynomials polynomials = {{0}, {0}};
  for (int j = 0; j < split->terms; j++) {
    polynomials.energy[j] = powers[j] / (2 * j + 1) / pow(cutoff, 2 * j + 1);
    if (j > 0) polynomials.force[j - 1] = -2 * j * polynomials.energy[j];
  }
  return polynomials;
}

double pme_background(const pme_split *split, double cutoff, double net_charge) {
  return -ORR_PI * ORR_COULOMB * net_charge * net_charge * cutoff * cutoff * (1.0 / 3 + 2 * split->legendre[1] / 15);
}

static double split_at(const pme_split *split, double x) {
  double legendre[2 * PME_MAX_TERMS], sum = 0;
  pme_legendre(x, 2 * PME_MAX_TERMS, legendre);
  for (int n = 0; n < 2 * split->terms; n += 2) sum += split->legendre[n / 2] * legendre[n];
  return sum;
}

/* X(kappa) is the integral of chi(x) cos(kappa x) over [0, 1]. The cubics match it and its slope at each step. */
void pme_tabulate_transform(const pme_split *split, mesh_cubic table[MESH_TRANSFORM_STEPS]) {
  const quadrature rule = make_quadrature();
  double value[MESH_TRANSFORM_STEPS + 1] = {0}, slope[MESH_TRANSFORM_STEPS + 1] = {0};
  for (int k = 0; k < NODES; k++) {
    const double amplitude = rule.weight[k] * split_at(split, rule.x[k]), rate = rule.x[k] / MESH_STEPS_PER_KAPPA;
    for (int step = 0; step <= MESH_TRANSFORM_STEPS; step++) {
      value[step] += amplitude * cos(rate * step);
      slope[step] -= amplitude * rate * sin(rate * step);
    }
  }
  for (int step = 0; step < MESH_TRANSFORM_STEPS; step++) {
    const double rise = value[step + 1] - value[step];
    table[step] = (mesh_cubic){value[step], slope[step], 3 * rise - 2 * slope[step] - slope[step + 1],
                               slope[step] + slope[step + 1] - 2 * rise};
  }
}

/* U: the integral of the window times cos(angle y), with y in cells from its middle. */
static double window_transform(const pme_window *window, const quadrature *rule, double angle) {
  double sum = 0;
  for (int k = 0; k < NODES; k++) {
    double weights[MESH_MAX_SUPPORT] = {0};
    mesh_weights(&window->pieces, window->support, window->degree, 2 * rule->x[k] - 1, weights);
    for (int j = 0; j < window->support; j++)
      sum += rule->weight[k] * weights[j] * cos(angle * (rule->x[k] + j - window->support / 2.0));
  }
  return sum;
}

/* A Nyquist mode stands for both +k and -k along its axis, which differ in length in a skewed box, so it is dropped. */
void pme_tabulate_deconvolution(const pme_setting *setting, double *table) {
  const quadrature rule = make_quadrature();
  for (int axis = 0; axis < 3; table += setting->size[axis++]) {
    const int size = setting->size[axis];
    table[size / 2] = 0;
    for (int index = 0; index < size / 2; index++) {
      const double transform = window_transform(&setting->window, &rule, 2 * ORR_PI * index / size);
      table[index] = table[(size - index) % size] = 1 / (transform * transform);
    }
  }
}

double pme_charge_scale(const pme_window *window, double largest_charge, bool is_double) {
  double weights[MESH_MAX_SUPPORT] = {0};
  mesh_weights(&window->pieces, window->support, window->degree, window->support % 2 ? 0 : -1, weights);
  const double peak = weights[window->support / 2];
  /* The floor keeps the scale of vanishing charges finite, and the margin covers rounding and ripples in the window. */
  const double largest_addition = 1.01 * fmax(largest_charge, 1e-6) * peak * peak * peak;
  return exp2(floor(log2(MESH_ADDITION_LIMIT(is_double) / largest_addition)));
}
