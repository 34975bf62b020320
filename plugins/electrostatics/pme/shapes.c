/* shapes.c: splits of Coulomb's law and windows for the mesh: two tuned pairs, and prolate spheroidal ones. */
#include "pme.h"

/* Least-squares fits to the forces in a solvated protein, with 4.63 mesh spacings to the cutoff. */
const pme_split pme_split_a = {6, {1, -1.8302441, 1.1919230, -0.4517203, 0.1019703, -0.0119289}};
const pme_split pme_split_b = {8, {1, -1.9230117, 1.4126136, -0.6593921, 0.2101351, -0.0468836, 0.0072709, -0.0007322}};

/* clang-format off */
const pme_window pme_window_a = {4, 4, {{
    [0 * MESH_PIECE_TERMS] = 0.03744729, 0.08101968, 0.06314353, 0.01852427, -0.00104686,
    [1 * MESH_PIECE_TERMS] = 0.46255271, 0.25727896, -0.06314353, -0.05591081, 0.00104686}}};
const pme_window pme_window_b = {5, 4, {{
    [0 * MESH_PIECE_TERMS] = 0.00885403, 0.02318002, 0.02268936, 0.01013379, 0.00177043,
    [1 * MESH_PIECE_TERMS] = 0.22283422, 0.20368514, 0.03465933, -0.02031277, -0.00749355,
    [2 * MESH_PIECE_TERMS] = 0.53662351, 0, -0.11469739, 0, 0.01144624}}};
/* clang-format on */

enum { PROLATE_TERMS = 32, INVERSE_ITERATIONS = 40 };

/* The prolate function of order 0, as coefficients of L_0, L_2, ... with the first equal to 1. In normalized Legendre
 * polynomials its differential operator is tridiagonal and positive, and the function is the lowest eigenvector. */
static void expand_prolate(double bandwidth, double series[PROLATE_TERMS]) {
  double pivot[PROLATE_TERMS], coupling[PROLATE_TERMS];
  const double c2 = bandwidth * bandwidth;
  for (int k = 0; k < PROLATE_TERMS; k++) {
    const double n = 2.0 * k;
    coupling[k] = c2 * (n + 1) * (n + 2) / ((2 * n + 3) * sqrt((2 * n + 1) * (2 * n + 5)));
    pivot[k] = n * (n + 1) + c2 * (2 * n * (n + 1) - 1) / ((2 * n - 1) * (2 * n + 3));
    if (k > 0) pivot[k] -= coupling[k - 1] * coupling[k - 1] / pivot[k - 1];
    series[k] = k == 0;
  }
  for (int iteration = 0; iteration < INVERSE_ITERATIONS; iteration++) {
    for (int k = 1; k < PROLATE_TERMS; k++) series[k] -= coupling[k - 1] / pivot[k - 1] * series[k - 1];
    series[PROLATE_TERMS - 1] /= pivot[PROLATE_TERMS - 1];
    for (int k = PROLATE_TERMS - 2; k >= 0; k--) series[k] = (series[k] - coupling[k] * series[k + 1]) / pivot[k];
    for (int k = PROLATE_TERMS - 1; k >= 0; k--) series[k] /= series[0];
  }
  for (int k = 0; k < PROLATE_TERMS; k++) series[k] *= sqrt(4.0 * k + 1);
}

static double value_at_end(const double *series, int terms) {
  double sum = 0;
  for (int k = 0; k < terms; k++) sum += series[k];
  return sum;
}

/* The prolate's value at its end sets the split's error, so terms of about that size are not worth their cost. */
pme_split pme_prolate_split(double bandwidth) {
  double series[PROLATE_TERMS];
  expand_prolate(bandwidth, series);
  const double negligible = 2 * value_at_end(series, PROLATE_TERMS);
  pme_split split = {.terms = PME_MAX_TERMS, .legendre = {1}};
  while (fabs(series[split.terms - 1]) < negligible) split.terms--;
  const double lowered_mean = 1 - value_at_end(series, split.terms);
  for (int k = 1; k < split.terms; k++) split.legendre[k] = series[k] / lowered_mean;
  return split;
}

/* The share of a series' integral over [-1, 1] that lies below x. */
static double share_below(const double series[PROLATE_TERMS], double x) {
  if (fabs(x) >= 1) return x > 0;
  double legendre[2 * PROLATE_TERMS], integral = x + 1;
  pme_legendre(x, 2 * PROLATE_TERMS, legendre);
  for (int n = 2; n < 2 * PROLATE_TERMS; n += 2)
    integral += series[n / 2] * (legendre[n + 1] - legendre[n - 1]) / (2 * n + 1);
  return integral / 2;
}

/* Turns values at `nodes` into the coefficients of the polynomial through them, by way of Newton's form. */
static void interpolate(int degree, const double *nodes, double *values) {
  for (int order = 1; order <= degree; order++)
    for (int k = degree; k >= order; k--) values[k] = (values[k] - values[k - 1]) / (nodes[k] - nodes[k - order]);
  for (int order = degree - 1; order >= 0; order--)
    for (int k = order; k < degree; k++) values[k] -= nodes[order] * values[k + 1];
}

/* A prolate one cell narrower than the support, averaged over a cell: that makes the weights add up to 1, so that a
 * constant potential exerts no force. The nodes include each piece's ends, which keeps the window continuous. */
pme_window pme_prolate_window(int support, double bandwidth) {
  pme_window window = {.support = support, .degree = support};
  double series[PROLATE_TERMS], nodes[MESH_PIECE_TERMS];
  expand_prolate(bandwidth, series);
  for (int k = 0; k <= window.degree; k++) nodes[k] = cos(ORR_PI * k / window.degree);
  for (int j = 0; 2 * j < support; j++) {
    double *piece = window.pieces.coefficient + (ptrdiff_t)j * MESH_PIECE_TERMS;
    for (int k = 0; k <= window.degree; k++) {
      const double half_cells = nodes[k] + 2 * j + 1 - support;
      piece[k] =
          share_below(series, (half_cells + 1) / (support - 1)) - share_below(series, (half_cells - 1) / (support - 1));
    }
    interpolate(window.degree, nodes, piece);
  }
  return window;
}
