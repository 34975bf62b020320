/* pair_cpu.h: the pair loop on a CPU, for pair.h. A row's neighbors are gathered into vectors, each atom of the
 * cluster sweeps over those, and their forces are added back. */
#ifndef ORRERY_KERNEL_PAIR_CPU_H
#define ORRERY_KERNEL_PAIR_CPU_H

#include <orrery/kernel/simd.h>

enum { ORR_MAX_PAIR_COLUMNS = 16, ORR_PICKED_TYPES = 2 * ORR_LANES };
/* Entries that are gathered at once; they stay in the first cache. */
enum { ORR_BATCH_ENTRIES = ORR_DOUBLE ? 256 : 512, ORR_BATCH_VECTORS = ORR_BATCH_ENTRIES / ORR_LANES };

/* Where lanes past a row's end are put, nm: beyond any cutoff, and with a finite square. */
#define ORR_NOWHERE ORR_R(1e15)

typedef struct {
  orr_vecs offset, force;
  orr_reals charge;
} orr_neighbors;

typedef struct {
  orr_real_lanes energy, force_over_r;
} orr_pair_results;

/* One atom and the vectors of a batch that may feel the term. */
typedef struct {
  orr_vec at;
  const orr_neighbors *others;
  const int32_t *types;
  const void *row; /* with row_width, for orr_look_up */
  int row_width, vectors;
  bool measures; /* if not, the energies are not read */
  orr_pair_results *results;
} orr_pair_turn;

typedef enum { ORR_NARROW_LOOP, ORR_WIDE_LOOP, ORR_SWITCHED_LOOP } orr_loop_kind;

/* The term is either a function, which is compiled into the loop, or is prepared a turn at a time, modifier and all. */
typedef struct {
  orr_pair_function function;
  int columns;
  void (*prepare)(const orr_pair_args *args, const void *user, const orr_pair_turn *turn);
  const void *user;
  orr_loop_kind kind;
} orr_pair_source;

/* What one copy of the loop is compiled for. */
typedef struct {
  orr_pair_model model;
  bool is_prepared;
  bool measures;  /* energy and virial */
  bool masked;    /* entries may have exclusions */
  bool with_term; /* entries may have an active type */
} orr_pair_variant;

/* The sums of a measuring loop: two energies, then the virial. */
enum { ORR_TERM_SUM, ORR_COULOMB_SUM, ORR_VIRIAL_SUMS, ORR_PAIR_SUMS = ORR_VIRIAL_SUMS + 6 };

/* Those of a whole task. */
typedef struct {
  double by_lane[ORR_PAIR_SUMS][ORR_LANES];
} orr_pair_totals;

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

/* A part of a row. The ends count vectors. */
typedef struct {
  const orr_entry_bits *entries;
  int masked_end, active_end, end;
  int first_charged;                                   /* the vectors from masked_end up to this one hold no charge */
  ORR_ALIGNED(64) uint32_t offsets[ORR_BATCH_ENTRIES]; /* for orr_quad_at */
  int32_t types[ORR_BATCH_ENTRIES];
  orr_neighbors vectors[ORR_BATCH_VECTORS + 1]; /* sweeps look one ahead */
  orr_pair_results prepared[ORR_BATCH_VECTORS];
} orr_row_batch;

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
    home->force[atom].x = home->force[atom].y = home->force[atom].z = orr_broadcast(0);
    home->parameters[atom] = atom < active_atoms ? orr_parameters_of(args, columns, rows, types[atom]) : NULL;
    atom++;
  } while (atom < ORR_CLUSTER && types[atom] >= 0 &&
           orr_shares_images(args->box, sites[atom], home->origin, args->image_radius));
  home->end = atom;
  home->active_end = active_atoms;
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

/* Only lanes past the row's end can have the type of an empty slot. */
ORR_FUNCTION orr_reals orr_look_up(const orr_pair_args *args, int columns, const void *row, orr_ints type, int column) {
  const bool picks = __builtin_expect(args->type_count <= ORR_PICKED_TYPES, 1);
  return picks ? orr_pick((const orr_real_lanes *)row + (ptrdiff_t)2 * column, type)
               : orr_gather((const orr_real *)row + column, (type & (type > 0)) * columns);
}

/* A mask of the entries that are not the cluster's own atoms, which are met from both sides. */
ORR_FUNCTION orr_ints orr_foreign(orr_ints entries, int cluster) {
  return (entries & (ORR_SLOT_MASK & -ORR_CLUSTER)) != (orr_fixed)cluster * ORR_CLUSTER;
}

