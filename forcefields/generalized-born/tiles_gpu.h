/* tiles_gpu.h: a warp takes one meeting of two tiles. Each lane keeps four atoms of the home tile, while the other
 * tile's atoms and their sums go round in rings of eight lanes. */
#ifndef BORN_TILES_GPU_H
#define BORN_TILES_GPU_H

#include "passes.h"

enum { RING = 8, KEPT = TILE_ATOMS / RING };

ORR_FUNCTION born_atoms load_tile(const born_args *args, born_pass pass, int first, orr_site origin) {
  const orr_site site = orr_load(args->position + orr_min_int(first + orr_lane(), args->atom_count - 1));
  const orr_vec at = orr_separation(args->box->tick, site, origin);
  return load_atoms(args, pass, first, vectors{at.x, at.y, at.z}, site.charge);
}

ORR_FUNCTION born_atoms atoms_of_lane(const born_args *args, born_pass pass, born_atoms atoms, int lane) {
#define TAKE(member) atoms.member = __shfl_sync(ORR_ALL_LANES, atoms.member, lane)
  EACH_ATOM_MEMBER(args, pass, TAKE);
  return atoms;
}

ORR_FUNCTION born_sums sums_of_lane(born_pass pass, born_sums sums, int lane) {
#define TAKE_SUM(member) sums.member = __shfl_sync(ORR_ALL_LANES, sums.member, lane)
  if (pass != PASS_RADII) TAKE_SUM(force.x), TAKE_SUM(force.y), TAKE_SUM(force.z);
  if (pass != PASS_CHAIN) TAKE_SUM(scalar);
  return sums;
}

ORR_FUNCTION void deliver(const born_args *args, born_pass pass, int first, vectors at, born_sums sums) {
  add_sums(args, pass, first, at, sums);
  if (pass != PASS_RADII && lanes_below(first, args->atom_count))
    orr_add_force(ORR_FORCES_OF(args), orr_load(args->slot_of_atom + first + orr_lane()),
                  orr_vector(sums.force.x, sums.force.y, sums.force.z));
}

/* Atom k is that of the lane whose number differs by k RING, bit by bit. */
typedef struct {
  born_atoms atoms[KEPT];
  born_sums sums[KEPT];
} home_atoms;

ORR_FUNCTION reals meet_home(const born_args *args, born_pass pass, home_atoms *home, const born_atoms *other,
                             born_sums *other_sums) {
  separation apart[KEPT];
  reals nearest = 0, energy = 0;
  ORR_UNROLLED (int k = 0; k < KEPT; k++) {
    apart[k] = separate(home->atoms[k].at, other->at);
    nearest = k ? orr_min(nearest, apart[k].r2) : apart[k].r2;
  }
  if (is_cut_off(args, nearest)) return 0;
  if (is_near(args, pass, nearest)) {
    ORR_UNROLLED (int k = 0; k < KEPT; k++)
      meet(args, pass, true, apart[k], &home->atoms[k], other, &home->sums[k], other_sums);
  } else {
    ORR_UNROLLED (int k = 0; k < KEPT; k++)
      energy += meet(args, pass, false, apart[k], &home->atoms[k], other, &home->sums[k], other_sums);
  }
  return energy;
}

ORR_FUNCTION born_sums fold_home(born_pass pass, const home_atoms *home) {
  born_sums total = home->sums[0];
  ORR_UNROLLED (int k = 1; k < KEPT; k++) {
    const born_sums part = sums_of_lane(pass, home->sums[k], orr_lane() ^ k * RING);
    total.force = plus_times(total.force, 1, part.force), total.scalar += part.scalar;
  }
  return total;
}

/* A block is one warp, and its number is the meeting's. So the meetings of near tiles, which take longest, start first.
 */
ORR_FUNCTION void walk_tiles(const born_args *args, born_pass pass) {
  const int lane = orr_lane(), next_in_ring = (lane & -RING) | ((lane + 1) & (RING - 1));
  const int ahead = (int)(blockIdx.x / (uint32_t)args->tile_count), tile = (int)blockIdx.x - ahead * args->tile_count;
  const int first = tile * TILE_ATOMS, other_first = tile_ahead(args, tile, ahead) * TILE_ATOMS;
  const orr_site origin = orr_load(args->position + first);
  home_atoms home;
  home.atoms[0] = load_tile(args, pass, first, origin);
  born_atoms other = load_tile(args, pass, other_first, origin);
  ORR_UNROLLED (int k = 1; k < KEPT; k++) home.atoms[k] = atoms_of_lane(args, pass, home.atoms[0], lane ^ k * RING);
  ORR_UNROLLED (int k = 0; k < KEPT; k++) home.sums[k] = no_sums();
  if (ahead == 0) tend_atoms(args, pass, first);

  born_sums other_sums = no_sums();
  reals energy = 0;
  ORR_ROLLED (int turn = 0; turn < RING; turn++) {
    energy += meet_home(args, pass, &home, &other, &other_sums);
    other = atoms_of_lane(args, pass, other, next_in_ring);
    other_sums = sums_of_lane(pass, other_sums, next_in_ring);
  }
  deliver(args, pass, other_first, other.at, other_sums);
  if (ahead > 0) deliver(args, pass, first, home.atoms[0].at, fold_home(pass, &home));
  add_energy(args, pass, ahead == 0, energy);
}

#define WALK_TILES(pass) walk_tiles(args, pass)

#endif
