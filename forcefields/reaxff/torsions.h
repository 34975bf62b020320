/* torsions.h: the torsions i-j-k-l about a bond from the atom j, with their four-body conjugation.
 *
 * Both terms vary as the product of the two angles' sines times a function of the dihedral's cosine. Written so, their
 * gradients stay finite when an angle is straight. */

/* Whether the end of `arm`, a bond of k, is the site `to_other` from j, and not another image of the same atom. */
ORR_FUNCTION bool ends_at(const bond *axis, const bond *arm, orr_fixed other, orr_vec to_other) {
  if (arm->partner != other) return false;
  const orr_vec gap = orr_plus_times(orr_plus_times(to_other, -axis->length, axis->unit), -arm->length, arm->unit);
  return orr_dot(gap, gap) < ORR_R(1e-6);
}

/* The gradient of sine(own) sine(other) w(cosine) by the direction of the arm that has `own`. */
ORR_FUNCTION orr_vec arm_gradient(leaning own, leaning other, orr_vec axis, orr_real cosine, orr_sloped w) {
  const orr_real tilt = other.sine * w.value * own.cosine, twist = other.sine * w.slope;
  return orr_plus_times(
      orr_plus_times(orr_times(twist, other.direction), tilt * own.cosine - twist * cosine, own.direction),
      -tilt * own.sine, axis);
}

/* The derivative by one bond's order. `unfaded` is the torsion's energy without that bond's factor. */
ORR_FUNCTION orr_real by_torsion_order(const general_terms *general, const bond *own, orr_real unfaded,
                                       orr_real conjugation) {
  return general->tor2 * (1 - own->torsion_factor) * unfaded -
         2 * general->cot2 * (own->order - general->three_body_cutoff - ORR_R(1.5)) * conjugation;
}

/* What the torsions about one bond have in common, and what they add up to. */
typedef struct {
  int index;
  const bond *axis;
  orr_real share;
  orr_real looseness; /* 2 - the pi order - f11 */
  orr_real by_looseness, by_order;
  orr_vec torque;
} torsion_axis;

/* Adds the torsions that end in one bond of k. Returns their gradient by that bond's vector. */
ORR_FUNCTION orr_vec add_torsions_to(const bonded_terms_args *args, centre *atom, torsion_axis *about, int far_index) {
  const general_terms *general = args->general;
  const bond *axis = about->axis, *far = args->bonds + far_index;
  const int32_t *by_near_type =
      args->torsion_index +
      (((int64_t)atom->span.type * args->type_count + axis->type) * args->type_count + far->type) * args->type_count;
  const leaning far_lean = lean_of(far->unit, axis->unit);
  orr_vec far_gradient = orr_vector(0, 0, 0);
  orr_real by_far_order = 0;
  for (int k = 0; k < atom->span.strong_count; k++) {
    const int index = (int)atom->bonds[k].strong;
    const bond *near = atom->bonds + index;
    if (index == about->index || !(near->order * axis->order * far->order > general->three_body_cutoff)) continue;
    const int entry = by_near_type[near->type];
    if (entry < 0 || ends_at(axis, far, near->partner, orr_times(near->length, near->unit))) continue;
    const torsion_terms terms = args->terms_of_torsions[entry];
    const leaning near_lean = lean_of(near->unit, axis->unit);
    const orr_real c = orr_dot(near_lean.direction, far_lean.direction), sines = near_lean.sine * far_lean.sine;
    const orr_sloped stiffness = bell(-terms.tor1, about->looseness);
    const orr_real v2 = terms.v2 * stiffness.value, flatness = 1 - c * c;
    const orr_real barrier =
        about->share * (terms.v1 * (1 + c) / 2 + v2 * flatness + terms.v3 * (1 + c * (4 * c * c - 3)) / 2);
    const orr_real barrier_slope = about->share * (terms.v1 / 2 - 2 * v2 * c + terms.v3 * (6 * c * c - ORR_R(1.5)));
    const orr_real fade = near->torsion_factor * axis->torsion_factor * far->torsion_factor;
    const orr_real resonance =
        about->share * terms.cot1 * near->conjugation_factor * axis->conjugation_factor * far->conjugation_factor;
    const orr_real unfaded = sines * barrier, conjugation = resonance * (1 - flatness * sines);
    atom->energy[TORSION_ENERGY] += fade * unfaded, atom->energy[FOUR_BODY_ENERGY] += conjugation;

    bond_slopes *slopes = atom->slopes + index;
    slopes->order += by_torsion_order(general, near, unfaded * axis->torsion_factor * far->torsion_factor, conjugation);
    about->by_order +=
        by_torsion_order(general, axis, unfaded * near->torsion_factor * far->torsion_factor, conjugation);
    by_far_order += by_torsion_order(general, far, unfaded * near->torsion_factor * axis->torsion_factor, conjugation);
    about->by_looseness += about->share * fade * sines * flatness * terms.v2 * stiffness.slope;
    const orr_sloped w = orr_sloped_of(fade * barrier - resonance * flatness, fade * barrier_slope + 2 * resonance * c);
    const orr_vec near_gradient = arm_gradient(near_lean, far_lean, axis->unit, c, w);
    slopes->vector = orr_plus_times(slopes->vector, 1 / near->length, near_gradient);
    about->torque = orr_plus(about->torque, orr_cross(near->unit, near_gradient));
    far_gradient = orr_plus(far_gradient, arm_gradient(far_lean, near_lean, axis->unit, c, w));
  }
  about->torque = orr_plus(about->torque, orr_cross(far->unit, far_gradient));
  if (by_far_order != 0) orr_atomic_add_64(args->foreign_slopes + far_index, counts_of(by_far_order));
  return orr_times(1 / far->length, far_gradient);
}

ORR_FUNCTION void add_torsions_about(const bonded_terms_args *args, centre *atom, int index) {
  const bond *axis = atom->bonds + index;
  const bond_span far_span = args->spans[axis->partner];
  const orr_real share = share_of(args, atom, axis);
  if (share == 0 || far_span.strong_count < 2) return;
  const orr_real excess = atom->state.total - atom->element.angle_valency + args->states[axis->partner].total -
                          args->elements[axis->type].angle_valency;
  const orr_sloped f11 = plateau(-args->general->tor3, args->general->tor4, excess);
  torsion_axis about = {index, axis, share, 2 - axis->part[PI] - f11.value, 0, 0, {0, 0, 0}};
  orr_vec force = orr_vector(0, 0, 0);
  for (int k = 0; k < far_span.strong_count; k++) {
    const int far_index = far_span.first + (int)args->bonds[far_span.first + k].strong;
    const bond *far = args->bonds + far_index;
    if (ends_at(axis, far, atom->place, orr_vector(0, 0, 0))) continue;
    const orr_vec gradient = add_torsions_to(args, atom, &about, far_index);
    force = orr_plus(force, gradient);
    orr_add_force(ORR_FORCES_OF(args), (int)far->partner, orr_times(-1, gradient));
    orr_add_outer(&atom->virial, orr_times(-far->length, far->unit), gradient);
  }
  orr_add_force(ORR_FORCES_OF(args), (int)axis->partner, force);
  bond_slopes *slopes = atom->slopes + index;
  slopes->order += about.by_order, slopes->pi -= about.by_looseness;
  atom->total_slope -= about.by_looseness * f11.slope, slopes->partner_total -= about.by_looseness * f11.slope;
  /* Turning all three bonds together changes nothing, which gives the gradient by the axis. */
  slopes->vector = orr_plus_times(slopes->vector, 1 / axis->length, orr_cross(axis->unit, about.torque));
}
