/* coordination.h: the energies of an atom's bonds, its lone pairs, and its over- and under-coordination. */

ORR_FUNCTION orr_real excess_of_partner(const bonded_terms_args *args, const bond *own) {
  return args->states[own->partner].total - args->elements[own->type].valency;
}

/* The extra stability of a terminal triple bond, as in carbon monoxide. */
ORR_FUNCTION void add_triple_bond(const bonded_terms_args *args, centre *atom, int k, orr_real strength) {
  const general_terms *general = args->general;
  const bond *own = atom->bonds + k;
  const orr_sloped triple = bell(general->trip2, own->order - ORR_R(2.5));
  const orr_real own_end = bounded_exp(-general->trip4 * (atom->state.total - own->order));
  const orr_real far_end = bounded_exp(-general->trip4 * (args->states[own->partner].total - own->order));
  const orr_sloped crowding =
      damping(25, general->trip3, atom->state.total - atom->element.valency + excess_of_partner(args, own));
  const orr_real ends = own_end + far_end, scale = strength * triple.value * crowding.value;
  const orr_real by_excess = strength * triple.value * ends * crowding.slope;
  atom->energy[BOND_ENERGY] += scale * ends;
  atom->slopes[k].order += (strength * triple.slope * crowding.value + general->trip4 * scale) * ends;
  atom->total_slope += by_excess - general->trip4 * scale * own_end;
  atom->slopes[k].partner_total += by_excess - general->trip4 * scale * far_end;
}

/* Keeps the bond of a C2 molecule from being triple. */
ORR_FUNCTION void add_c2_correction(centre *atom, int k, orr_real strength) {
  const orr_real excess = atom->state.total - atom->element.valency, cube = excess * excess * excess;
  const orr_real beyond = atom->bonds[k].order - excess - ORR_R(0.04) * cube * excess - 3;
  if (!(beyond > 0)) return;
  atom->energy[LONE_PAIR_ENERGY] += strength * beyond * beyond;
  atom->slopes[k].order += 2 * strength * beyond;
  atom->total_slope -= 2 * strength * beyond * (1 + ORR_R(0.16) * cube);
}

ORR_FUNCTION void add_bond_energies(const bonded_terms_args *args, centre *atom) {
  for (int k = 0; k < atom->span.count; k++) {
    const bond *own = atom->bonds + k;
    const bond_terms *terms = BOND_TERMS_OF(args, atom->span.type, own->type);
    if (terms->c2 != 0) add_c2_correction(atom, k, terms->c2);
    const orr_real share = share_of(args, atom, own), sigma = own->part[SIGMA];
    if (share == 0) continue;
    orr_real per_sigma = 0, by_sigma = 0;
    if (sigma > 0) {
      const orr_real raised = power_of(sigma, terms->be2).value;
      per_sigma = -share * terms->depth[SIGMA] * bounded_exp(terms->be1 * (1 - raised));
      by_sigma = per_sigma * (1 - terms->be1 * terms->be2 * raised);
    }
    const orr_real per_pi = -share * terms->depth[PI], per_pi_pi = -share * terms->depth[PI_PI];
    atom->energy[BOND_ENERGY] += per_sigma * sigma + per_pi * own->part[PI] + per_pi_pi * own->part[PI_PI];
    atom->slopes[k].order += by_sigma, atom->slopes[k].pi += per_pi - by_sigma,
        atom->slopes[k].pi_pi += per_pi_pi - by_sigma;
    if (terms->trip1 != 0 && own->order >= 1) add_triple_bond(args, atom, k, share * terms->trip1);
  }
}

/* How many lone pairs an atom lacks, by the total of its bond orders. */
ORR_FUNCTION orr_sloped lost_pairs(const element_terms *element, const atom_state *state) {
  return orr_sloped_of((element->electrons - element->valency) / 2 - state->lone_pairs, -state->lone_slope);
}

/* What a pi bond to the partner adds to an atom's resonance, by the partner's total. */
ORR_FUNCTION orr_sloped resonance_with(const bonded_terms_args *args, const centre *atom, const bond *own) {
  const element_terms *element = args->elements + own->type;
  const orr_sloped lost = lost_pairs(element, args->states + own->partner);
  const orr_real both_light = atom->element.is_light * element->is_light;
  return orr_sloped_of(excess_of_partner(args, own) - both_light * lost.value, 1 - both_light * lost.slope);
}

ORR_FUNCTION void add_coordination(const bonded_terms_args *args, centre *atom) {
  const general_terms *general = args->general;
  const element_terms *element = &atom->element;
  const orr_sloped lost = lost_pairs(element, &atom->state);
  const orr_sloped lone =
      orr_sloped_product(orr_sloped_of(element->lp2 * lost.value, element->lp2), damping(1, -75, lost.value));
  atom->energy[LONE_PAIR_ENERGY] += lone.value;

  orr_real strength = 0, resonance = 0;
  for (int k = 0; k < atom->span.count; k++) {
    const bond *own = atom->bonds + k;
    const bond_terms *terms = BOND_TERMS_OF(args, atom->span.type, own->type);
    strength += terms->ovun1 * terms->depth[SIGMA] * own->order;
    resonance += resonance_with(args, atom, own).value * (own->part[PI] + own->part[PI_PI]);
  }
  const orr_sloped relief = damping(general->ovun3, general->ovun4, resonance);
  const orr_real held = atom->state.total - element->is_light * lost.value * relief.value,
                 excess = held - element->valency;
  const orr_real share = 1 / (held + ORR_R(1e-8));
  const orr_sloped over = orr_sloped_product(orr_sloped_of(excess * share, element->valency * share * share),
                                             damping(1, element->ovun2, excess));
  const orr_real rise = bounded_exp(general->ovun6 * excess);
  const orr_sloped under =
      orr_sloped_product(orr_sloped_of(element->ovun5 * (rise - 1), element->ovun5 * general->ovun6 * rise),
                         damping(1, -element->ovun2, excess));
  const orr_sloped quench = damping(general->ovun7, general->ovun8, resonance);
  atom->energy[COORDINATION_ENERGY] += strength * over.value + under.value * quench.value;

  const orr_real by_excess = strength * over.slope + under.slope * quench.value;
  const orr_real by_resonance = under.value * quench.slope - by_excess * element->is_light * lost.value * relief.slope;
  atom->total_slope += lone.slope * lost.slope + by_excess * (1 - element->is_light * lost.slope * relief.value);
  for (int k = 0; k < atom->span.count; k++) {
    const bond *own = atom->bonds + k;
    const bond_terms *terms = BOND_TERMS_OF(args, atom->span.type, own->type);
    const orr_sloped with = resonance_with(args, atom, own);
    bond_slopes *slopes = atom->slopes + k;
    slopes->order += over.value * terms->ovun1 * terms->depth[SIGMA];
    slopes->pi += by_resonance * with.value, slopes->pi_pi += by_resonance * with.value;
    slopes->partner_total += by_resonance * with.slope * (own->part[PI] + own->part[PI_PI]);
  }
}
