/* passes.h: what each of the three passes over all pairs loads, computes and adds. The files tiles_*.h walk the pairs.
 *   PASS_RADII    sums each atom's integral
 *   PASS_ENERGY   gives the energy, the forces at fixed Born radii, and each atom's response, d energy / d ln(born)
 *   PASS_CHAIN    gives the forces that act through the Born radii
 * A step for one atom is repeated wherever that atom is loaded, and each sum is cleared by a pass that has no use for
 * it, so there are no other launches. */
#ifndef BORN_PASSES_H
#define BORN_PASSES_H

#include "formulas.h"

typedef enum { PASS_RADII, PASS_ENERGY, PASS_CHAIN } born_pass;

/* Nearer than this (nm^2), an atom is taken to meet itself. */
#define LEAST_R2 ORR_R(1e-6)

#define COMMON_FIELDS(X)                               \
  X(READS, orr_box, box)                               \
  X(READS, orr_site, position)                         \
  X(READS, orr_real, born_columns)                     \
  X(VALUE, int32_t, atom_count)                        \
  X(VALUE, int32_t, tile_count)                        \
  X(VALUE, orr_real, radius_offset)                    \
  X(VALUE, orr_real, integral_scale) /* counts in 1 */ \
  X(VALUE, orr_real, response_scale)                   \
  X(VALUE, orr_real, cutoff)                           \
  X(CONSTANT, int32_t, has_cutoff)

#define SPHERE_FIELDS(X)                                                      \
  X(READS, orr_real, born_necks)                                              \
  X(VALUE, orr_real, far_distance) /* beyond it far_sphere is all there is */ \
  X(CONSTANT, int32_t, has_necks)

#define MEDIUM_FIELDS(X)                \
  X(VALUE, solvent_medium, born_medium) \
  X(VALUE, int32_t, rescales_radii)     \
  X(VALUE, int32_t, has_surface)        \
  X(VALUE, int32_t, energy_index)       \
  X(CONSTANT, int32_t, has_salt)

#define RESULT_FIELDS(X) ORR_FORCE_FIELDS(X) ORR_ENERGY_FIELDS(X) X(READS, int32_t, slot_of_atom)

#define PASSED_FIELDS(X, INTEGRALS, RESPONSES, GROWTH) \
  X(INTEGRALS, orr_fixed, born_integrals)              \
  X(RESPONSES, orr_fixed, born_responses)              \
  X(GROWTH, orr_real, born_growth)

#define RADII_FIELDS(X) COMMON_FIELDS(X) SPHERE_FIELDS(X) PASSED_FIELDS(X, ADDS, WRITES, READS)
#define ENERGY_FIELDS(X) COMMON_FIELDS(X) MEDIUM_FIELDS(X) RESULT_FIELDS(X) PASSED_FIELDS(X, READS, ADDS, WRITES)
#define CHAIN_FIELDS(X) COMMON_FIELDS(X) SPHERE_FIELDS(X) RESULT_FIELDS(X) PASSED_FIELDS(X, WRITES, READS, READS)
#define EVERY_FIELD(X) \
  COMMON_FIELDS(X) SPHERE_FIELDS(X) MEDIUM_FIELDS(X) RESULT_FIELDS(X) PASSED_FIELDS(X, WRITES, WRITES, WRITES)

ORR_ARGUMENTS(born, EVERY_FIELD)

/* An atom in each lane. Padding stands where the last atom does, and acts on nothing. */
typedef struct {
  vectors at;                             /* nm from a nearby atom */
  reals radius, scaled_radius, neck_kind; /* not in PASS_ENERGY */
  reals charge, born, inverse_born;       /* in PASS_ENERGY */
  reals weight;                           /* in PASS_CHAIN: d energy / d integral */
} born_atoms;

/* Runs COPY(member) for all that a pass needs of an atom. */
#define EACH_ATOM_MEMBER(args, pass, COPY)                                 \
  do {                                                                     \
    COPY(at.x), COPY(at.y), COPY(at.z);                                    \
    if (pass == PASS_ENERGY) COPY(charge), COPY(born), COPY(inverse_born); \
    if (pass != PASS_ENERGY) COPY(radius), COPY(scaled_radius);            \
    if (pass != PASS_ENERGY && args->has_necks) COPY(neck_kind);           \
    if (pass == PASS_CHAIN) COPY(weight);                                  \
  } while (0)

typedef struct {
  vectors force;
  reals scalar; /* the integral or the response */
} born_sums;

