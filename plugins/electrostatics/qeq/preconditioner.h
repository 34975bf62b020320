/* preconditioner.h: a sparse triangular G for which G^T G is near the inverse of H (Kolotilina and Yeremin, 1993).
 *
 * Atoms are ranked at random, and a row of G holds an atom and the nearest few that rank below it. That catches the
 * long range of H far better than an order in space. G is remade with the lists; however old, G^T G is positive
 * definite.
 *
 * In a divided system a rank also makes the halo's rows that hold an own atom, just as their owners do. Cutting G at
 * the domains' faces instead would treble the iterations. */

/* A row of G, without its diagonal. Unused places have a weight of zero. */
typedef struct ORR_ALIGNED(16) {
  int32_t place[PATTERN];
  orr_real weight[PATTERN];
} factor_row;

/* An element of a row of G^T. */
typedef struct ORR_ALIGNED(8) {
  int32_t place;
  orr_real weight;
} factor_user;

#define FACTOR_AGE_FIELD(X) X(READS, int32_t, factor_generation)
#define IS_FACTORED(args) (*(args)->factor_generation == (args)->list_frame->generation)

ORR_FUNCTION uint32_t rank_of(int atom) {
  uint32_t bits = (uint32_t)atom * 0x9E3779B1U;
  bits = (bits ^ bits >> 15) * 0x85EBCA6BU;
  bits = (bits ^ bits >> 13) * 0xC2B2AE35U;
  return bits ^ bits >> 16;
}

#define FACTOR_FIELDS(X)               \
  ORR_CELL_LIST_FIELDS(X)              \
  TAPER_FIELDS(X)                      \
  FACTOR_AGE_FIELD(X)                  \
  X(READS, int32_t, id_of_place)       \
  X(READS, orr_real, hardness)         \
  X(READS, orr_real, softening)        \
  X(WRITES, factor_row, factor_rows)   \
  X(WRITES, orr_real, factor_diagonal) \
  X(WRITES, factor_user, users)        \
  X(SHARES, int32_t, users_found)      \
  X(VALUE, int32_t, user_room)
ORR_ARGUMENTS(make_factor, FACTOR_FIELDS)

/* The nearest entries that rank below the atom at `place`, nearest first. Returns their number. */
ORR_FUNCTION int choose_pattern(const make_factor_args *args, const orr_atom_row *row, int place, int *chosen) {
  const uint32_t own_rank = rank_of(args->id_of_place[place]);
  orr_real squares[PATTERN + 1];
  orr_real limit =
      ORR_R(PATTERN_REACH(args->is_divided) * PATTERN_REACH(args->is_divided)) * args->taper_end * args->taper_end;
  int count = 0;
  for (int k = 0; k < row->length; k++) {
    const int entry = row->entries[k];
    const orr_vec to = orr_to_entry(row, entry);
    orr_real square = orr_dot(to, to);
    if (square >= limit) continue;
    const uint32_t rank = rank_of(args->id_of_place[entry >> row->frame.copy_bits]);
    /* Each domain lists a crystal's equal distances in another order, so the ranking breaks those ties. */
    if (args->is_divided) square *= 1 + ORR_R(0.01 / 4294967296.0) * (orr_real)rank;
    if (square >= limit || rank >= own_rank) continue;
    int at = count;
    for (; at > 0 && squares[at - 1] > square; at--) squares[at] = squares[at - 1], chosen[at] = chosen[at - 1];
    squares[at] = square, chosen[at] = entry;
    count = orr_min_int(count + 1, PATTERN);
    if (count == PATTERN) limit = squares[PATTERN - 1];
  }
  return count;
}

