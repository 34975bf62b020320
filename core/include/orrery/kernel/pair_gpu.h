/* pair_gpu.h: the pair loop on a GPU; included by pair.h. A block is one warp. Every lane holds all 8 atoms of the
 * cluster and takes one entry a turn, so nothing passes between lanes until the end. */
#ifndef ORRERY_KERNEL_PAIR_GPU_H
#define ORRERY_KERNEL_PAIR_GPU_H

#include <orrery/kernel/warp.h>

/* Where an empty slot is put (nm). */
#define ORR_NOWHERE ORR_R(1e15)

/* The work that a turn can skip, from none to most. */
enum orr_turn_kind { ORR_TURN_ANY_IMAGE, ORR_TURN_MASKED, ORR_TURN_ACTIVE, ORR_TURN_PLAIN };

typedef struct ORR_ALIGNED(16) {
  orr_vec x;       /* from the cluster's origin */
  orr_real charge; /* times coulomb_scale */
} orr_cluster_atom;

typedef struct {
  orr_real term_energy, coulomb_energy;
  orr_tensor virial;
} orr_pair_sums;

typedef struct {
  orr_cluster_atom atom[ORR_CLUSTER];
  int parameter_row[ORR_CLUSTER];
  orr_vec force[ORR_CLUSTER];
  orr_pair_sums sums;
  orr_site origin;
  orr_triangle tick;
  orr_row row;
  int first_slot;
} orr_cluster;

typedef struct {
  orr_entry_bits entry;
  orr_site site;
  int type;
} orr_neighbor;

/* Loads run two turns ahead of the arithmetic for entries, and one turn ahead for their sites. */
typedef struct {
  const orr_entry_bits *entries;
  int turn_start; /* the entry that lane 0 takes */
  orr_neighbor next;
  orr_entry_bits entry_after;
} orr_row_reader;

ORR_FUNCTION orr_neighbor orr_load_neighbor(const orr_pair_args *args, orr_entry_bits entry, bool with_type) {
  const uint32_t slot = entry & ORR_SLOT_MASK;
  const orr_neighbor neighbor = {entry, orr_load(args->sites + slot), with_type ? orr_load(args->slot_type + slot) : 0};
  return neighbor;
}

/* Adds f d to one force and takes it from the other, if r2 < cutoff2. */
ORR_FUNCTION void orr_push_apart(orr_real r2, orr_real cutoff2, orr_real f, orr_vec d, orr_vec *gains, orr_vec *loses) {
#if !ORR_DOUBLE && !ORR_TEST_GPU
  /* Left to itself, the compiler spends an instruction on zeroing f, or branches. */
  asm("{ .reg .pred near; .reg .f32 back; setp.lt.f32 near, %6, %7; neg.f32 back, %8;"
      "@near fma.rn.ftz.f32 %0, %8, %9, %0; @near fma.rn.ftz.f32 %1, %8, %10, %1; @near fma.rn.ftz.f32 %2, %8, %11, %2;"
      "@near fma.rn.ftz.f32 %3, back, %9, %3; @near fma.rn.ftz.f32 %4, back, %10, %4;"
      "@near fma.rn.ftz.f32 %5, back, %11, %5; }"
      : "+f"(gains->x), "+f"(gains->y), "+f"(gains->z), "+f"(loses->x), "+f"(loses->y), "+f"(loses->z)
      : "f"(r2), "f"(cutoff2), "f"(f), "f"(d.x), "f"(d.y), "f"(d.z));
#else
  f = r2 < cutoff2 ? f : 0;
  *gains = orr_plus_times(*gains, f, d);
  *loses = orr_plus_times(*loses, -f, d);
#endif
}

enum { ORR_FEW_ACTIVE = 4 }; /* atoms, in most clusters of water */

/* What one lane holds during a turn. */
typedef struct {
  orr_neighbor neighbor;
  orr_vec x, force;
  orr_real cutoff2; /* 0 past the row's end */
  orr_real weight;  /* in the sums: a half for an atom of the cluster itself */
} orr_turn;

