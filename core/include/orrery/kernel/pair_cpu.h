/* pair_cpu.h: the pair loop on a CPU, for pair.h. A vector of entries meets each atom of the cluster in turn. */
#ifndef ORRERY_KERNEL_PAIR_CPU_H
#define ORRERY_KERNEL_PAIR_CPU_H

#include <orrery/kernel/simd.h>

enum { ORR_MAX_PAIR_COLUMNS = 16, ORR_PICKED_TYPES = 2 * ORR_LANES };

/* What one copy of the loop is compiled for. */
typedef struct {
  orr_pair_model model;
  bool measures;  /* energy and virial */
  bool masked;    /* entries may have exclusions */
  bool with_term; /* entries may have an active type */
} orr_pair_variant;

/* The sums of a measuring loop: two energies, then the virial. */
enum { ORR_TERM_SUM, ORR_COULOMB_SUM, ORR_VIRIAL_SUMS, ORR_PAIR_SUMS = ORR_VIRIAL_SUMS + 6 };

/* The rows of pair_parameters that a task has met, laid out for orr_pick. Only for up to ORR_PICKED_TYPES types. */
typedef struct {
  uint32_t filled; /* a bit for each type */
  orr_real_lanes (*columns)[2];
} orr_type_rows;

/* Atoms `first` up to `end` of a cluster, which see the same images as the first of them, the origin. */
typedef struct {
  int cluster, first, active_end, end;
  orr_site origin;
  orr_vec offset[ORR_CLUSTER];
  orr_real charge[ORR_CLUSTER]; /* times coulomb_scale */
  const void *parameters[ORR_CLUSTER];
  orr_vecs force[ORR_CLUSTER];
  orr_reals sums[ORR_PAIR_SUMS];
} orr_home_atoms;

/* A vector of entries. */
typedef struct {
  orr_vecs offset, force;
  orr_reals charge;
  orr_reals cutoff2; /* 0 past the row's end */
  orr_ints entry, type;
  orr_reals sums[ORR_PAIR_SUMS];
} orr_neighbors;

ORR_FUNCTION const void *orr_parameters_of(const orr_pair_args *args, int columns, orr_type_rows *rows, int type) {
  const orr_real *given = args->pair_parameters + (ptrdiff_t)type * args->type_count * columns;
  if (args->type_count > ORR_PICKED_TYPES) return given;
  orr_real_lanes(*row)[2] = rows->columns + (ptrdiff_t)type * columns;
  if (!(rows->filled >> type & 1)) {
    rows->filled |= 1U << type;
    for (int column = 0; column < columns; column++) {
      row[column][0].all = row[column][1].all = orr_broadcast(0);
      for (int other = 0; other < args->type_count; other++)
        row[column][other / ORR_LANES].lane[other % ORR_LANES] = given[other * columns + column];
    }
  }
  return row;
}

ORR_FUNCTION void orr_load_home(const orr_pair_args *args, int columns, orr_type_rows *rows, orr_home_atoms *home) {
  const orr_site *sites = args->sites + (ptrdiff_t)ORR_CLUSTER * home->cluster;
  const int32_t *types = args->slot_type + (ptrdiff_t)ORR_CLUSTER * home->cluster;
  const int active_atoms = args->rows[home->cluster].active_atoms;
  home->origin = sites[home->first];
  int atom = home->first;
  do {
    home->offset[atom] = orr_separation(args->box->tick, sites[atom], home->origin);
    home->charge[atom] = args->coulomb_scale * sites[atom].charge;
    home->force[atom] = (orr_vecs){{0}, {0}, {0}};
    if (atom < active_atoms) home->parameters[atom] = orr_parameters_of(args, columns, rows, types[atom]);
    atom++;
  } while (atom < ORR_CLUSTER && types[atom] >= 0 &&
           orr_shares_images(args->box, sites[atom], home->origin, args->image_radius));
  home->end = atom;
  home->active_end = orr_max_int(home->first, orr_min_int(active_atoms, atom));
  ORR_UNROLLED (int k = 0; k < ORR_PAIR_SUMS; k++) home->sums[k] = orr_broadcast(0);
}

