/* angles.h: the valence angles at an atom, with their penalty and three-body conjugation. */

/* The rest angle is (180 - theta00 bend) degrees, with the value of pi that the parameters were fitted to. */
#define FITTED_PI ORR_R(3.14159265)

/* What an atom's angles have in common. */
typedef struct {
  orr_real bend, by_bend;
  orr_sloped penalty, conjugation; /* by the atom's total */
} angle_setting;

/* 1 for a tetrahedral centre and 0 for a linear one, by the sum of its pi orders. */
ORR_FUNCTION orr_sloped bend_at(const general_terms *general, orr_real pi_sum) {
  orr_sloped eased = orr_sloped_of(pi_sum > 1 ? 2 : 0, 0);
  if (pi_sum > 0 && pi_sum < 2) {
    const orr_sloped raised = power_of(pi_sum > 1 ? 2 - pi_sum : pi_sum, general->val9);
    eased = orr_sloped_of(pi_sum > 1 ? 2 - raised.value : raised.value, raised.slope);
  }
  const orr_real straight = bounded_exp(-general->val10 * (2 - eased.value));
  return orr_sloped_of(1 - straight, -general->val10 * straight * eased.slope);
}

/* f7, which takes an angle away with either of its bonds. */
ORR_FUNCTION orr_sloped angle_fade(const bond *arm, orr_real excess, orr_real val3, orr_real val4) {
  const orr_real exponent = val3 * bounded_exp(val4 * arm->log_excess), rest = bounded_exp(-exponent);
  return orr_sloped_of(1 - rest, val4 * exponent * rest / excess);
}

/* Adds the penalty for two double bonds, and the conjugation of a group such as NO2. */
ORR_FUNCTION void add_angle_extras(const bonded_terms_args *args, centre *atom, const angle_setting *setting,
                                   const angle_terms *terms, const int *arms, const orr_real *excess) {
  const general_terms *general = args->general;
  if (terms->pen1 != 0) {
    const orr_real scale = terms->pen1 * bounded_exp(-general->pen2 * (square(excess[0] - 2) + square(excess[1] - 2)));
    const orr_real energy = scale * setting->penalty.value;
    atom->energy[PENALTY_ENERGY] += energy, atom->total_slope += scale * setting->penalty.slope;
    ORR_UNROLLED (int k = 0; k < 2; k++) atom->slopes[arms[k]].order -= 2 * general->pen2 * (excess[k] - 2) * energy;
  }
  if (terms->coa1 == 0) return;
  orr_real others[2], exponent = 0;
  ORR_UNROLLED (int k = 0; k < 2; k++) {
    others[k] = args->states[atom->bonds[arms[k]].partner].total - excess[k];
    exponent -= general->coa3 * square(others[k]) + general->coa4 * square(excess[k] - ORR_R(1.5));
  }
  const orr_real scale = terms->coa1 * bounded_exp(exponent), energy = scale * setting->conjugation.value;
  atom->energy[THREE_BODY_ENERGY] += energy, atom->total_slope += scale * setting->conjugation.slope;
  ORR_UNROLLED (int k = 0; k < 2; k++) {
    const orr_real by_others = -2 * general->coa3 * others[k] * energy;
    atom->slopes[arms[k]].partner_total += by_others;
    atom->slopes[arms[k]].order -= by_others + 2 * general->coa4 * (excess[k] - ORR_R(1.5)) * energy;
  }
}