typedef struct {
  orr_vecs d;
  orr_reals r2, inverse_r;
} orr_distances;

ORR_FUNCTION orr_distances orr_distances_from(orr_vec at, orr_vecs to) {
  const orr_vecs d = {to.x - at.x, to.y - at.y, to.z - at.z};
  const orr_reals r2 = d.x * d.x + d.y * d.y + d.z * d.z;
  return (orr_distances){d, r2, orr_rsqrt_lanes(r2)};
}

/* One atom on its way over a batch. Distances are found a vector ahead, which shortens the chains that the processor
 * must overlap. */
typedef struct {
  int cluster, atom;
  orr_vec at;
  orr_real charge;
  const void *parameters;
  orr_distances next;
  orr_vecs force;
  orr_reals sums[ORR_PAIR_SUMS];
} orr_sweep;

ORR_FUNCTION void orr_meet_vector(const orr_pair_args *args, orr_pair_variant variant, orr_sweep *sweep,
                                  orr_row_batch *batch, ptrdiff_t index) {
  orr_neighbors *others = batch->vectors + index;
  const orr_vecs d = sweep->next.d;
  const orr_ints entries = variant.masked ? orr_load_words(batch->entries + index * ORR_LANES) : (orr_ints){0};
  orr_pair_lanes pairs;
  pairs.r2.all = sweep->next.r2;
  pairs.inverse_r.all = sweep->next.inverse_r;
  sweep->next = orr_distances_from(sweep->at, others[1].offset);
  pairs.charges.all = others->charge * sweep->charge;
  pairs.excluded.all = entries & (orr_fixed)(1U << (ORR_SLOT_BITS + sweep->atom));
  if (variant.with_term && variant.is_prepared) {
    pairs.parameters[0] = batch->prepared[index].energy, pairs.parameters[1] = batch->prepared[index].force_over_r;
  } else if (variant.with_term) {
    const orr_ints types = orr_load_words(batch->types + index * ORR_LANES);
    ORR_UNROLLED (int column = 0; column < variant.model.columns; column++)
      pairs.parameters[column].all = orr_look_up(args, variant.model.columns, sweep->parameters, types, column);
  }
  ORR_EACH_LANE(k) orr_interact_lane(args, variant, &pairs, k);

  const orr_ints inside = pairs.r2.all < args->pair_cutoff * args->pair_cutoff;
  const orr_reals scale = orr_keep(inside, pairs.force_over_r.all);
  others->force.x += scale * d.x, others->force.y += scale * d.y, others->force.z += scale * d.z;
  sweep->force.x -= scale * d.x, sweep->force.y -= scale * d.y, sweep->force.z -= scale * d.z;
  if (!variant.measures) return;
  const orr_reals one = orr_broadcast(1);
  const orr_reals weight = variant.masked ? orr_select(orr_foreign(entries, sweep->cluster), one, one / 2) : one;
  sweep->sums[ORR_TERM_SUM] += weight * orr_keep(inside, pairs.term_energy.all);
  sweep->sums[ORR_COULOMB_SUM] += weight * orr_keep(inside, pairs.coulomb_energy.all);
  if (!args->wants_virial) return;
  const orr_vecs f = {weight * scale * d.x, weight * scale * d.y, weight * scale * d.z};
  orr_reals *virial = sweep->sums + ORR_VIRIAL_SUMS;
  virial[0] += d.x * f.x, virial[1] += d.y * f.y, virial[2] += d.z * f.z;
  virial[3] += d.x * f.y, virial[4] += d.x * f.z, virial[5] += d.y * f.z;
}

/* Stands in for the function of a prepared term, whose two results take the place of a row. */
ORR_FUNCTION orr_pair_result orr_prepared_pair(ORR_UNUSED const orr_pair_args *args, ORR_UNUSED orr_real r2,
                                               ORR_UNUSED orr_real inverse_r, const orr_real *results) {
  return orr_pair(results[0], results[1]);
}

