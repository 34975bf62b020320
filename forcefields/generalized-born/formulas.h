/* formulas.h: the generalized Born models. docs/implicit-solvent.md has the equations and their sources.
 * An atom's integral is that of 1 / (4 pi r^4) over the solute outside its own sphere, in 1/nm. */
#ifndef BORN_FORMULAS_H
#define BORN_FORMULAS_H

#include "lanes.h"
#include "layout.h"

#define SURFACE_TENSION ORR_R(28.3919551) /* times 4 pi, kJ/mol/nm^2 */
#define LEAST_INVERSE_BORN ORR_R(1e-3)    /* 1/nm; the overlapping spheres of hct can take it below zero */

/* A part of an integral, and its derivative by r over r. */
typedef struct {
  reals value, slope_over_r;
} descreening;

/* A sphere that is far away. These five terms also define what the negative radius of gbn2's sulfur means. */
ORR_FUNCTION descreening far_sphere(reals inverse_r, reals scaled_radius) {
  const reals inverse_r2 = inverse_r * inverse_r, square = scaled_radius * scaled_radius, x = square * inverse_r2;
  const reals leading = square * scaled_radius * (inverse_r2 * inverse_r2);
  reals value = broadcast(5.0 / 11), slope = broadcast(-12 * 5.0 / 11);
  ORR_UNROLLED (int k = 4; k > 0; k--) {
    const orr_real coefficient = ORR_R(k) / ORR_R(2 * k + 1);
    value = value * x + coefficient, slope = slope * x - ORR_R(2 * k + 2) * coefficient;
  }
  const descreening sphere = {leading * value, leading * inverse_r2 * slope};
  return sphere;
}

/* A sphere at any distance from an atom of this `radius`; it may overlap the atom or enclose it. */
ORR_FUNCTION descreening any_sphere(reals r, reals inverse_r, reals radius, reals scaled_radius) {
  const reals outer = r + scaled_radius, inner = lanes_max(radius, lanes_abs(r - scaled_radius));
  const reals shared = 1 / (inner * outer), inverse_inner = outer * shared, inverse_outer = inner * shared;
  const reals shell = inverse_inner - inverse_outer, squares = shell * (inverse_inner + inverse_outer) * ORR_R(0.125);
  const reals logarithm = lanes_log(inner * inverse_outer) * inverse_r * ORR_R(0.25);
  const reals ratio = scaled_radius * inverse_r,
              enclosed = keep(radius < scaled_radius - r, 1 / radius - inverse_inner);
  const reals value = shell * ORR_R(0.5) - (r - scaled_radius * ratio) * squares + logarithm + enclosed;
  const reals slope = -(1 + ratio * ratio) * squares - logarithm * inverse_r;

  const descreening series = far_sphere(inverse_r, scaled_radius);
  const mask is_far =
      (r > lanes_max(SERIES_START(ORR_DOUBLE) * scaled_radius, radius + scaled_radius)) | (scaled_radius <= 0);
  const descreening sphere = {choose(is_far, series.value, keep(outer > radius, value)),
                              choose(is_far, series.slope_over_r, keep(outer > radius, slope * inverse_r))};
  return sphere;
}

/* Adds the neck between two spheres, which reaches its greatest `height` at `distance`. */
ORR_FUNCTION descreening plus_neck(descreening sum, reals r, reals inverse_r, reals distance, reals height) {
  const reals x = (r - distance) * 10, x2 = x * x, x4 = x2 * x2; /* the fit is in angstroms */
  const reals shape = 1 / (1 + x2 * (1 + ORR_R(0.3) * x4)), value = height * shape;
  sum.value += value;
  sum.slope_over_r -= value * shape * x * (20 + 18 * x4) * inverse_r;
  return sum;
}

typedef struct {
  reals born, inverse; /* nm and 1/nm */
  reals growth;        /* d ln(born) / d integral */
} born_radius;

ORR_FUNCTION born_radius born_from_inverse(reals inverse, reals fall) {
  const reals bounded = lanes_max(inverse, broadcast(LEAST_INVERSE_BORN)), born = 1 / bounded;
  const born_radius result = {born, bounded, keep(inverse > LEAST_INVERSE_BORN, born * fall)};
  return result;
}

ORR_FUNCTION born_radius plain_born_radius(reals integral, reals radius) {
  return born_from_inverse(1 / radius - integral, broadcast(1));
}

ORR_FUNCTION born_radius rescaled_born_radius(reals integral, reals radius, orr_real offset, reals alpha, reals beta,
                                              reals gamma) {
  const reals psi = integral * radius, inverse_full_radius = 1 / (radius + offset);
  const reals burial = lanes_tanh(psi * (alpha - psi * (beta - psi * gamma)));
  const reals rise = (1 - burial * burial) * (alpha - psi * (2 * beta - 3 * psi * gamma)) * radius;
  return born_from_inverse(1 / radius - burial * inverse_full_radius, rise * inverse_full_radius);
}

/* It goes as the Born radius to the power -6. */
ORR_FUNCTION reals surface_energy(reals full_radius, reals inverse_born) {
  const reals accessible = full_radius + ORR_R(PROBE_RADIUS), ratio = full_radius * inverse_born;
  const reals cube = ratio * ratio * ratio;
  return SURFACE_TENSION * accessible * accessible * cube * cube;
}

/* The two scales are Coulomb's constant over each dielectric constant. */
typedef struct {
  orr_real solute_scale, solvent_scale;
  orr_real kappa; /* 1/nm */
} solvent_medium;

typedef struct {
  reals energy, force_over_r;
  reals response; /* d energy / d ln(born), which is the same for both atoms */
} polarization;

/* Two charges, from the products of their charges, their Born radii and the inverses of those. */
ORR_FUNCTION polarization polarize(solvent_medium medium, bool has_salt, reals r2, reals charges, reals borns,
                                   reals inverse_borns) {
  const reals quarter = r2 * ORR_R(0.25), overlap = lanes_exp(-quarter * inverse_borns);
  const reals f2 = r2 + borns * overlap, inverse_f = lanes_rsqrt(f2), bare = charges * inverse_f;
  reals energy = bare * (medium.solvent_scale - medium.solute_scale), slope = -energy; /* by ln(f) */
  if (has_salt) {
    const reals exponent = medium.kappa * f2 * inverse_f, screened = medium.solvent_scale * lanes_exp(-exponent);
    energy = bare * (screened - medium.solute_scale);
    slope = -energy - bare * screened * exponent;
  }
  const reals slope_over_f = slope * inverse_f * inverse_f, overlapping = slope_over_f * overlap;
  const polarization pair = {energy, overlapping * ORR_R(0.25) - slope_over_f,
                             overlapping * (borns + quarter) * ORR_R(0.5)};
  return pair;
}

#endif