/* The neighbor against atoms `first` up to `last` of the cluster. */
template <orr_turn_kind kind, int first, int last, bool with_term>
ORR_FUNCTION void orr_meet_atoms(const orr_pair_args *args, orr_pair_model model, orr_cluster *own, orr_turn *turn) {
  ORR_UNROLLED (int i = first; i < last; i++) {
    orr_vec d = orr_minus(own->atom[i].x, turn->x);
    if (kind == ORR_TURN_ANY_IMAGE && own->atom[i].x.x != ORR_NOWHERE)
      d = orr_separation(own->tick, args->sites[own->first_slot + i], turn->neighbor.site);
    const orr_real r2 = orr_dot(d, d);
    const bool excluded = kind <= ORR_TURN_MASKED && turn->neighbor.entry >> (ORR_SLOT_BITS + i) & 1;
    const orr_real *parameters =
        args->pair_parameters + (size_t)(uint32_t)(own->parameter_row[i] + turn->neighbor.type) * model.columns;
    const orr_interaction pair =
        orr_interact(args, model, r2, orr_rsqrt(r2), own->atom[i].charge * turn->neighbor.site.charge, excluded,
                     with_term, parameters);
    orr_push_apart(r2, turn->cutoff2, pair.force_over_r, d, &own->force[i], &turn->force);
    const bool near = r2 < turn->cutoff2;
    if (args->wants_energy) {
      own->sums.term_energy += near ? turn->weight * pair.term_energy : 0;
      own->sums.coulomb_energy += near ? turn->weight * pair.coulomb_energy : 0;
    }
    if (args->wants_virial)
      orr_add_outer(&own->sums.virial, d, orr_times(near ? turn->weight * pair.force_over_r : 0, d));
  }
}

/* Takes turns until `end`. With `is_crowded` 0 or 1, it is known whether the cluster has more than a few active atoms.
 */
template <orr_turn_kind kind, int is_crowded = -1>
ORR_FUNCTION void orr_take_turns(const orr_pair_args *args, orr_pair_model model, orr_cluster *own,
                                 orr_row_reader *reader, int end) {
  const int stride = 32 * args->warps_per_cluster;
  ORR_ROLLED (; reader->turn_start < end; reader->turn_start += stride) {
    const bool live = reader->turn_start + orr_lane() < own->row.end;
    const int slot = (int)(reader->next.entry & ORR_SLOT_MASK);
    const bool inside = kind <= ORR_TURN_MASKED && (uint32_t)(slot - own->first_slot) < ORR_CLUSTER;
    orr_turn turn = {reader->next,
                     orr_separation(own->tick, reader->next.site, own->origin),
                     {0, 0, 0},
                     live ? args->pair_cutoff * args->pair_cutoff : 0,
                     inside ? ORR_R(0.5) : 1};
    turn.neighbor.type = orr_max_int(turn.neighbor.type, 0); /* a stale entry may name a slot that is now empty */
    reader->next = orr_load_neighbor(args, reader->entry_after, kind != ORR_TURN_PLAIN);
    reader->entry_after = __ldcs(reader->entries + reader->turn_start + 2 * stride);

    if (kind == ORR_TURN_ANY_IMAGE || kind == ORR_TURN_PLAIN) {
      orr_meet_atoms<kind, 0, ORR_CLUSTER, kind != ORR_TURN_PLAIN>(args, model, own, &turn);
    } else {
      orr_meet_atoms<kind, 0, ORR_FEW_ACTIVE, true>(args, model, own, &turn);
      if (is_crowded < 0 ? own->row.active_atoms > ORR_FEW_ACTIVE : is_crowded)
        orr_meet_atoms<kind, ORR_FEW_ACTIVE, ORR_CLUSTER, true>(args, model, own, &turn);
      else
        orr_meet_atoms<kind, ORR_FEW_ACTIVE, ORR_CLUSTER, false>(args, model, own, &turn);
    }
    if (live && !inside) orr_add_force(ORR_FORCES_OF(args), slot, turn.force);
  }
}

/* Sums each atom's force over the warp, halving the atoms that a lane carries at each exchange. Lane 4 i gets atom i.
 */
ORR_FUNCTION orr_vec orr_fold_forces(orr_vec *force) {
  ORR_UNROLLED (int distance = 16; distance > 0; distance /= 2) {
    const int carried = distance / 4;
    const bool upper = carried && orr_lane() & distance;
    ORR_UNROLLED (int i = 0; i < (carried ? carried : 1); i++) {
      const orr_vec kept = orr_choose(upper, force[i + carried], force[i]);
      const orr_vec sent = orr_choose(upper, force[i], force[i + carried]);
      force[i] = orr_plus(kept, orr_exchange(sent, distance));
    }
  }
  return force[0];
}

