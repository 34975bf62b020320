/* coulomb.h: the shielded Coulomb term, as a matrix for the solver and as forces. */

/* The rounded constants with which ReaxFF's parameters are fitted. They disagree by 0.2 %. */
#define MATRIX_COULOMB ORR_R(1.44)              /* eV nm */
#define ENERGY_COULOMB ORR_R(33.206371 * 4.184) /* kJ nm/mol */
#define ENERGY_OF_EV (23.02 * 4.184)            /* kJ/mol */

ORR_FUNCTION orr_couple couple_of(orr_real first, orr_real second) {
  const orr_couple couple = {first, second};
  return couple;
}

/* A third of the exponent gives 3 %, and Newton's method the rest. */
ORR_FUNCTION orr_real inverse_cube_root(orr_real x) {
  union {
    float value;
    int32_t bits;
  } guess = {(float)x};
  guess.bits = 0x54A21D2A - (int32_t)((float)guess.bits * (1.0F / 3));
  orr_real root = (orr_real)guess.value;
  ORR_UNROLLED (int round = 0; round < (ORR_DOUBLE ? 4 : 3); round++)
    root += root * ORR_R(1.0 / 3) * (1 - x * root * root * root);
  return root;
}

/* taper(r) / (r^3 + softening)^(1/3), with the product of the two atoms' softenings. */
ORR_FUNCTION orr_sloped shielded_coulomb(orr_real r, orr_real softening, orr_real taper_start, orr_real taper_end) {
  const orr_real root = inverse_cube_root(r * r * r + softening), square = root * root;
  return orr_sloped_product(orr_taper(r, taper_start, taper_end), orr_sloped_of(root, -r * r * square * square));
}

#define TAPER_FIELDS(X) X(VALUE, orr_real, taper_start) X(VALUE, orr_real, taper_end)

/* A row has the entries of the atom's list that lie within `reach`, and ends with zeros. */
#define MATRIX_FIELDS(role, X) \
  X(role, int32_t, matrix_lengths) X(role, int32_t, matrix_entries) X(VALUE, int32_t, matrix_room)

#define FILL_MATRIX_FIELDS(X)        \
  ORR_CELL_LIST_FIELDS(X)            \
  MATRIX_FIELDS(WRITES, X)           \
  TAPER_FIELDS(X)                    \
  X(WRITES, orr_real, matrix_values) \
  X(READS, orr_real, softening)      \
  X(VALUE, orr_real, reach)
ORR_KERNEL_OP(fill_matrix, FILL_MATRIX_FIELDS) {
  ORR_EACH_UNIT (place) {
    const orr_atom_row row = ORR_ROW_OF(args, place);
    const int room = args->matrix_room;
    const orr_real own = args->softening[place];
    int32_t *entries = args->matrix_entries + (int64_t)place * room;
    orr_real *values = args->matrix_values + (int64_t)place * room;
    int length = 0;
    for (int first = 0; first < row.length; first += ORR_ROW_STEP) {
      const orr_neighbor_lanes met = orr_meet(&row, first);
      const orr_real_lanes other = orr_gather_reals(args->softening, met.place);
      orr_real_lanes value;
      orr_int_lanes is_near;
      ORR_EACH_OWN_LANE (k) {
        const orr_real r = orr_sqrt(met.squared.lane[k]);
        value.lane[k] =
            MATRIX_COULOMB * shielded_coulomb(r, own * other.lane[k], args->taper_start, args->taper_end).value;
        is_near.lane[k] = r < args->reach;
      }
      const unsigned votes = orr_votes(is_near);
      orr_append_indices(entries, length, room, met.entry, votes);
      orr_append_reals(values, length, room, value, votes);
      length += orr_count_votes(votes);
    }
    orr_append_reals(values, length, room, orr_zero_lanes(), ~0U >> (32 - ORR_ROW_STEP));
    if (orr_is_leader()) args->matrix_lengths[place] = orr_min_int(length, room);
    if (orr_is_leader() && length > room) orr_raise(args->launch, MATRIX_FULL, -1, length);
  }
}

/* "sources" has each place's charge and softening. */
#define COULOMB_FIELDS(X)              \
  ORR_FORCE_FIELDS(X)                  \
  ORR_CHEAP_ENERGY_FIELDS(X)           \
  MATRIX_FIELDS(READS, X)              \
  TAPER_FIELDS(X)                      \
  X(READS, orr_list_frame, list_frame) \
  X(READS, orr_site, list_sites)       \
  X(READS, int32_t, atom_of_place)     \
  X(READS, int32_t, slot_of_atom)      \
  X(READS, orr_couple, sources)        \
  X(VALUE, int32_t, coulomb_index)
ORR_KERNEL_OP(coulomb_forces, COULOMB_FIELDS) {
  ORR_EACH_UNIT (place) {
    const orr_atom_row row =
        orr_make_atom_row(args->list_frame, args->list_sites, place,
                          args->matrix_entries + (int64_t)place * args->matrix_room, args->matrix_lengths[place]);
    const orr_couple own = args->sources[place];
    orr_row_sums sums = orr_zero_row_sums();
    for (int first = 0; first < row.length; first += ORR_ROW_STEP) {
      const orr_neighbor_lanes met = orr_meet(&row, first);
      const orr_couple_lanes other = orr_gather_couples(args->sources, met.place);
      ORR_EACH_OWN_LANE (k) {
        const orr_real r = orr_sqrt(met.squared.lane[k]), strength = ENERGY_COULOMB * own.first * other.first.lane[k];
        const orr_sloped term =
            shielded_coulomb(r, own.second * other.second.lane[k], args->taper_start, args->taper_end);
        const orr_vec to = orr_vec_in(&met.to, k);
        orr_add_to_row(&sums, k, strength * term.value, to, orr_times(strength * term.slope / r, to));
      }
    }
    ORR_END_ROW(args, &sums, ORR_R(0.5), args->slot_of_atom[args->atom_of_place[place]], args->coulomb_index);
  }
}
