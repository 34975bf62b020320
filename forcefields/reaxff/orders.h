/* orders.h: from distances to corrected bond orders, and from the energy's derivatives by those back to forces. */

#define MEASURE_FIELDS(X)              \
  TABLE_FIELDS(X)                      \
  ORR_PLACE_FIELDS(X)                  \
  X(READS, orr_list_frame, list_frame) \
  X(READS, orr_site, list_sites)       \
  X(READS, int32_t, candidates)        \
  X(READS, int32_t, candidate_count)   \
  X(WRITES, bond_span, spans)          \
  X(WRITES, bond, bonds)               \
  X(WRITES, raw_bond, raw_bonds)       \
  X(WRITES, orr_real, raw_totals)      \
  X(WRITES, int64_t, total_slopes)     \
  X(WRITES, int64_t, raw_total_slopes) \
  X(VALUE, int32_t, pool_room)
ORR_ARGUMENTS(measure_bonds, MEASURE_FIELDS)

/* Vacant places, and most of the halo. */
#define HAS_NO_WORK(args, place) \
  (!ORR_IS_OWN(args, place) && (ORR_IS_VACANT(args, place) || !(args)->spans[place].count))

/* The place of the atom's first record. If its pool is full, this raises a fault and returns -1. */
ORR_FUNCTION int find_room(const measure_bonds_args *args, int place) {
  const int first = place / POOL * POOL;
  int before = 0, all = 0, most = 0;
  for (int other = first; other < orr_min_int(first + POOL, ORR_PLACES(args)); other++) {
    const int count = args->candidate_count[other];
    before += other < place ? count : 0, all += count, most = orr_max_int(most, count);
  }
  const int needed = orr_max_int(all, most * CROWDED_ATOM);
  if (needed <= args->pool_room) return place / POOL * args->pool_room + before;
  orr_raise(args->launch, BONDS_FULL, -1, needed);
  return -1;
}

ORR_ITEM_OP_ON(measure_bonds, measure_bonds, MEASURE_FIELDS) {
  if (ORR_IS_VACANT(args, item)) return;
  const orr_atom_row row = orr_make_atom_row(args->list_frame, args->list_sites, item,
                                             args->candidates + (int64_t)item * (args->pool_room / CROWDED_ATOM),
                                             args->candidate_count[item]);
  bond_span span = {row.length ? find_room(args, item) : 0, 0, 0, orr_type_of(row.own)};
  if (span.first < 0) return;
  orr_real total = 0;
  for (int k = 0; k < row.length; k++) {
    const int entry = row.entries[k], type = orr_type_of(row.sites[entry]);
    const orr_vec to = orr_to_entry(&row, entry);
    const orr_real length = orr_sqrt(orr_dot(to, to));
    const bond_terms *terms = BOND_TERMS_OF(args, span.type, type);
    if (terms->is_missing != 0) orr_raise(args->launch, NO_BOND_ENTRY, -1, (int)(terms - args->terms_of_bonds));
    const raw_bond raw = raw_bond_at(terms, args->general->order_cutoff, length);
    if (raw.total == 0) continue;
    bond *own = args->bonds + span.first + span.count;
    own->unit = orr_times(1 / length, to), own->length = length;
    own->partner = entry >> row.frame.copy_bits, own->type = type;
    args->raw_bonds[span.first + span.count++] = raw;
    total += raw.total;
  }
  args->spans[item] = span, args->raw_totals[item] = total;
  args->total_slopes[item] = args->raw_total_slopes[item] = 0;
}

/* f1, from the amounts by which the two atoms exceed their valencies. */
ORR_FUNCTION correction valency_correction(const general_terms *general, orr_real own_valency, orr_real own_excess,
                                           orr_real valency, orr_real excess) {
  const orr_real own_rise = bounded_exp(-general->boc1 * own_excess), rise = bounded_exp(-general->boc1 * excess);
  const orr_real lag = orr_exp(-general->boc2 * orr_abs(own_excess - excess));
  const orr_real f3 = orr_min(own_excess, excess) - orr_log((1 + lag) / 2) / general->boc2;
  const orr_real f3_by_lower = 1 / (1 + lag), f3_by_own = own_excess < excess ? f3_by_lower : lag * f3_by_lower;
  const orr_real f2 = own_rise + rise, own_share = 1 / (own_valency + f2 + f3), share = 1 / (valency + f2 + f3);
  const orr_real own_half = (own_valency + f2) * own_share, half = (valency + f2) * share;
  const orr_real by_f3 = -(own_half * own_share + half * share) / 2, pull = -general->boc1 * f3 / 2;
  const correction f1 = {(own_half + half) / 2,
                         pull * (own_rise * own_share * own_share + own_rise * share * share) + by_f3 * f3_by_own,
                         pull * (rise * own_share * own_share + rise * share * share) + by_f3 * (1 - f3_by_own)};
  return f1;
}

