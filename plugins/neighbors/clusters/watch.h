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

/* Where each atom was, and what the diagonal of box->inverse was, when each list was made. */
typedef struct {
  orr_site of_list[2];
} reference_sites;
typedef struct {
  orr_vec of_list[2];
} reference_boxes;

#define RADIUS_FIELDS(X) \
  X(CONSTANT, orr_real, cutoff) X(CONSTANT, orr_real, wide_radius) X(CONSTANT, orr_real, tight_radius)

ORR_FUNCTION orr_vec inverse_diagonal(const orr_box *box) {
  return orr_vector(box->inverse.ax, box->inverse.by, box->inverse.cz);
}

ORR_FUNCTION int64_t risk_limit(int atom_count) {
  return (int64_t)atom_count * RISK_SCALE;
}

#define WATCH_FIELDS(X)                                                                                        \
  RADIUS_FIELDS(X)                                                                                             \
  X(CONSTANT, orr_real, caution) X(VALUE, int32_t, atom_count) X(READS, orr_box, box)                          \
      X(READS, reference_boxes, reference_box) X(READS, reference_sites, reference) X(WRITES, orr_site, sites) \
          X(ADDS, risk_sums, risk)
ORR_GROUP_OP(watch, WATCH_FIELDS) {
  const orr_triangle tick = args->box->tick;
  reference_sites then[ORR_GROUP_SIZE];
  ORR_UNROLLED (int k = 0; k < ORR_GROUP_SIZE; k++) then[k] = args->reference[group->atom[k].slot];
  orr_real risk[2];
  ORR_UNROLLED (int list = WIDE; list <= TIGHT; list++) {
    const orr_vec inverse = args->reference_box->of_list[list];
    const orr_real shrinkage = orr_min(tick.ax * inverse.x, orr_min(tick.by * inverse.y, tick.cz * inverse.z));
    const orr_real radius = list == WIDE ? args->wide_radius : args->tight_radius;
    const orr_real skin = orr_max(radius * shrinkage - args->cutoff, ORR_R(1e-3) * (radius - args->cutoff));
    const orr_real scale = args->caution * args->caution / (skin * skin), certain = 2 * (orr_real)args->atom_count;
    risk[list] = 0;
    ORR_EACH_ATOM (group, k) {
      const orr_vec moved = orr_separation(tick, group->atom[k].site, then[k].of_list[list]);
      const orr_real squared = orr_dot(moved, moved), fourth = (scale * squared) * (scale * squared);
      risk[list] += squared < (skin + OUTRUN) * (skin + OUTRUN) ? fourth * fourth : certain;
    }
    risk[list] = orr_min(risk[list], certain);
  }
  ORR_EACH_ATOM (group, k) args->sites[group->atom[k].slot] = group->atom[k].site;
  risk_sums *next = args->risk + ((args->launch.step + 1) & 1);
  orr_add_common(&next->of_list[WIDE], (int64_t)(risk[WIDE] * RISK_SCALE + ORR_R(0.5)));
  orr_add_common(&next->of_list[TIGHT], (int64_t)(risk[TIGHT] * RISK_SCALE + ORR_R(0.5)));
}

/* After a move that does not advance the step. */
#define KEEP_FIELDS(X) X(WRITES, risk_sums, risk)
ORR_SCALAR_OP(keep_risk, KEEP_FIELDS) {
  args->risk[args->launch.step & 1] = args->risk[(args->launch.step + 1) & 1];
}

/* One item, as the wide list is remade. It marks the tight list as expired. */
#define RESTART_FIELDS(X)                                                                     \
  X(VALUE, int32_t, atom_count)                                                               \
  X(READS, orr_box, box) X(WRITES, reference_boxes, reference_box) X(WRITES, risk_sums, risk) \
      X(WRITES, int64_t, peak_risk)
ORR_ITEM_OP(restart_watch, RESTART_FIELDS) {
  risk_sums *now = args->risk + (args->launch.step & 1);
  if (now->of_list[WIDE] > args->peak_risk[item]) args->peak_risk[item] = now->of_list[WIDE];
  now->of_list[WIDE] = 0;
  now->of_list[TIGHT] = 2 * risk_limit(args->atom_count);
  args->reference_box->of_list[WIDE] = inverse_diagonal(args->box);
}
