/* formulas.h: the embedded-atom method for one pair, and what its operations are given.
 *
 *   U = sum over atoms of F(density) + sum over pairs of z(r) / r,   density = sum over neighbors of rho(r)
 *
 * A density is an integer, so that its sum has no order; the tables are scaled to match. */
#include <orrery/kernel/force.h>
#include <orrery/kernel/images.h>
#include <orrery/kernel/pair_list.h>

/* A GPU's thread takes one pair at a time, and a CPU a vector of them. */
#if ORR_GPU
typedef orr_real lanes;
#else
#include <orrery/kernel/simd.h>
typedef orr_reals lanes;
#endif

/* A table from one point to the next, in powers of t from 0 to 1. The last piece is the tangent at the table's end. */
typedef struct ORR_ALIGNED(16) {
  orr_real c0, c1, c2, c3;
} piece;

typedef struct {
  lanes c0, c1, c2, c3;
} piece_lanes;

#define VALUE_AT(p, t) ((p).c0 + (t) * ((p).c1 + (t) * ((p).c2 + (t) * (p).c3)))
#define SLOPE_AT(p, t) ((p).c1 + 2 * (t) * ((p).c2 + ORR_R(1.5) * (t) * (p).c3))

/* The tables of distance have `pieces` for each ordered pair of elements: first the source, then the receiver. */
#define WALK_FIELDS(X)                 \
  ORR_PAIR_LIST_FIELDS(X)              \
  X(READS, piece, density_table)       \
  X(CONSTANT, orr_real, cutoff)        \
  X(CONSTANT, orr_real, pieces_per_nm) \
  X(CONSTANT, int32_t, pieces)         \
  X(CONSTANT, int32_t, element_count)
#define ONLY_DENSITY_FIELDS(X) X(ADDS, int64_t, density)
#define ONLY_FORCE_FIELDS(X)                                                         \
  ORR_FORCE_FIELDS(X)                                                                \
  ORR_ENERGY_FIELDS(X)                                                               \
  X(READS, orr_site, embedded_sites) /* with dF/d(density) in the place of charge */ \
  X(READS, piece, pair_table)                                                        \
  X(VALUE, int32_t, energy_index)
#define DENSITY_FIELDS(X) WALK_FIELDS(X) ONLY_DENSITY_FIELDS(X)
#define FORCE_FIELDS(X) WALK_FIELDS(X) ONLY_FORCE_FIELDS(X)
#define EAM_FIELDS(X) DENSITY_FIELDS(X) ONLY_FORCE_FIELDS(X)
ORR_ARGUMENTS(eam, EAM_FIELDS)

/* The two passes over the pair list. Atoms are embedded between them. */
typedef enum { DENSITY_PASS, FORCE_PASS } eam_pass;

ORR_FUNCTION const orr_site *sites_for(const eam_args *args, eam_pass pass) {
  return pass == FORCE_PASS ? args->embedded_sites : args->sites;
}

#define TABLE_START(args, source, receiver) (((source) * (args)->element_count + (receiver)) * (args)->pieces)

/* A row lists its cluster's own pairs from both sides, and each atom against itself. So that each counts once, an
 * atom passes over this many of its cluster's slots, from the first on. */
ORR_FUNCTION uint32_t slots_passed_over(int atom_in_cluster, int image) {
  return (uint32_t)(atom_in_cluster + (image <= 0));
}

/* The pieces that hold a pair's distance. */
typedef struct {
  lanes t, inverse_r;
  piece_lanes to_own, to_other, pair; /* the densities that each atom gets, and z */
} pair_place;

typedef struct {
  lanes energy, force_over_r;
} pair_result;

/* The slopes are those of the two atoms' embedding energies. */
ORR_FUNCTION pair_result interact(const eam_args *args, const pair_place *at, lanes own_slope, lanes other_slope) {
  const lanes embedding = args->element_count == 1
                              ? (own_slope + other_slope) * SLOPE_AT(at->to_own, at->t)
                              : own_slope * SLOPE_AT(at->to_own, at->t) + other_slope * SLOPE_AT(at->to_other, at->t);
  const lanes energy = VALUE_AT(at->pair, at->t) * at->inverse_r;
  const lanes by_t = embedding + SLOPE_AT(at->pair, at->t) * at->inverse_r;
  const pair_result result = {energy, (energy * at->inverse_r - by_t * args->pieces_per_nm) * at->inverse_r};
  return result;
}