/* The inputs and results of orr_interact. */
typedef struct {
  orr_real_lanes r2, inverse_r, charges, parameters[ORR_MAX_PAIR_COLUMNS];
  orr_int_lanes excluded;
  orr_real_lanes force_over_r, term_energy, coulomb_energy;
} orr_pair_lanes;

ORR_FUNCTION void orr_interact_lane(const orr_pair_args *args, orr_pair_variant variant, orr_pair_lanes *pairs, int k) {
  orr_real parameters[ORR_MAX_PAIR_COLUMNS] ORR_ALIGNED(32);
  ORR_UNROLLED (int column = 0; column < variant.model.columns; column++)
    parameters[column] = variant.with_term ? pairs->parameters[column].lane[k] : 0;
  const orr_interaction pair =
      orr_interact(args, variant.model, pairs->r2.lane[k], pairs->inverse_r.lane[k], pairs->charges.lane[k],
                   variant.masked && pairs->excluded.lane[k], variant.with_term, parameters);
  pairs->force_over_r.lane[k] = pair.force_over_r;
  if (variant.measures)
    pairs->term_energy.lane[k] = pair.term_energy, pairs->coulomb_energy.lane[k] = pair.coulomb_energy;
}

ORR_FUNCTION void orr_look_up(const orr_pair_args *args, int columns, const void *row, orr_ints type,
                              orr_real_lanes *parameters) {
  if (__builtin_expect(args->type_count <= ORR_PICKED_TYPES, 1))
    ORR_UNROLLED (int column = 0; column < columns; column++)
      parameters[column].all = orr_pick((const orr_real_lanes *)row + (ptrdiff_t)2 * column, type);
  else
    ORR_UNROLLED (int column = 0; column < columns; column++)
      parameters[column].all = orr_gather((const orr_real *)row + column, type * columns);
}

ORR_FUNCTION void orr_meet_atom(const orr_pair_args *args, orr_pair_variant variant, orr_home_atoms *home, int atom,
                                orr_neighbors *others) {
  const orr_vec at = home->offset[atom];
  const orr_vecs d = {others->offset.x - at.x, others->offset.y - at.y, others->offset.z - at.z};
  orr_pair_lanes pairs;
  pairs.r2.all = d.x * d.x + d.y * d.y + d.z * d.z;
  pairs.inverse_r.all = orr_rsqrt_lanes(pairs.r2.all);
  pairs.charges.all = others->charge * home->charge[atom];
  if (variant.masked) pairs.excluded.all = others->entry & (orr_fixed)(1U << (ORR_SLOT_BITS + atom));
  if (variant.with_term)
    orr_look_up(args, variant.model.columns, home->parameters[atom], others->type, pairs.parameters);
  ORR_EACH_LANE(k) orr_interact_lane(args, variant, &pairs, k);

  const orr_ints inside = pairs.r2.all < others->cutoff2;
  const orr_reals scale = orr_keep(inside, pairs.force_over_r.all);
  const orr_vecs f = {scale * d.x, scale * d.y, scale * d.z};
  others->force.x += f.x, others->force.y += f.y, others->force.z += f.z;
  home->force[atom].x -= f.x, home->force[atom].y -= f.y, home->force[atom].z -= f.z;
  if (!variant.measures) return;
  orr_reals *virial = others->sums + ORR_VIRIAL_SUMS;
  others->sums[ORR_TERM_SUM] += orr_keep(inside, pairs.term_energy.all);
  others->sums[ORR_COULOMB_SUM] += orr_keep(inside, pairs.coulomb_energy.all);
  virial[0] += d.x * f.x, virial[1] += d.y * f.y, virial[2] += d.z * f.z;
  virial[3] += d.x * f.y, virial[4] += d.x * f.z, virial[5] += d.y * f.z;
}