ORR_FUNCTION born_sums no_sums(void) {
  const born_sums zeros = {{broadcast(0), broadcast(0), broadcast(0)}, broadcast(0)};
  return zeros;
}

/* The tiles form a ring. Meeting number `ahead` x tile_count + `tile` is of that tile with the one so far ahead of it,
 * and the first tile_count (tile_count + 1) / 2 meetings hold each pair of tiles once. */
ORR_FUNCTION int tile_ahead(const born_args *args, int tile, int ahead) {
  return tile + ahead - (tile + ahead < args->tile_count ? 0 : args->tile_count);
}

ORR_FUNCTION reals load_column(const born_args *args, int column, int first) {
  return load_reals(args->born_columns + (column * args->tile_count * TILE_ATOMS + first));
}

ORR_FUNCTION born_radius load_born_radius(const born_args *args, int first) {
  const reals integral = load_counts(args->born_integrals + first) * (1 / args->integral_scale);
  const reals radius = load_column(args, COLUMN_RADIUS, first), alpha = load_column(args, COLUMN_ALPHA, first);
  const reals beta = load_column(args, COLUMN_BETA, first), gamma = load_column(args, COLUMN_GAMMA, first);
  if (!args->rescales_radii) return plain_born_radius(integral, radius);
  return rescaled_born_radius(integral, radius, args->radius_offset, alpha, beta, gamma);
}

ORR_FUNCTION born_atoms load_atoms(const born_args *args, born_pass pass, int first, vectors at, reals charge) {
  const reals zero = broadcast(0);
  born_atoms atoms = {at, zero, zero, zero, zero, zero, zero, zero};
  if (pass == PASS_ENERGY) {
    const born_radius radius = load_born_radius(args, first);
    atoms.charge = keep(lanes_below(first, args->atom_count), charge);
    atoms.born = radius.born, atoms.inverse_born = radius.inverse;
    return atoms;
  }
  atoms.radius = load_column(args, COLUMN_RADIUS, first);
  atoms.scaled_radius = load_column(args, COLUMN_SCALED_RADIUS, first);
  if (args->has_necks) atoms.neck_kind = load_column(args, COLUMN_NECK_KIND, first);
  if (pass == PASS_CHAIN)
    atoms.weight =
        load_counts(args->born_responses + first) * (1 / args->response_scale) * load_reals(args->born_growth + first);
  return atoms;
}

/* What is done just once for each atom. */
ORR_FUNCTION void tend_atoms(const born_args *args, born_pass pass, int first) {
  if (pass == PASS_RADII) clear_counts(args->born_responses + first);
  if (pass == PASS_CHAIN) clear_counts(args->born_integrals + first);
  if (pass != PASS_ENERGY) return;
  const born_radius radius = load_born_radius(args, first);
  store_reals(args->born_growth + first, radius.growth);
  if (!args->has_surface) return;
  const reals full_radius = load_column(args, COLUMN_RADIUS, first) + args->radius_offset;
  const reals energy = keep(lanes_below(first, args->atom_count), surface_energy(full_radius, radius.inverse));
  add_counts(args->born_responses + first, -6 * args->response_scale * energy);
  if (args->wants_energy) add_lanes_to_sum(args->energy + args->energy_index, energy);
}

typedef struct {
  vectors d; /* own less other */
  reals r2;
} separation;

ORR_FUNCTION separation separate(vectors own, vectors other) {
  const vectors d = {own.x - other.x, own.y - other.y, own.z - other.z};
  const separation apart = {d, d.x * d.x + d.y * d.y + d.z * d.z};
  return apart;
}

/* What each atom of a pair gains in its integral. */
typedef struct {
  descreening own, other;
} mutual_descreening;

ORR_FUNCTION descreening keep_descreening(mask where, descreening part) {
  const descreening kept = {keep(where, part.value), keep(where, part.slope_over_r)};
  return kept;
}

ORR_FUNCTION mutual_descreening descreen_far(const born_args *args, const born_atoms *own, const born_atoms *other,
                                             reals r2) {
  const reals inverse_r = lanes_rsqrt(r2),
              counted = args->has_cutoff ? keep(r2 < args->cutoff * args->cutoff, inverse_r) : inverse_r;
  const mutual_descreening both = {far_sphere(counted, other->scaled_radius), far_sphere(counted, own->scaled_radius)};
  return both;
}

