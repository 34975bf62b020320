/* tiles_cpu.h: a unit is one home tile with all of its meetings. Each vector of other atoms stays in registers while
 * the home atoms pass it. */
#ifndef BORN_TILES_CPU_H
#define BORN_TILES_CPU_H

#include "passes.h"

enum { TILE_VECTORS = TILE_ATOMS / ORR_LANES };

typedef struct {
  orr_site origin;
  born_atoms atoms[TILE_VECTORS];
  born_sums sums[TILE_ATOMS]; /* of each atom, spread over the lanes */
} home_tile;

ORR_FUNCTION born_atoms load_vector(const born_args *args, born_pass pass, int first, orr_site origin) {
  uint32_t offsets[ORR_LANES];
  ORR_EACH_LANE(k) offsets[k] = (uint32_t)orr_min_int(first + k, args->atom_count - 1) * sizeof(orr_site);
  const orr_sites sites = orr_gather_sites(args->position, offsets);
  const orr_vecs at = orr_separations(args->box->tick, sites, origin);
  return load_atoms(args, pass, first, (vectors){at.x, at.y, at.z}, sites.charge);
}

ORR_RARE_FUNCTION void add_each_force(orr_forces forces, const int32_t *slots, int count, vectors f) {
  for (int k = 0; k < count; k++) orr_add_force(forces, slots[k], orr_vector(f.x[k], f.y[k], f.z[k]));
}

ORR_FUNCTION void deliver(const born_args *args, born_pass pass, int first, vectors at, born_sums sums) {
  add_sums(args, pass, first, at, sums);
  if (pass == PASS_RADII) return;
  const vectors f = sums.force;
  const int count = orr_min_int(args->atom_count - first, ORR_LANES);
  if (count == ORR_LANES) {
    uint32_t offsets[ORR_LANES];
    orr_find_offsets((const uint32_t *)args->slot_of_atom + first, -1, offsets, ORR_LANES);
    if (orr_add_small_forces(args->force, offsets, (orr_vecs){f.x, f.y, f.z})) return;
  }
  add_each_force(ORR_FORCES_OF(args), args->slot_of_atom + first, count, f);
}

ORR_FUNCTION born_atoms spread_atom(const born_args *args, born_pass pass, const born_atoms *atoms, int lane) {
  born_atoms atom = {0};
#define SPREAD(member) atom.member = broadcast(atoms->member[lane])
  EACH_ATOM_MEMBER(args, pass, SPREAD);
  return atom;
}

ORR_FUNCTION void meet_vector(const born_args *args, born_pass pass, home_tile *home, int first, bool is_own_tile) {
  const born_atoms other = load_vector(args, pass, first, home->origin);
  born_sums sums = no_sums();
  reals energy = broadcast(0);
  for (unsigned atom = 0; atom < TILE_ATOMS; atom++) {
    const born_atoms own = spread_atom(args, pass, home->atoms + atom / ORR_LANES, (int)(atom % ORR_LANES));
    const separation apart = separate(own.at, other.at);
    if (is_cut_off(args, apart.r2)) continue;
    if (__builtin_expect(is_near(args, pass, apart.r2), 0))
      meet(args, pass, true, apart, &own, &other, home->sums + atom, &sums);
    else
      energy += meet(args, pass, false, apart, &own, &other, home->sums + atom, &sums);
  }
  deliver(args, pass, first, other.at, sums);
  add_energy(args, pass, is_own_tile, energy);
}

/* The sums of a vector's worth of home atoms, one in each lane. */
ORR_FUNCTION born_sums fold_home(const born_sums *spread) {
  born_sums sums = no_sums();
  for (int k = 0; k < ORR_LANES; k++) {
    sums.force.x[k] = orr_sum_lanes(spread[k].force.x), sums.force.y[k] = orr_sum_lanes(spread[k].force.y);
    sums.force.z[k] = orr_sum_lanes(spread[k].force.z), sums.scalar[k] = orr_sum_lanes(spread[k].scalar);
  }
  return sums;
}

ORR_FUNCTION void walk_tile(const born_args *args, born_pass pass, int tile) {
  const int first = tile * TILE_ATOMS;
  home_tile home = {.origin = args->position[first]};
  for (int k = 0; k < TILE_VECTORS; k++) {
    home.atoms[k] = load_vector(args, pass, first + k * ORR_LANES, home.origin);
    tend_atoms(args, pass, first + k * ORR_LANES);
  }
  const int meetings = args->tile_count * (args->tile_count + 1) / 2;
  for (int ahead = 0; ahead * args->tile_count + tile < meetings; ahead++) {
    const int other = tile_ahead(args, tile, ahead) * TILE_ATOMS;
    for (int atom = other; atom < orr_min_int(other + TILE_ATOMS, args->atom_count); atom += ORR_LANES)
      meet_vector(args, pass, &home, atom, ahead == 0);
    for (int atom = 0; ahead == 0 && atom < TILE_ATOMS; atom++) home.sums[atom] = no_sums(); /* delivered as others */
  }
  for (int atom = 0; atom < TILE_ATOMS && first + atom < args->atom_count; atom += ORR_LANES)
    deliver(args, pass, first + atom, home.atoms[atom / ORR_LANES].at, fold_home(home.sums + atom));
}

#define WALK_TILES(pass) \
  for (int tile = begin; tile < end; tile++) walk_tile(args, pass, tile)

#endif