/* Empty slots, which only lanes past the row's end name, count as type 0. */
ORR_FUNCTION orr_ints orr_types_of(const int32_t *slot_type, const orr_entry_bits *entries) {
  orr_ints types = {0};
  ORR_UNROLLED (int k = 0; k < ORR_LANES; k++) types[k] = slot_type[entries[k] & ORR_SLOT_MASK];
  return types & (types > 0);
}

ORR_RARE_FUNCTION void orr_add_large_forces(orr_forces forces, const orr_entry_bits *entries, orr_reals x, orr_reals y,
                                            orr_reals z) {
  for (int k = 0; k < ORR_LANES; k++)
    orr_add_force(forces, (int)(entries[k] & ORR_SLOT_MASK), orr_vector(x[k], y[k], z[k]));
}

ORR_FUNCTION void orr_add_neighbor_forces(const orr_pair_args *args, const orr_entry_bits *entries, orr_vecs f) {
  const orr_reals size = orr_abs_lanes(f.x) + orr_abs_lanes(f.y) + orr_abs_lanes(f.z);
  if (__builtin_expect(orr_bits_of(size < ORR_FORCE_LIMIT) == ORR_EVERY_LANE, 1))
    orr_add_to_quads((orr_quad *)args->force, entries, ORR_SLOT_MASK, orr_round_lanes(f.x * ORR_FORCE_SCALE),
                     orr_round_lanes(f.y * ORR_FORCE_SCALE), orr_round_lanes(f.z * ORR_FORCE_SCALE));
  else
    orr_add_large_forces(ORR_FORCES_OF(args), entries, f.x, f.y, f.z);
}

/* One vector of entries, of which the first `count` belong to the row. */
ORR_FUNCTION void orr_meet_entries(const orr_pair_args *args, orr_pair_variant variant, orr_home_atoms *home,
                                   const orr_entry_bits *entries, int count) {
  const orr_sites sites = orr_gather_sites(args->sites, entries, ORR_SLOT_MASK);
  orr_neighbors others = {.offset = orr_separations(args->box->tick, sites, home->origin), .charge = sites.charge};
  others.cutoff2 = orr_keep(orr_lane_numbers() < count, orr_broadcast(args->pair_cutoff * args->pair_cutoff));
  if (variant.masked) others.entry = orr_load_words(entries);
  int atom = home->first;
  if (variant.with_term) {
    others.type = orr_types_of(args->slot_type, entries);
    for (; atom < home->active_end; atom++) orr_meet_atom(args, variant, home, atom, &others);
    variant.with_term = false;
  }
  for (; atom < home->end; atom++) orr_meet_atom(args, variant, home, atom, &others);

  orr_reals weight = orr_broadcast(1);
  if (variant.masked) { /* the cluster's own atoms are met from both sides */
    const orr_ints foreign = (others.entry & (ORR_SLOT_MASK & -ORR_CLUSTER)) != home->cluster * ORR_CLUSTER;
    const orr_vecs f = others.force;
    others.force = (orr_vecs){orr_keep(foreign, f.x), orr_keep(foreign, f.y), orr_keep(foreign, f.z)};
    weight = ORR_R(0.5) + orr_keep(foreign, orr_broadcast(ORR_R(0.5)));
  }
  if (variant.measures)
    ORR_UNROLLED (int k = 0; k < ORR_PAIR_SUMS; k++) home->sums[k] += weight * others.sums[k];
  orr_add_neighbor_forces(args, entries, others.force);
}

ORR_FUNCTION void orr_meet_row(const orr_pair_args *args, orr_pair_model model, bool measures, orr_home_atoms *home) {
  const orr_row row = args->rows[home->cluster];
  const orr_entry_bits *entries = args->entries + (ptrdiff_t)home->cluster * args->row_stride;
  int next = 0;
  for (; next < row.masked_end; next += ORR_LANES)
    orr_meet_entries(args, (orr_pair_variant){model, measures, true, true}, home, entries + next, row.end - next);
  for (; next < row.active_end && home->first < home->active_end; next += ORR_LANES)
    orr_meet_entries(args, (orr_pair_variant){model, measures, false, true}, home, entries + next, row.end - next);
  for (; next < row.end; next += ORR_LANES)
    orr_meet_entries(args, (orr_pair_variant){model, measures, false, false}, home, entries + next, row.end - next);
}