ORR_FUNCTION void orr_sweep_batch(const orr_pair_args *args, orr_pair_source term, int coulomb_terms, bool measures,
                                  orr_home_atoms *home, orr_row_batch *batch) {
  const bool prepared = term.prepare;
  const orr_pair_model model = {term.function, prepared ? 2 : term.columns, coulomb_terms};
  for (int atom = home->first; atom < home->end; atom++) {
    if (prepared && atom < home->active_end && batch->active_end)
      term.prepare(args, term.user,
                   &(orr_pair_turn){home->offset[atom], batch->vectors, batch->types, home->parameters[atom],
                                    term.columns, batch->active_end, measures, batch->prepared});
    orr_sweep sweep = {.cluster = home->cluster,
                       .atom = atom,
                       .at = home->offset[atom],
                       .charge = home->charge[atom],
                       .parameters = home->parameters[atom],
                       .force = home->force[atom]};
    sweep.next = orr_distances_from(sweep.at, batch->vectors[0].offset);
    ptrdiff_t index = 0;
    if (atom < home->active_end) {
      for (; index < batch->masked_end; index++)
        orr_meet_vector(args, (orr_pair_variant){model, prepared, measures, true, true}, &sweep, batch, index);
      for (; index < batch->active_end; index++)
        orr_meet_vector(args, (orr_pair_variant){model, prepared, measures, false, true}, &sweep, batch, index);
    }
    if (sweep.charge != 0) {
      for (; index < batch->masked_end; index++)
        orr_meet_vector(args, (orr_pair_variant){model, prepared, measures, true, false}, &sweep, batch, index);
      if (index < batch->first_charged) {
        index = batch->first_charged;
        sweep.next = orr_distances_from(sweep.at, batch->vectors[index].offset);
      }
      for (; index < batch->end; index++)
        orr_meet_vector(args, (orr_pair_variant){model, prepared, measures, false, false}, &sweep, batch, index);
    }
    home->force[atom] = sweep.force;
    if (measures)
      ORR_UNROLLED (int k = 0; k < ORR_PAIR_SUMS; k++) home->sums[k] += sweep.sums[k];
  }
}

/* The vectors of the batch that begins at entry `first` which hold an entry before `end`. */
ORR_FUNCTION int orr_vectors_before(int end, int first) {
  return (orr_min_int(orr_max_int(end - first, 0), ORR_BATCH_ENTRIES) + ORR_LANES - 1) / ORR_LANES;
}

ORR_FUNCTION void orr_load_batch(const orr_pair_args *args, const orr_home_atoms *home, int first,
                                 orr_row_batch *batch) {
  const orr_row row = orr_needed_part(args, args->rows[home->cluster]);
  const orr_triangle tick = args->box->tick;
  const orr_entry_bits *entries = args->entries + (ptrdiff_t)home->cluster * args->row_stride + first;
  const ptrdiff_t end = orr_vectors_before(row.end, first);
  batch->entries = entries;
  batch->masked_end = orr_vectors_before(row.masked_end, first);
  batch->active_end = home->first < home->active_end ? orr_vectors_before(row.active_end, first) : 0;
  batch->end = (int)end;
  orr_find_offsets(entries, ORR_SLOT_MASK, batch->offsets, batch->end * ORR_LANES);
  for (ptrdiff_t index = 0; index < end; index++) {
    const orr_sites sites = orr_gather_sites(args->sites, batch->offsets + index * ORR_LANES);
    orr_neighbors *others = batch->vectors + index;
    others->offset = orr_separations(tick, sites, home->origin);
    others->charge = sites.charge;
    others->force.x = others->force.y = others->force.z = orr_broadcast(0);
  }
  for (ptrdiff_t index = 0; index < batch->active_end; index++)
    ORR_UNROLLED (int k = 0; k < ORR_LANES; k++)
      batch->types[index * ORR_LANES + k] = args->slot_type[entries[index * ORR_LANES + k] & ORR_SLOT_MASK];
  batch->first_charged = batch->masked_end;
  while (batch->first_charged < end && !orr_bits_of(batch->vectors[batch->first_charged].charge != 0))
    batch->first_charged++;
  orr_neighbors *last = batch->vectors + end - 1;
  const orr_ints in_row = orr_lane_numbers() < (orr_fixed)(row.end - first - (end - 1) * ORR_LANES);
  last->offset.x = orr_select(in_row, last->offset.x, orr_broadcast(ORR_NOWHERE));
  last[1].offset = last->offset;
}

ORR_RARE_FUNCTION void orr_add_large_forces(orr_forces forces, const orr_entry_bits *entries, orr_reals x, orr_reals y,
                                            orr_reals z) {
  for (int k = 0; k < ORR_LANES; k++)
    orr_add_force(forces, (int)(entries[k] & ORR_SLOT_MASK), orr_vector(x[k], y[k], z[k]));
}