ORR_FUNCTION void orr_add_pair_sums(const orr_pair_args *args, const orr_pair_sums *sums) {
  if (args->wants_energy) {
    const orr_real term = orr_warp_sum(sums->term_energy), coulomb = orr_warp_sum(sums->coulomb_energy);
    if (orr_lane() == 0) orr_add_to_sum(args->energy + args->energy_index, (double)term);
    if (orr_lane() == 0) orr_add_to_sum(args->energy + args->coulomb_index, (double)coulomb);
  }
  if (args->wants_virial) {
    const orr_tensor w = sums->virial, total = {orr_warp_sum(w.xx), orr_warp_sum(w.yy), orr_warp_sum(w.zz),
                                                orr_warp_sum(w.xy), orr_warp_sum(w.xz), orr_warp_sum(w.yz)};
    if (orr_lane() == 0) orr_add_tensor(args->virial, total);
  }
}

/* `part` counts among the warps that share the row. */
ORR_FUNCTION void orr_take_row(const orr_pair_args *args, orr_pair_model model, int cluster, int part) {
  __shared__ orr_cluster_atom atoms[ORR_CLUSTER];
  __shared__ ORR_ALIGNED(16) int parameter_rows[ORR_CLUSTER];
  const int lane = orr_lane();
  orr_cluster own = {};
  own.first_slot = cluster * ORR_CLUSTER;
  orr_row_reader reader;
  reader.entries = args->entries + (int64_t)cluster * args->row_stride + lane;
  reader.turn_start = 32 * part;
  const orr_entry_bits first_entry = __ldcs(reader.entries + reader.turn_start);
  reader.entry_after = __ldcs(reader.entries + reader.turn_start + 32 * args->warps_per_cluster);
  own.row = orr_load(args->rows + cluster);
  own.origin = orr_load(args->sites + own.first_slot);
  own.tick = args->box->tick;
  const orr_neighbor member = orr_load_neighbor(args, (uint32_t)(own.first_slot + lane / 4), true);
  reader.next = orr_load_neighbor(args, first_entry, true);
  if (reader.turn_start >= own.row.end) return;

  const bool empty = member.type < 0;
  const orr_cluster_atom atom = {empty ? orr_vector(ORR_NOWHERE, 0, 0)
                                       : orr_separation(own.tick, member.site, own.origin),
                                 member.site.charge * args->coulomb_scale};
  if (lane % 4 == 0) atoms[lane / 4] = atom, parameter_rows[lane / 4] = empty ? 0 : member.type * args->type_count;
  __syncwarp();
  ORR_UNROLLED (int i = 0; i < ORR_CLUSTER; i++) {
    own.atom[i] = atoms[i], own.parameter_row[i] = parameter_rows[i];
  }

  if (__all_sync(ORR_ALL_LANES, empty || orr_shares_images(args->box, member.site, own.origin, args->image_radius))) {
    orr_take_turns<ORR_TURN_MASKED>(args, model, &own, &reader, own.row.masked_end);
    if (own.row.active_atoms > ORR_FEW_ACTIVE)
      orr_take_turns<ORR_TURN_ACTIVE, 1>(args, model, &own, &reader, own.row.active_end);
    else
      orr_take_turns<ORR_TURN_ACTIVE, 0>(args, model, &own, &reader, own.row.active_end);
    orr_take_turns<ORR_TURN_PLAIN>(args, model, &own, &reader, own.row.end);
  } else {
    orr_take_turns<ORR_TURN_ANY_IMAGE>(args, model, &own, &reader, own.row.end);
  }
  const orr_vec force = orr_fold_forces(own.force);
  if (lane % 4 == 0 && !empty) orr_add_force(ORR_FORCES_OF(args), own.first_slot + lane / 4, force);
  orr_add_pair_sums(args, &own.sums);
}

/* Most of a halo's rows are empty, and a block for each would cost more than the pairs. A warp then has several, far
 * apart so that full ones are spread out. */
ORR_FUNCTION void orr_pair_loop(const orr_pair_args *args, orr_pair_model model) {
  const uint32_t warps = (uint32_t)args->warps_per_cluster;
  if (args->clusters_per_warp == 1)
    return orr_take_row(args, model, (int)(blockIdx.x / warps), (int)(blockIdx.x % warps));
  const int apart = (args->launch.count + args->clusters_per_warp - 1) / args->clusters_per_warp;
  const int cluster = (int)blockIdx.x + orr_lane() * apart;
  unsigned full = __ballot_sync(ORR_ALL_LANES, cluster < args->launch.count && args->rows[cluster].end > 0);
  ORR_ROLLED (; full; full &= full - 1) {
    orr_take_row(args, model, (int)blockIdx.x + (__ffs((int)full) - 1) * apart, 0);
    __syncwarp();
  }
}

#endif