/* Each case is a copy of the loop. Coefficients past the last are zero, so a longer polynomial gives the same. */
ORR_FUNCTION void orr_choose_row_loop(const orr_pair_args *args, orr_pair_function function, int columns, bool measures,
                                      orr_home_atoms *home) {
  if (args->coulomb_terms == 0)
    orr_meet_row(args, (orr_pair_model){function, columns, 0}, measures, home);
  else if (args->coulomb_terms <= 5 && !measures)
    orr_meet_row(args, (orr_pair_model){function, columns, 5}, measures, home);
  else if (args->coulomb_terms <= 7)
    orr_meet_row(args, (orr_pair_model){function, columns, 7}, measures, home);
  else
    orr_meet_row(args, (orr_pair_model){function, columns, ORR_MAX_COEFFICIENTS - 1}, measures, home);
}

ORR_FUNCTION void orr_add_home_forces(const orr_pair_args *args, const orr_home_atoms *home) {
  for (int atom = home->first; atom < home->end; atom++) {
    const orr_vecs f = home->force[atom];
    orr_add_force(ORR_FORCES_OF(args), ORR_CLUSTER * home->cluster + atom,
                  orr_vector(orr_sum_lanes(f.x), orr_sum_lanes(f.y), orr_sum_lanes(f.z)));
  }
}

ORR_FUNCTION void orr_add_pair_sums(const orr_pair_args *args, const double *sums) {
  if (args->wants_energy) {
    orr_add_to_sum(args->energy + args->energy_index, sums[ORR_TERM_SUM]);
    orr_add_to_sum(args->energy + args->coulomb_index, sums[ORR_COULOMB_SUM]);
  }
  for (int k = 0; args->wants_virial && k < 6; k++) orr_add_to_sum(args->virial + k, sums[ORR_VIRIAL_SUMS + k]);
}

/* A cluster whose atoms see different images goes through its row once for each run of atoms that agree. */
ORR_FUNCTION void orr_meet_clusters(const orr_pair_args *args, orr_pair_function function, int columns,
                                    orr_type_rows rows, int begin, int end) {
  double sums[ORR_PAIR_SUMS] = {0};
  orr_home_atoms home;
  for (home.cluster = begin; home.cluster < end; home.cluster++) {
    if (args->rows[home.cluster].end == 0) continue;
    const int32_t *types = args->slot_type + (ptrdiff_t)ORR_CLUSTER * home.cluster;
    for (home.first = 0; home.first < ORR_CLUSTER && types[home.first] >= 0; home.first = home.end) {
      orr_load_home(args, columns, &rows, &home);
      if (args->wants_energy || args->wants_virial) {
        orr_choose_row_loop(args, function, columns, true, &home);
        for (int k = 0; k < ORR_PAIR_SUMS; k++)
          for (int lane = 0; lane < ORR_LANES; lane++) sums[k] += (double)home.sums[k][lane];
      } else {
        orr_choose_row_loop(args, function, columns, false, &home);
      }
      orr_add_home_forces(args, &home);
    }
  }
  orr_add_pair_sums(args, sums);
}

/* Clusters `begin` up to `end`. A macro, since `columns` sizes an array. */
#define orr_pair_loop(args, function, columns, begin, end)                                      \
  do {                                                                                          \
    _Static_assert((columns) <= ORR_MAX_PAIR_COLUMNS, "a pair term has at most 16 parameters"); \
    orr_real_lanes orr_row_room[ORR_PICKED_TYPES * (columns)][2];                               \
    orr_meet_clusters(args, function, columns, (orr_type_rows){0, orr_row_room}, begin, end);   \
  } while (0)

#endif