ORR_FUNCTION void orr_add_batch_forces(const orr_pair_args *args, int cluster, const orr_row_batch *batch) {
  for (ptrdiff_t index = 0; index < batch->end; index++) {
    const orr_entry_bits *entries = batch->entries + index * ORR_LANES;
    __builtin_prefetch(entries + 2 * (ptrdiff_t)args->row_stride);
    orr_vecs f = batch->vectors[index].force;
    if (index < batch->masked_end) {
      const orr_ints foreign = orr_foreign(orr_load_words(entries), cluster);
      f = (orr_vecs){orr_keep(foreign, f.x), orr_keep(foreign, f.y), orr_keep(foreign, f.z)};
    }
    if (!orr_add_small_forces(args->force, batch->offsets + index * ORR_LANES, f))
      orr_add_large_forces(ORR_FORCES_OF(args), entries, f.x, f.y, f.z);
  }
}

/* Each copy of the loop takes a second to compile, so only the builds that long runs use have them all. */
#if ORR_DOUBLE || (defined(__x86_64__) && !defined(__AVX2__))
#define ORR_ALL_SWEEPS 0
#else
#define ORR_ALL_SWEEPS 1
#endif

/* The switched loop serves the steps that only want forces under a force switch, as with CHARMM. */
ORR_FUNCTION bool orr_suits_switched_loop(const orr_pair_args *args) {
  return ORR_ALL_SWEEPS && args->switches_force && !args->skips_pairs && args->coulomb_terms <= 7 &&
         !args->wants_energy && !args->wants_virial;
}

/* Tells the compiler what the loop's kind implies. */
ORR_FUNCTION void orr_fix_arguments(orr_pair_args *args, orr_loop_kind kind) {
  if (kind == ORR_SWITCHED_LOOP)
    args->potential_switch_rate = 0, args->skips_pairs = 0, args->wants_energy = args->wants_virial = 0;
}

/* Each case is a copy of the loop. Coefficients past the last are zero, so a longer polynomial gives the same. */
ORR_FUNCTION void orr_choose_sweep(const orr_pair_args *args, orr_pair_source term, bool measures, orr_home_atoms *home,
                                   orr_row_batch *batch) {
  const bool is_switched = term.kind == ORR_SWITCHED_LOOP;
  const bool is_narrow = ORR_ALL_SWEEPS && term.kind == ORR_NARROW_LOOP;
  const bool is_common = ORR_ALL_SWEEPS && !measures && term.kind != ORR_WIDE_LOOP;
  if (args->coulomb_terms == 0 && !is_switched && !measures)
    orr_sweep_batch(args, term, 0, measures, home, batch);
  else if (args->coulomb_terms <= 1 && !is_switched && (is_common || (ORR_ALL_SWEEPS && measures)))
    orr_sweep_batch(args, term, 1, measures, home, batch);
  else if (args->coulomb_terms <= 5 && (is_common || is_narrow))
    orr_sweep_batch(args, term, 5, measures, home, batch);
  else if (args->coulomb_terms <= 7 || is_switched)
    orr_sweep_batch(args, term, 7, measures, home, batch);
  else if (args->coulomb_terms <= 11 && is_common)
    orr_sweep_batch(args, term, 11, measures, home, batch);
  else
    orr_sweep_batch(args, term, ORR_MAX_COEFFICIENTS - 1, measures, home, batch);
}

ORR_FUNCTION void orr_meet_row(const orr_pair_args *args, orr_pair_source term, orr_home_atoms *home,
                               orr_pair_totals *totals) {
  orr_row_batch batch;
  for (int first = 0; first < orr_needed_part(args, args->rows[home->cluster]).end; first += ORR_BATCH_ENTRIES) {
    orr_load_batch(args, home, first, &batch);
    if (args->wants_energy || args->wants_virial) {
      ORR_UNROLLED (int k = 0; k < ORR_PAIR_SUMS; k++) home->sums[k] = orr_broadcast(0);
      orr_choose_sweep(args, term, true, home, &batch);
      for (int k = 0; k < ORR_PAIR_SUMS; k++)
        ORR_EACH_LANE(lane) totals->by_lane[k][lane] += (double)home->sums[k][lane];
    } else {
      orr_choose_sweep(args, term, false, home, &batch);
    }
    orr_add_batch_forces(args, home->cluster, &batch);
  }
}

