/* hydrogen_bonds.h: each donor of a hydrogen atom with each acceptor near it. */

#define LEAST_DONOR_ORDER ORR_R(0.01)

#define HBOND_FIELDS(X)          \
  ORR_CELL_LIST_FIELDS(X)        \
  TABLE_FIELDS(X)                \
  RESULT_FIELDS(X)               \
  X(READS, orr_real, hbond_rows) \
  X(READS, bond_span, spans)     \
  X(READS, bond, bonds)          \
  X(WRITES, bond_slopes, slopes)
ORR_ARGUMENTS(hydrogen_bonds, HBOND_FIELDS)

ORR_FUNCTION void add_donor(const hydrogen_bonds_args *args, const orr_atom_row *row, int index, orr_row_sums *sums) {
  const bond donor = args->bonds[index];
  const orr_real *rows =
      args->hbond_rows + ((int64_t)orr_type_of(row->own) * args->type_count + donor.type) * HBOND_ROWS * MAX_TYPES;
  const orr_real squared_cutoff = square(args->general->hbond_cutoff);
  orr_real_lanes by_order = orr_zero_lanes();
  orr_vec_lanes by_direction = orr_zero_vec_lanes();
  for (int first = 0; first < row->length; first += ORR_ROW_STEP) {
    const orr_neighbor_lanes met = orr_meet(row, first);
    const orr_real_lanes radius = LOOK_UP(rows, HB_RADIUS, met);
    orr_int_lanes accepts, is_felt;
    ORR_EACH_OWN_LANE (k)
      accepts.lane[k] =
          (radius.lane[k] > 0) & (met.squared.lane[k] <= squared_cutoff) & (met.place.lane[k] != donor.partner);
    if (!orr_votes(accepts)) continue;
    const orr_real_lanes hb1 = LOOK_UP(rows, HB1, met), hb2 = LOOK_UP(rows, HB2, met), hb3 = LOOK_UP(rows, HB3, met);
    orr_vec_lanes forces = orr_zero_vec_lanes();
    ORR_EACH_OWN_LANE (k) {
      const orr_vec to = orr_vec_in(&met.to, k);
      const orr_real inverse = orr_rsqrt(met.squared.lane[k]), cosine = inverse * orr_dot(to, donor.unit);
      const orr_real near = accepts.lane[k] ? radius.lane[k] * inverse : 1, far = 1 / near, opening = (1 - cosine) / 2;
      const orr_real radial = (accepts.lane[k] ? hb1.lane[k] : 0) * quick_exp(-hb3.lane[k] * (near + far - 2));
      const orr_real unbonded = quick_exp(-hb2.lane[k] * donor.order), by_cosine = -radial * (1 - unbonded) * opening;
      const orr_real energy = -by_cosine * opening, along = energy * hb3.lane[k] * (near - far) - by_cosine * cosine;
      const orr_vec gradient =
          orr_plus_times(orr_times(along * inverse * inverse, to), by_cosine * inverse, donor.unit);
      orr_add_to_row(sums, k, energy, to, gradient);
      orr_add_in(&forces, k, orr_times(-1, gradient));
      orr_add_in(&by_direction, k, orr_times(by_cosine, orr_plus_times(orr_times(inverse, to), -cosine, donor.unit)));
      by_order.lane[k] += radial * opening * opening * hb2.lane[k] * unbonded;
      is_felt.lane[k] =
          !(orr_dot(gradient, gradient) < square(ORR_R(0.5) / ORR_FORCE_SCALE)); /* else it rounds to zero */
    }
    const unsigned votes = orr_votes(is_felt);
    ORR_EACH_VOTER (k, votes) orr_add_force(ORR_FORCES_OF(args), (int)met.place.lane[k], orr_vec_in(&forces, (int)k));
  }
  const orr_real order_slope = orr_total(by_order);
  const orr_vec direction_slope = orr_total_vec(by_direction);
  if (!orr_is_leader()) return;
  bond_slopes *slopes = args->slopes + index;
  slopes->order += order_slope, slopes->vector = orr_plus_times(slopes->vector, 1 / donor.length, direction_slope);
}

ORR_KERNEL_OP_ON(hydrogen_bonds, hydrogen_bonds, HBOND_FIELDS) {
  ORR_EACH_UNIT (place) {
    const bond_span span = args->spans[place];
    if (args->elements[span.type].role == HYDROGEN) {
      const orr_atom_row row = ORR_ROW_OF(args, place);
      orr_row_sums sums = orr_zero_row_sums();
      for (int index = span.first; index < span.first + span.count; index++)
        if (args->bonds[index].order >= LEAST_DONOR_ORDER &&
            args->elements[args->bonds[index].type].role == DONOR_OR_ACCEPTOR)
          add_donor(args, &row, index, &sums);
      ORR_END_ROW(args, &sums, 1, place, args->first_energy + HYDROGEN_BOND_ENERGY);
    }
  }
}