#define CORRECT_FIELDS(X)                  \
  TABLE_FIELDS(X)                          \
  ORR_PLACE_FIELDS(X)                      \
  X(READS, raw_bond, raw_bonds)            \
  X(READS, orr_real, raw_totals)           \
  X(WRITES, bond_span, spans)              \
  X(WRITES, bond, bonds)                   \
  X(WRITES, bond_corrections, corrections) \
  X(WRITES, bond_slopes, slopes)           \
  X(WRITES, int64_t, foreign_slopes)       \
  X(WRITES, atom_state, states)            \
  X(WRITES, int32_t, bond_partner)         \
  X(WRITES, orr_real, bond_order)
ORR_ARGUMENTS(correct_bonds, CORRECT_FIELDS)

ORR_FUNCTION bond_corrections corrections_of(const correct_bonds_args *args, int place, int type, const bond *own,
                                             orr_real raw_order) {
  const bond_terms *terms = BOND_TERMS_OF(args, type, own->type);
  const element_terms *first = args->elements + type, *second = args->elements + own->type;
  const orr_real own_total = args->raw_totals[place], total = args->raw_totals[own->partner];
  bond_corrections found = {{1, 0, 0}, {1, 0, 0}, 0};
  if (terms->corrects_valency != 0)
    found.valency = valency_correction(args->general, first->valency, own_total - first->valency, second->valency,
                                       total - second->valency);
  if (terms->corrects_1_3 == 0) return found;
  const orr_real offset = terms->boc5 - terms->boc3 * terms->boc4 * raw_order * raw_order;
  const orr_sloped f4 = damping(1, 1, offset + terms->boc3 * (own_total - first->boc_valency));
  const orr_sloped f5 = damping(1, 1, offset + terms->boc3 * (total - second->boc_valency));
  const correction both = {f4.value * f5.value, terms->boc3 * f4.slope * f5.value, terms->boc3 * f4.value * f5.slope};
  found.one_three = both, found.one_three_by_order = -2 * terms->boc4 * raw_order * (both.by_own + both.by_partner);
  return found;
}

ORR_FUNCTION orr_real unless_tiny(orr_real order) {
  return order < ORR_R(1e-10) ? 0 : order;
}

ORR_FUNCTION atom_state state_at(orr_real total, orr_real electrons, orr_real lp1) {
  const orr_real pairs = (orr_real)(int)((total - electrons) / 2), rest = total - electrons - 2 * pairs;
  const orr_sloped onset = bell(lp1, 2 + rest);
  const atom_state state = {total, onset.value - pairs, onset.slope, ORR_R(rest < 0)};
  return state;
}

ORR_ITEM_OP_ON(correct_bonds, correct_bonds, CORRECT_FIELDS) {
  if (HAS_NO_WORK(args, item)) return;
  const general_terms *general = args->general;
  const bond_span span = args->spans[item];
  const bond_slopes no_slopes = {0, 0, 0, 0, {0, 0, 0}};
  orr_real total = 0;
  int strong_count = 0;
  for (int index = span.first; index < span.first + span.count; index++) {
    bond *own = args->bonds + index;
    const raw_bond raw = args->raw_bonds[index];
    const bond_corrections by = corrections_of(args, item, span.type, own, raw.total);
    const orr_real f1 = by.valency.value, factor = f1 * by.one_three.value, order = unless_tiny(factor * raw.total);
    own->order = order, own->part[SIGMA] = unless_tiny(factor * (raw.total - f1 * (raw.pi + raw.pi_pi)));
    own->part[PI] = unless_tiny(factor * f1 * raw.pi), own->part[PI_PI] = unless_tiny(factor * f1 * raw.pi_pi);
    args->corrections[index] = by, args->slopes[index] = no_slopes, args->foreign_slopes[index] = 0;
    args->bond_partner[index] = (int32_t)own->partner, args->bond_order[index] = order;
    total += order;
    const orr_real excess = order - general->three_body_cutoff;
    if (!(excess > 0)) continue;
    args->bonds[span.first + strong_count++].strong = index - span.first;
    own->log_excess = orr_log(excess), own->torsion_factor = 1 - bounded_exp(-general->tor2 * excess);
    own->conjugation_factor = bell(general->cot2, excess - ORR_R(1.5)).value;
  }
  args->spans[item].strong_count = strong_count;
  args->states[item] = state_at(total, args->elements[span.type].electrons, general->lp1);
}

