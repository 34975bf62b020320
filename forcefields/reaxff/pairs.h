/* pairs.h: the van der Waals energy of all pairs, bonded or not. The same pass notes the pairs that may be bonds. */

/* Morse's potential of the shielded distance (r^power + shield)^(1 / power). */
ORR_FUNCTION orr_sloped shielded_morse(orr_real r, orr_real power, orr_real depth, orr_real alpha,
                                       orr_real inverse_radius, orr_real shield) {
  const orr_real raised = quick_exp(power * quick_log(r)), sum = raised + shield;
  const orr_real reduced = inverse_radius * quick_exp(quick_log(sum) * (1 / power));
  const orr_real half = quick_exp(ORR_R(0.5) * alpha * (1 - reduced));
  return orr_sloped_of(depth * half * (half - 2), depth * alpha * half * (1 - half) * reduced * raised / (sum * r));
}

/* The inner wall, and the low-gradient dispersion -c6 / (r^6 + r6). */
ORR_FUNCTION orr_sloped wall_and_dispersion(orr_real r, orr_real height, orr_real alpha, orr_real decay, orr_real c6,
                                            orr_real r6) {
  const orr_real wall = height * quick_exp(alpha - decay * r), fifth = square(r * r) * r, share = 1 / (fifth * r + r6);
  return orr_sloped_of(wall - c6 * share, 6 * c6 * (fifth * share) * share - decay * wall);
}

#define CANDIDATE_FIELDS(X)           \
  ORR_CELL_LIST_FIELDS(X)             \
  X(READS, orr_real, pair_rows)       \
  X(WRITES, int32_t, candidates)      \
  X(WRITES, int32_t, candidate_count) \
  X(VALUE, int32_t, type_count)       \
  X(VALUE, int32_t, pool_room)
#define PAIR_FIELDS(X) CANDIDATE_FIELDS(X) RESULT_FIELDS(X) X(READS, general_terms, general)

#define PAIR_ROWS_OF(args, site) ((args)->pair_rows + (int64_t)orr_type_of(site) * PAIR_ROWS * MAX_TYPES)
#define LOOK_UP(rows, row, met) orr_look_up((rows) + (int64_t)(row)*MAX_TYPES, args->type_count, (met).type)

ORR_KERNEL_OP(pair_terms, PAIR_FIELDS) {
  const orr_real power = args->general->vdw1, taper_start = args->general->taper_start,
                 taper_end = args->general->taper_end;
  const bool has_wall = args->general->has_wall != 0;
  const int room = args->pool_room / CROWDED_ATOM;
  ORR_EACH_UNIT (place) {
    const orr_atom_row row = ORR_ROW_OF(args, place);
    const orr_real *rows = PAIR_ROWS_OF(args, row.own);
    orr_row_sums sums = orr_zero_row_sums();
    int count = 0;
    for (int first = 0; first < row.length; first += ORR_ROW_STEP) {
      const orr_neighbor_lanes met = orr_meet(&row, first);
      orr_real_lanes r, energy = orr_zero_lanes(), slope = orr_zero_lanes();
      ORR_EACH_OWN_LANE (k) r.lane[k] = orr_sqrt(met.squared.lane[k]);
      if (has_wall) {
        const orr_real_lanes height = LOOK_UP(rows, WALL_HEIGHT, met), alpha = LOOK_UP(rows, WALL_ALPHA, met);
        const orr_real_lanes decay = LOOK_UP(rows, WALL_DECAY, met), c6 = LOOK_UP(rows, LG_C6, met),
                             r6 = LOOK_UP(rows, LG_R6, met);
        ORR_EACH_OWN_LANE (k) {
          const orr_sloped term =
              wall_and_dispersion(r.lane[k], height.lane[k], alpha.lane[k], decay.lane[k], c6.lane[k], r6.lane[k]);
          energy.lane[k] = term.value, slope.lane[k] = term.slope;
        }
      }
      const orr_real_lanes depth = LOOK_UP(rows, VDW_DEPTH, met), alpha = LOOK_UP(rows, VDW_ALPHA, met);
      const orr_real_lanes inverse_radius = LOOK_UP(rows, VDW_INVERSE_RADIUS, met),
                           shield = LOOK_UP(rows, VDW_SHIELD, met);
      const orr_real_lanes reach = LOOK_UP(rows, BOND_REACH, met);
      orr_int_lanes may_bond;
      ORR_EACH_OWN_LANE (k) {
        const orr_sloped morse =
            shielded_morse(r.lane[k], power, depth.lane[k], alpha.lane[k], inverse_radius.lane[k], shield.lane[k]);
        const orr_sloped term =
            orr_sloped_product(orr_taper(r.lane[k], taper_start, taper_end),
                               orr_sloped_of(morse.value + energy.lane[k], morse.slope + slope.lane[k]));
        const orr_vec to = orr_vec_in(&met.to, k);
        orr_add_to_row(&sums, k, term.value, to, orr_times(term.slope / r.lane[k], to));
        may_bond.lane[k] = r.lane[k] <= reach.lane[k];
      }
      const unsigned votes = orr_votes(may_bond);
      orr_append_indices(args->candidates + (int64_t)place * room, count, room, met.entry, votes);
      count += orr_count_votes(votes);
    }
    if (orr_is_leader()) args->candidate_count[place] = count;
    ORR_END_ROW(args, &sums, ORR_R(0.5), place, args->first_energy + VDW_ENERGY);
  }
}

/* The units are the halo's places. An atom keeps its candidates only if an own atom is among them. */
ORR_KERNEL_OP(find_halo_candidates, CANDIDATE_FIELDS) {
  const int room = args->pool_room / CROWDED_ATOM, own_places = ORR_OWN_PLACES(args);
  ORR_EACH_UNIT (unit) {
    const int place = own_places + unit;
    const orr_atom_row row = ORR_ROW_OF(args, place);
    int count = 0;
    unsigned own_votes = 0;
    /* Own atoms come first in a list. */
    for (int first = 0; first < row.length && (own_votes || row.entries[first] < own_places); first += ORR_ROW_STEP) {
      const orr_neighbor_lanes met = orr_meet(&row, first);
      const orr_real_lanes reach = LOOK_UP(PAIR_ROWS_OF(args, row.own), BOND_REACH, met);
      orr_int_lanes may_bond, is_own;
      ORR_EACH_OWN_LANE (k) {
        may_bond.lane[k] = orr_sqrt(met.squared.lane[k]) <= reach.lane[k];
        is_own.lane[k] = met.place.lane[k] < own_places;
      }
      const unsigned votes = orr_votes(may_bond);
      orr_append_indices(args->candidates + (int64_t)place * room, count, room, met.entry, votes);
      count += orr_count_votes(votes), own_votes |= votes & orr_votes(is_own);
    }
    if (orr_is_leader()) args->candidate_count[place] = own_votes ? count : 0;
  }
}