/* The last row of the inverse Cholesky factor of H among `size` entries. Returns false if H is not safely definite. */
ORR_FUNCTION bool solve_pattern(const make_factor_args *args, const orr_atom_row *row, const int *entries, int size,
                                orr_real *weights) {
  orr_real lower[PATTERN + 1][PATTERN + 1];
  ORR_ROLLED (int i = 0; i < size; i++)
    ORR_ROLLED (int j = 0; j <= i; j++) {
      const int first = entries[i] >> row->frame.copy_bits, second = entries[j] >> row->frame.copy_bits;
      const orr_vec between = orr_minus(orr_to_entry(row, entries[i]), orr_to_entry(row, entries[j]));
      const orr_real softening = args->softening[first] * args->softening[second];
      orr_real rest = i == j ? args->hardness[first]
                             : MATRIX_COULOMB * shielded_coulomb(orr_sqrt(orr_dot(between, between)), softening,
                                                                 args->taper_start, args->taper_end)
                                                    .value;
      ORR_ROLLED (int k = 0; k < j; k++) rest -= lower[i][k] * lower[j][k];
      if (i == j && !(rest > ORR_R(0.01) * args->hardness[first])) return false;
      lower[i][j] = i == j ? orr_sqrt(rest) : rest / lower[j][j];
    }
  ORR_ROLLED (int i = size - 1; i >= 0; i--) {
    orr_real rest = i == size - 1 ? 1 : 0;
    ORR_ROLLED (int k = i + 1; k < size; k++) rest -= lower[k][i] * weights[k];
    weights[i] = rest / lower[i][i];
  }
  return true;
}

/* A row of the halo that is of no use here has a diagonal of zero. */
ORR_ITEM_OP_ON(make_factor, make_factor, FACTOR_FIELDS) {
  if (IS_FACTORED(args) || ORR_IS_VACANT(args, item)) return;
  const orr_atom_row row = ORR_ROW_OF(args, item);
  int entries[PATTERN + 1];
  orr_real weights[PATTERN + 1] = {0};
  int count = choose_pattern(args, &row, item, entries);
  bool is_of_use = ORR_IS_OWN(args, item);
  ORR_ROLLED (int k = 0; k < count && !is_of_use; k++) is_of_use = ORR_IS_OWN(args, entries[k]);
  if (!is_of_use) {
    args->factor_diagonal[item] = 0;
    return;
  }
  entries[count] = item << row.frame.copy_bits;
  if (!solve_pattern(args, &row, entries, count + 1, weights)) count = 0, weights[0] = orr_rsqrt(args->hardness[item]);
  args->factor_diagonal[item] = weights[count];
  ORR_ROLLED (int k = 0; k < PATTERN; k++) {
    const int place = k < count ? entries[k] >> row.frame.copy_bits : item;
    args->factor_rows[item].place[k] = place, args->factor_rows[item].weight[k] = k < count ? weights[k] : 0;
    const int arrival =
        k < count && ORR_IS_OWN(args, place) ? orr_atomic_add(args->users_found + place, 1) : args->user_room;
    const factor_user user = {item, weights[k]};
    if (arrival < args->user_room) args->users[(int64_t)place * args->user_room + arrival] = user;
  }
}

/* Puts each row of G^T in an order that does not depend on the threads. */
#define SORT_USERS_FIELDS(X)           \
  FACTOR_AGE_FIELD(X)                  \
  X(READS, orr_list_frame, list_frame) \
  X(WRITES, factor_user, users)        \
  X(WRITES, int32_t, users_found)      \
  X(WRITES, int32_t, user_count)       \
  X(VALUE, int32_t, user_room)
ORR_ITEM_OP(sort_users, SORT_USERS_FIELDS) {
  if (IS_FACTORED(args)) return;
  const int found = args->users_found[item], count = orr_min_int(found, args->user_room);
  if (found > count) orr_raise(args->launch, USERS_FULL, -1, found);
  args->users_found[item] = 0, args->user_count[item] = count;
  factor_user *users = args->users + (int64_t)item * args->user_room;
  for (int next = 1; next < count; next++) {
    const factor_user user = users[next];
    int at = next;
    for (; at > 0 && (users[at - 1].place > user.place ||
                      (users[at - 1].place == user.place && users[at - 1].weight > user.weight));
         at--)
      users[at] = users[at - 1];
    users[at] = user;
  }
}