ORR_FUNCTION void add_angle(const bonded_terms_args *args, centre *atom, angle_setting *setting, int first,
                            int second) {
  const general_terms *general = args->general;
  const bond *a = atom->bonds + first, *b = atom->bonds + second;
  const int32_t *starts =
      args->angle_starts + ((int64_t)atom->span.type * args->type_count + a->type) * args->type_count + b->type;
  if (!(a->order * b->order > general->product_cutoff) || starts[0] == starts[1]) return;
  const int arms[2] = {first, second};
  const orr_real excess[2] = {a->order - general->three_body_cutoff, b->order - general->three_body_cutoff};
  const leaning from_a = lean_of(b->unit, a->unit);
  const orr_real theta = orr_atan2(from_a.sine, from_a.cosine), val5 = atom->element.val5;
  orr_real by_theta = 0;
  for (int entry = starts[0]; entry < starts[1]; entry++) {
    const angle_terms terms = args->terms_of_angles[entry];
    const orr_sloped fade_a = angle_fade(a, excess[0], atom->element.val3, terms.val4);
    const orr_sloped fade_b = angle_fade(b, excess[1], atom->element.val3, terms.val4);
    const orr_sloped crowding = plateau(general->val6, -terms.val7, atom->state.total - atom->element.angle_valency);
    const orr_real per_bend = terms.theta00 * (FITTED_PI / 180);
    const orr_sloped well = bell(terms.val2, theta - (FITTED_PI - per_bend * setting->bend));
    const orr_real strain = orr_max(terms.val1, 0) - terms.val1 * well.value, f8 = val5 - (val5 - 1) * crowding.value;
    const orr_real fade = fade_a.value * fade_b.value, by_angle = -fade * f8 * terms.val1 * well.slope;
    atom->energy[ANGLE_ENERGY] += fade * f8 * strain;
    atom->total_slope -= fade * (val5 - 1) * crowding.slope * strain;
    atom->slopes[first].order += fade_a.slope * fade_b.value * f8 * strain;
    atom->slopes[second].order += fade_a.value * fade_b.slope * f8 * strain;
    by_theta += by_angle, setting->by_bend += by_angle * per_bend;
    add_angle_extras(args, atom, setting, &terms, arms, excess);
  }
  const orr_vec opening_b = orr_plus_times(orr_times(from_a.cosine, from_a.direction), -from_a.sine, a->unit);
  atom->slopes[first].vector = orr_plus_times(atom->slopes[first].vector, -by_theta / a->length, from_a.direction);
  atom->slopes[second].vector = orr_plus_times(atom->slopes[second].vector, by_theta / b->length, opening_b);
}

ORR_FUNCTION void add_angles(const bonded_terms_args *args, centre *atom) {
  const general_terms *general = args->general;
  const atom_state *state = &atom->state;
  orr_real pi_orders = 0, eighth_powers = 0;
  for (const bond *own = atom->bonds; own < atom->bonds + atom->span.count; own++)
    pi_orders += own->part[PI] + own->part[PI_PI], eighth_powers += square(square(square(own->order)));
  const orr_real unbonded = orr_exp(-eighth_powers), per_lone_pair = general->val8 * state->has_lone_pairs;
  const orr_real spare = atom->element.angle_valency - state->total - per_lone_pair * state->lone_pairs;
  const orr_sloped bend = bend_at(general, pi_orders + (1 - unbonded) * spare);
  angle_setting setting = {bend.value, 0, plateau(-general->pen3, general->pen4, state->total - atom->element.valency),
                           damping(1, general->coa2, state->total - atom->element.boc_valency)};
  for (int a = 1; a < atom->span.strong_count; a++)
    for (int b = 0; b < a; b++) add_angle(args, atom, &setting, (int)atom->bonds[a].strong, (int)atom->bonds[b].strong);

  const orr_real by_pi_sum = setting.by_bend * bend.slope;
  atom->total_slope -= by_pi_sum * (1 - unbonded) * (1 + per_lone_pair * state->lone_slope);
  for (int k = 0; k < atom->span.count; k++) {
    const orr_real order = atom->bonds[k].order, seventh_power = square(square(order) * order) * order;
    atom->slopes[k].order += by_pi_sum * spare * unbonded * 8 * seventh_power;
    atom->slopes[k].pi += by_pi_sum, atom->slopes[k].pi_pi += by_pi_sum;
  }
}