ORR_FUNCTION mutual_descreening descreen_near(const born_args *args, const born_atoms *own, const born_atoms *other,
                                              reals r2) {
  const reals inverse_r = lanes_rsqrt(r2), r = r2 * inverse_r;
  mutual_descreening both = {any_sphere(r, inverse_r, own->radius, other->scaled_radius),
                             any_sphere(r, inverse_r, other->radius, own->scaled_radius)};
  if (args->has_necks) {
    const mask has_neck = r < own->radius + other->radius + (2 * args->radius_offset + ORR_R(NECK_GAP));
    const reals row = keep(has_neck, (own->neck_kind * ORR_R(NECK_KINDS) + other->neck_kind) * ORR_R(NECK_WORDS));
    const orr_real *seen = args->born_necks, *shown = seen + NECK_SIDE_WORDS;
    both.own = plus_neck(both.own, r, inverse_r, look_up(seen + NECK_DISTANCE, row), look_up(seen + NECK_HEIGHT, row));
    both.other =
        plus_neck(both.other, r, inverse_r, look_up(shown + NECK_DISTANCE, row), look_up(shown + NECK_HEIGHT, row));
  }
  mask counts = r2 > LEAST_R2;
  if (args->has_cutoff) counts &= r2 < args->cutoff * args->cutoff;
  both.own = keep_descreening(counts, both.own), both.other = keep_descreening(counts, both.other);
  return both;
}

ORR_FUNCTION bool is_near(const born_args *args, born_pass pass, reals r2) {
  return pass != PASS_ENERGY && any_lane(r2 < args->far_distance * args->far_distance);
}

ORR_FUNCTION bool is_cut_off(const born_args *args, reals r2) {
  return args->has_cutoff && !any_lane(r2 < args->cutoff * args->cutoff);
}

/* Adds a pair in each lane to the sums of both sides, and returns its energy. */
ORR_FUNCTION reals meet(const born_args *args, born_pass pass, bool near, separation apart, const born_atoms *own,
                        const born_atoms *other, born_sums *own_sums, born_sums *other_sums) {
  reals force_over_r, energy = broadcast(0);
  if (pass == PASS_ENERGY) {
    reals charges = own->charge * other->charge;
    if (args->has_cutoff) charges = keep(apart.r2 < args->cutoff * args->cutoff, charges);
    const polarization pair = polarize(args->born_medium, args->has_salt, apart.r2, charges, own->born * other->born,
                                       own->inverse_born * other->inverse_born);
    own_sums->scalar += pair.response, other_sums->scalar += pair.response;
    force_over_r = pair.force_over_r, energy = pair.energy;
  } else {
    const mutual_descreening both =
        near ? descreen_near(args, own, other, apart.r2) : descreen_far(args, own, other, apart.r2);
    if (pass == PASS_RADII) {
      own_sums->scalar += both.own.value, other_sums->scalar += both.other.value;
      return energy;
    }
    force_over_r = -(own->weight * both.own.slope_over_r + other->weight * both.other.slope_over_r);
  }
  own_sums->force = plus_times(own_sums->force, force_over_r, apart.d);
  other_sums->force = plus_times(other_sums->force, -force_over_r, apart.d);
  return energy;
}

/* Adds all but the forces themselves. The forces that are added from one origin sum to zero, so `at` serves the virial.
 */
ORR_FUNCTION void add_sums(const born_args *args, born_pass pass, int first, vectors at, born_sums sums) {
  if (pass == PASS_RADII) add_counts(args->born_integrals + first, sums.scalar * args->integral_scale);
  if (pass == PASS_ENERGY) add_counts(args->born_responses + first, sums.scalar * args->response_scale);
  if (pass == PASS_RADII || !args->wants_virial) return;
  const vectors f = sums.force;
  const reals virial[] = {at.x * f.x, at.y * f.y, at.z * f.z, at.x * f.y, at.x * f.z, at.y * f.z};
  ORR_UNROLLED (int k = 0; k < 6; k++) add_lanes_to_sum(args->virial + k, virial[k]);
}

/* A tile's own pairs are met from both sides. An atom that meets itself so gives its self energy. */
ORR_FUNCTION void add_energy(const born_args *args, born_pass pass, bool is_own_tile, reals energy) {
  if (pass == PASS_ENERGY && args->wants_energy)
    add_lanes_to_sum(args->energy + args->energy_index, is_own_tile ? energy * ORR_R(0.5) : energy);
}

#endif
