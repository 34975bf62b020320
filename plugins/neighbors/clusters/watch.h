/* watch.h: decides from displacements when each of the two lists has expired.
 *
 * Waiting for the one fastest atom to cross half the skin renews lists two to three times as often as needed, and more
 * often the larger the system. So a list expires when the 8-norm mean of the displacements, times `caution`, exceeds
 * its skin, or when any atom alone outruns the skin. Shrinking the box uses up skin too. */

enum { WIDE, TIGHT };

/* An atom that moves this much (nm) further than the skin ends the list by itself. */
#define OUTRUN ORR_R(0.07)

/* Sums over atoms of (caution d / skin)^8, by list. There are two of these, for even and odd steps. */
typedef struct {
  int64_t of_list[2];
} risk_sums;

/* The wide list's risk when it has just been made; a total over ranks is negative too. */
#define JUST_MADE (-1)

typedef struct {
  orr_vec inverse_diagonal; /* of the box that it was made in */
  orr_real is_new;          /* nothing has moved since then */
} list_origin;

#define RADIUS_FIELDS(X)             \
  X(CONSTANT, orr_real, cutoff)      \
  X(CONSTANT, orr_real, wide_radius) \
  X(CONSTANT, orr_real, tight_radius)

ORR_FUNCTION void note_origin(list_origin *origin, const orr_box *box, bool is_new) {
  if (is_new) origin->inverse_diagonal = orr_vector(box->inverse.ax, box->inverse.by, box->inverse.cz);
  origin->is_new = is_new;
}

ORR_FUNCTION int64_t risk_limit(int atom_count) {
  return (int64_t)atom_count * RISK_SCALE;
}

/* `reference` holds, for each list, where each atom was when it was made. */
#define WATCH_FIELDS(X)               \
  RADIUS_FIELDS(X)                    \
  X(CONSTANT, orr_real, caution)      \
  X(VALUE, int32_t, atom_count)       \
  X(VALUE, int32_t, atom_room)        \
  X(READS, orr_box, box)              \
  X(READS, list_origin, list_origins) \
  X(WRITES, orr_site, reference)      \
  X(WRITES, orr_site, sites)          \
  X(ADDS, risk_sums, risk)
ORR_ARGUMENTS(watch, WATCH_FIELDS)

/* What a list allows in the present box. */
typedef struct {
  orr_real scale;   /* (caution / skin)^2 */
  orr_real reach;   /* nm that one atom may move */
  orr_real certain; /* a risk that ends the list */
} allowance;

ORR_FUNCTION allowance allowance_of(const watch_args *args, orr_triangle tick, int list) {
  const orr_vec inverse = args->list_origins[list].inverse_diagonal;
  const orr_real shrinkage = orr_min(tick.ax * inverse.x, orr_min(tick.by * inverse.y, tick.cz * inverse.z));
  const orr_real radius = list == WIDE ? args->wide_radius : args->tight_radius;
  const orr_real skin = orr_max(radius * shrinkage - args->cutoff, ORR_R(1e-3) * (radius - args->cutoff));
  const orr_real scale = args->caution * args->caution / (skin * skin), certain = 2 * (orr_real)args->atom_count;
  const allowance allowed = {scale, radius * shrinkage > args->cutoff ? skin + OUTRUN : 0, certain};
  return allowed;
}

/* For one atom, from its squared displacement. */
ORR_FUNCTION orr_real risk_of(allowance allowed, orr_real squared) {
  const orr_real fourth = (allowed.scale * squared) * (allowed.scale * squared);
  return squared < allowed.reach * allowed.reach ? fourth * fourth : allowed.certain;
}

ORR_FUNCTION void add_risk(const watch_args *args, int list, orr_real risk) {
  risk_sums *next = args->risk + ((args->launch.step + 1) & 1);
  orr_add_common(&next->of_list[list], (int64_t)(risk * RISK_SCALE + ORR_R(0.5)));
}

#if !ORR_GPU
#include "watch_cpu.h"
#else
ORR_GROUP_OP_ON(watch, watch, WATCH_FIELDS) {
  const orr_triangle tick = args->box->tick;
  orr_site then[2][ORR_GROUP_SIZE];
  ORR_UNROLLED (int list = WIDE; list <= TIGHT; list++) {
    const bool is_new = args->list_origins[list].is_new != 0;
    const orr_site *reference = args->reference + (int64_t)list * args->atom_room;
    ORR_UNROLLED (int k = 0; k < ORR_GROUP_SIZE; k++)
      then[list][k] = *(is_new ? args->sites + group->atom[k].slot : reference + group->atom[k].index);
  }
  orr_real risk[2];
  ORR_UNROLLED (int list = WIDE; list <= TIGHT; list++) {
    const allowance allowed = allowance_of(args, tick, list);
    risk[list] = 0;
    ORR_UNROLLED (int k = 0; k < ORR_GROUP_SIZE; k++) { /* with no branch between the loads */
      const orr_vec moved = orr_separation(tick, group->atom[k].site, then[list][k]);
      const orr_real own = risk_of(allowed, orr_dot(moved, moved));
      risk[list] += k < group->size ? own : 0;
    }
    risk[list] = orr_min(risk[list], allowed.certain);
  }
  ORR_EACH_ATOM (group, k) args->sites[group->atom[k].slot] = group->atom[k].site;
  ORR_UNROLLED (int list = WIDE; list <= TIGHT; list++)
    if (args->list_origins[list].is_new != 0)
      ORR_EACH_ATOM (group, k) args->reference[(int64_t)list * args->atom_room + group->atom[k].index] = then[list][k];
  add_risk(args, WIDE, risk[WIDE]);
  add_risk(args, TIGHT, risk[TIGHT]);
}
#endif

/* In a divided system "risk" is each rank's own, and a step that keeps its lists begins by totalling this copy. */
#define COPY_RISK_FIELDS(X) X(READS, risk_sums, risk) X(WRITES, risk_sums, total_risk)
ORR_ITEM_OP(copy_risk, COPY_RISK_FIELDS) {
  args->total_risk[item] = args->risk[args->launch.step & 1];
}

/* After a move that does not advance the step. */
#define KEEP_FIELDS(X) X(WRITES, risk_sums, risk)
ORR_SCALAR_OP(keep_risk, KEEP_FIELDS) {
  args->risk[args->launch.step & 1] = args->risk[(args->launch.step + 1) & 1];
}

/* One item, as the wide list is remade. It marks the tight list as expired. */
#define RESTART_FIELDS(X) \
  X(VALUE, int32_t, atom_count) X(READS, risk_sums, total_risk) X(WRITES, risk_sums, risk) X(WRITES, int64_t, peak_risk)
ORR_ITEM_OP(restart_watch, RESTART_FIELDS) {
  risk_sums *now = args->risk + (args->launch.step & 1);
  const int64_t reached = args->total_risk[args->launch.step & 1].of_list[WIDE];
  if (reached > args->peak_risk[item]) args->peak_risk[item] = reached;
  now->of_list[WIDE] = JUST_MADE;
  now->of_list[TIGHT] = 2 * risk_limit(args->atom_count);
}