ORR_FUNCTION void orr_add_home_forces(const orr_pair_args *args, const orr_home_atoms *home) {
  for (int atom = home->first; atom < home->end; atom++) {
    const orr_vecs f = home->force[atom];
    orr_add_force(ORR_FORCES_OF(args), ORR_CLUSTER * home->cluster + atom,
                  orr_vector(orr_sum_lanes(f.x), orr_sum_lanes(f.y), orr_sum_lanes(f.z)));
  }
}

ORR_FUNCTION void orr_add_pair_sums(const orr_pair_args *args, const orr_pair_totals *totals) {
  double sums[ORR_PAIR_SUMS] = {0};
  for (int lane = 0; lane < ORR_LANES; lane++)
    for (int k = 0; k < ORR_PAIR_SUMS; k++) sums[k] += totals->by_lane[k][lane];
  if (args->wants_energy) {
    orr_add_to_sum(args->energy + args->energy_index, sums[ORR_TERM_SUM]);
    orr_add_to_sum(args->energy + args->coulomb_index, sums[ORR_COULOMB_SUM]);
  }
  for (int k = 0; args->wants_virial && k < 6; k++) orr_add_to_sum(args->virial + k, sums[ORR_VIRIAL_SUMS + k]);
}

enum { ORR_SLOTS_AHEAD = 32, ORR_SITES_IN_LINE = 64 / sizeof(orr_site), ORR_TYPES_IN_LINE = 64 / sizeof(int32_t) };

/* Rows tend to end with the slots that no earlier row has reached, so those beyond are the next to be needed. */
ORR_FUNCTION void orr_request_slots(const orr_pair_args *args, int cluster) {
  const orr_entry_bits last = args->entries[(ptrdiff_t)cluster * args->row_stride + args->rows[cluster].end - 1];
  const ptrdiff_t first = (last & ORR_SLOT_MASK) + ORR_SLOTS_AHEAD;
  ORR_UNROLLED (int k = 0; k < ORR_SLOTS_AHEAD; k += ORR_SITES_IN_LINE) {
    __builtin_prefetch(args->sites + first + k);
    __builtin_prefetch((const orr_quad *)args->force + first + k, 1);
    if (k % ORR_TYPES_IN_LINE == 0) __builtin_prefetch(args->slot_type + first + k);
  }
}

/* A cluster whose atoms see different images goes through its row once for each run of atoms that agree. */
ORR_FUNCTION void orr_meet_clusters(const orr_pair_args *args, orr_pair_source term, orr_type_rows rows, int begin,
                                    int end) {
  orr_pair_totals totals = {{{0}}};
  orr_home_atoms home;
  for (home.cluster = begin; home.cluster < end; home.cluster++) {
    if (args->rows[home.cluster].end == 0) continue;
    orr_request_slots(args, home.cluster);
    const int32_t *types = args->slot_type + (ptrdiff_t)ORR_CLUSTER * home.cluster;
    for (home.first = 0; home.first < ORR_CLUSTER && types[home.first] >= 0; home.first = home.end) {
      orr_load_home(args, term.columns, &rows, &home);
      orr_meet_row(args, term, &home, &totals);
      orr_add_home_forces(args, &home);
    }
  }
  if (args->wants_energy || args->wants_virial) orr_add_pair_sums(args, &totals);
}

/* Clusters `begin` up to `end`. A macro, since `columns` sizes an array. */
#define orr_pair_loop(args, function, columns, kind, begin, end)                                                      \
  do {                                                                                                                \
    _Static_assert((columns) <= ORR_MAX_PAIR_COLUMNS, "a pair term has at most 16 parameters");                       \
    orr_real_lanes orr_row_room[ORR_PICKED_TYPES * (columns)][2];                                                     \
    orr_fix_arguments(args, kind);                                                                                    \
    orr_meet_clusters(args, (orr_pair_source){function, columns, NULL, NULL, kind}, (orr_type_rows){0, orr_row_room}, \
                      begin, end);                                                                                    \
  } while (0)

/* The same for a term that is prepared. Its `columns` need not be constant. */
ORR_FUNCTION void orr_prepared_pair_loop(const orr_pair_args *args,
                                         void (*prepare)(const orr_pair_args *, const void *, const orr_pair_turn *),
                                         const void *user, int columns, int begin, int end) {
  orr_real_lanes room[ORR_PICKED_TYPES * ORR_MAX_PAIR_COLUMNS][2];
  orr_meet_clusters(args, (orr_pair_source){orr_prepared_pair, columns, prepare, user, ORR_NARROW_LOOP},
                    (orr_type_rows){0, room}, begin, end);
}

#endif