/* From the derivatives by corrected orders to those by each bond's vector and by the uncorrected totals. */
#define UNWIND_FIELDS(X)                  \
  ORR_PLACE_FIELDS(X)                     \
  X(READS, bond_span, spans)              \
  X(READS, bond, bonds)                   \
  X(READS, raw_bond, raw_bonds)           \
  X(READS, bond_corrections, corrections) \
  X(READS, int64_t, foreign_slopes)       \
  X(READS, int64_t, total_slopes)         \
  X(WRITES, bond_slopes, slopes)          \
  X(ADDS, int64_t, raw_total_slopes)
ORR_ITEM_OP(unwind_corrections, UNWIND_FIELDS) {
  if (HAS_NO_WORK(args, item)) return;
  const bond_span span = args->spans[item];
  const orr_real by_total = slope_of(args->total_slopes[item]);
  orr_real by_raw_total = 0;
  for (int index = span.first; index < span.first + span.count; index++) {
    bond_slopes *slopes = args->slopes + index;
    const raw_bond raw = args->raw_bonds[index];
    const bond_corrections by = args->corrections[index];
    const orr_real f1 = by.valency.value, f45 = by.one_three.value;
    const orr_real by_order = slopes->order + by_total + slope_of(args->foreign_slopes[index]);
    const orr_real of_order = by_order * raw.total, of_pi = f1 * (slopes->pi * raw.pi + slopes->pi_pi * raw.pi_pi);
    const orr_real by_f1 = f45 * (of_order + 2 * of_pi), by_f45 = f1 * (of_order + of_pi);
    const orr_real by_length = (by_order * f1 * f45 + by_f45 * by.one_three_by_order) * raw.total_slope +
                               f1 * f1 * f45 * (slopes->pi * raw.pi_slope + slopes->pi_pi * raw.pi_pi_slope);
    slopes->vector = orr_plus_times(slopes->vector, by_length, args->bonds[index].unit);
    by_raw_total += by_f1 * by.valency.by_own + by_f45 * by.one_three.by_own;
    const int64_t by_partner = counts_of(by_f1 * by.valency.by_partner + by_f45 * by.one_three.by_partner);
    if (by_partner) orr_add_64(args->raw_total_slopes + args->bonds[index].partner, by_partner);
  }
  orr_add_64(args->raw_total_slopes + item, counts_of(by_raw_total));
}

#define BOND_FORCE_FIELDS(X)    \
  ORR_PLACE_FIELDS(X)           \
  RESULT_FIELDS(X)              \
  X(READS, bond_span, spans)    \
  X(READS, bond, bonds)         \
  X(READS, raw_bond, raw_bonds) \
  X(READS, bond_slopes, slopes) \
  X(READS, int64_t, raw_total_slopes)
ORR_ITEM_OP(bond_forces, BOND_FORCE_FIELDS) {
  if (HAS_NO_WORK(args, item)) return;
  const bond_span span = args->spans[item];
  const orr_real by_raw_total = slope_of(args->raw_total_slopes[item]);
  orr_vec force = orr_vector(0, 0, 0);
  orr_tensor virial = orr_zero_tensor();
  for (int index = span.first; index < span.first + span.count; index++) {
    const bond *own = args->bonds + index;
    const orr_vec gradient =
        orr_plus_times(args->slopes[index].vector, by_raw_total * args->raw_bonds[index].total_slope, own->unit);
    force = orr_plus(force, gradient);
    orr_add_force(ORR_FORCES_OF(args), (int)own->partner, orr_times(-1, gradient));
    orr_add_outer(&virial, orr_times(-own->length, own->unit), gradient);
  }
  orr_add_force(ORR_FORCES_OF(args), item, force);
  if (args->wants_virial) orr_add_tensor(args->virial, virial);
}
