/* solver.h: one round of preconditioned conjugate gradients, for both systems at once, in five launches.
 *
 * The solution starts at zero and the first direction is the guess, which round 0 takes whole. Each unit of work leaves
 * its partial sums in an array, so their order is fixed. Once converged, every launch returns at once.
 *
 * In a divided system the halo gets the direction and the product from its owners, and follows the residual and the
 * solution by itself. */

/* The array "coefficients"; each pair is for s and t. */
typedef struct {
  double alpha[2], beta[2];
  double rho[2]; /* r G^T G r */
  double mu;
  double error; /* the larger relative residual */
} solver_numbers;

typedef struct {
  double curvature[2]; /* p H p */
} product_sums;

typedef struct {
  double rho[2], residual[2], solution[2];
} residual_sums;

ORR_FUNCTION orr_couple couple_plus_times(orr_couple a, orr_couple scale, orr_couple b) {
  return couple_of(a.first + scale.first * b.first, a.second + scale.second * b.second);
}

ORR_FUNCTION orr_couple couple_from(const double *pair, double sign) {
  return couple_of(ORR_R(sign * pair[0]), ORR_R(sign * pair[1]));
}

/* Adds scale a b. */
ORR_FUNCTION void add_products(double *pair, orr_real scale, orr_couple a, orr_couple b) {
  pair[0] += (double)(scale * a.first * b.first), pair[1] += (double)(scale * a.second * b.second);
}

/* Adds up `count` records of `width` numbers, for the leader of an operation that has one unit. */
ORR_FUNCTION bool add_partial_sums(const double *records, int count, int width, double *totals) {
  ORR_UNROLLED (int k = 0; k < width; k++) totals[k] = 0;
#if ORR_GPU
  __shared__ double of_warps[JUDGES / 32][sizeof(residual_sums) / sizeof(double)];
  for (int record = (int)threadIdx.x; record < count; record += JUDGES)
    ORR_UNROLLED (int k = 0; k < width; k++) totals[k] += records[(int64_t)record * width + k];
  ORR_UNROLLED (int k = 0; k < width; k++) {
    totals[k] = (int)threadIdx.x / 32 * 32 < count ? orr_add_shares(totals[k]) : 0;
    if (orr_is_leader()) of_warps[threadIdx.x / 32][k] = totals[k];
  }
  __syncthreads();
  if (threadIdx.x) return false;
  for (int warp = 1; warp < JUDGES / 32; warp++)
    ORR_UNROLLED (int k = 0; k < width; k++) totals[k] += of_warps[warp][k];
#else
  for (int record = 0; record < count; record++)
    ORR_UNROLLED (int k = 0; k < width; k++) totals[k] += records[(int64_t)record * width + k];
#endif
  return true;
}

#define MULTIPLY_FIELDS(X)               \
  MATRIX_FIELDS(READS, X)                \
  X(READS, orr_real, matrix_values)      \
  X(READS, orr_list_frame, list_frame)   \
  X(READS, int32_t, progress)            \
  X(READS, orr_real, hardness)           \
  X(READS, orr_couple, direction)        \
  X(WRITES, orr_couple, product)         \
  X(WRITES, product_sums, product_parts) \
  ORR_PLACE_FIELDS(X)                    \
  X(VALUE, int32_t, rows_per_unit)
ORR_KERNEL_OP(multiply, MULTIPLY_FIELDS) {
  if (args->progress[CONVERGED]) return;
  const int copy_bits = args->list_frame->copy_bits;
  ORR_EACH_UNIT (unit) {
    product_sums part = {{0, 0}};
    const int last = orr_min_int((unit + 1) * args->rows_per_unit, ORR_OWN_PLACES(args));
    for (int place = unit * args->rows_per_unit; place < last; place++) {
      const int64_t start = (int64_t)place * args->matrix_room;
      const int length = args->matrix_lengths[place];
      orr_couple_lanes sum = {orr_zero_lanes(), orr_zero_lanes()};
      ORR_ROW_LOOP (int first = 0; first < length; first += ORR_ROW_STEP) {
        orr_int_lanes column = orr_load_indices(args->matrix_entries + start + first);
        const orr_real_lanes value = orr_load_reals(args->matrix_values + start + first);
        ORR_EACH_OWN_LANE (k) column.lane[k] >>= copy_bits;
        const orr_couple_lanes other = orr_gather_couples(args->direction, column);
        ORR_EACH_OWN_LANE (k) {
          sum.first.lane[k] += value.lane[k] * other.first.lane[k];
          sum.second.lane[k] += value.lane[k] * other.second.lane[k];
        }
      }
      const orr_couple own = args->direction[place], hardness = couple_of(args->hardness[place], args->hardness[place]);
      const orr_couple product =
          couple_plus_times(couple_of(orr_total(sum.first), orr_total(sum.second)), hardness, own);
      add_products(part.curvature, 1, own, product);
      if (orr_is_leader()) args->product[place] = product;
    }
    if (orr_is_leader()) args->product_parts[unit] = part;
  }
}

/* A rank's part of a total. */
#define ADD_UP_FIELDS(X) \
  X(READS, double, parts) X(WRITES, double, total) X(VALUE, int32_t, part_count) X(CONSTANT, int32_t, width)
ORR_KERNEL_OP(add_up, ADD_UP_FIELDS) {
  double sums[RESIDUAL_WORDS];
  if (!add_partial_sums(args->parts, args->part_count, args->width, sums)) return;
  ORR_UNROLLED (int k = 0; k < args->width; k++) args->total[k] = sums[k];
}

ORR_FUNCTION double ratio_or_zero(double above, double below) {
  return below != 0 ? above / below : 0;
}

/* Here and in judge_residual, the summands are the units' parts, or in a divided system their total. */
#define STRIDE_FIELDS(X)                  \
  X(READS, double, product_summands)      \
  X(WRITES, int32_t, progress)            \
  X(WRITES, solver_numbers, coefficients) \
  X(VALUE, int32_t, product_summand_count)
ORR_KERNEL_OP(choose_stride, STRIDE_FIELDS) {
  double curvature[PRODUCT_WORDS];
  if (args->progress[CONVERGED]) {
    args->progress[FINISHED] = 1;
    return;
  }
  if (!add_partial_sums(args->product_summands, args->product_summand_count, PRODUCT_WORDS, curvature)) return;
  for (int k = 0; k < 2; k++)
    args->coefficients->alpha[k] = args->progress[ROUND] ? ratio_or_zero(args->coefficients->rho[k], curvature[k]) : 1;
}

/* G times the coming residual, which take_stride stores once no neighbor needs the old one. */
#define PROJECT_FIELDS(X)                  \
  X(READS, int32_t, progress)              \
  X(READS, solver_numbers, coefficients)   \
  X(READS, factor_row, factor_rows)        \
  X(READS, orr_real, factor_diagonal)      \
  X(READS, orr_real, hardness)             \
  X(READS, orr_couple, solution)           \
  X(READS, orr_couple, direction)          \
  X(READS, orr_couple, residual)           \
  X(READS, orr_couple, product)            \
  X(WRITES, orr_couple, projection)        \
  X(WRITES, residual_sums, residual_parts) \
  ORR_PLACE_FIELDS(X)
ORR_KERNEL_OP(project_residual, PROJECT_FIELDS) {
  if (args->progress[CONVERGED]) return;
  const orr_couple forth = couple_from(args->coefficients->alpha, 1), back = couple_from(args->coefficients->alpha, -1);
  ORR_EACH_UNIT (chunk) {
    residual_sums part = {{0, 0}, {0, 0}, {0, 0}};
    ORR_EACH_SHARE (place, chunk * CHUNK, orr_min_int((chunk + 1) * CHUNK, ORR_PLACES(args))) {
      if (!ORR_IS_OWN(args, place) && args->factor_diagonal[place] == 0) continue;
      const factor_row row = args->factor_rows[place];
      const orr_couple own = couple_plus_times(args->residual[place], back, args->product[place]);
      orr_couple sum = couple_of(args->factor_diagonal[place] * own.first, args->factor_diagonal[place] * own.second);
      ORR_UNROLLED (int k = 0; k < PATTERN; k++) {
        const orr_couple other = couple_plus_times(args->residual[row.place[k]], back, args->product[row.place[k]]);
        sum = couple_plus_times(sum, couple_of(row.weight[k], row.weight[k]), other);
      }
      args->projection[place] = sum;
      if (!ORR_IS_OWN(args, place)) continue;
      add_products(part.rho, 1, sum, sum);
      add_products(part.residual, 1 / args->hardness[place], own, own);
      add_products(part.solution, 1, couple_plus_times(args->solution[place], forth, args->direction[place]),
                   couple_of(1, 1));
    }
    ORR_UNROLLED (int k = 0; k < 2; k++) {
      part.rho[k] = orr_add_shares(part.rho[k]), part.residual[k] = orr_add_shares(part.residual[k]);
      part.solution[k] = orr_add_shares(part.solution[k]);
    }
    if (orr_is_leader()) args->residual_parts[chunk] = part;
  }
}

/* A residual is measured as sqrt(sum r^2 / hardness), over the norm of its right-hand side. */
#define JUDGE_FIELDS(X)                     \
  X(READS, double, residual_summands)       \
  X(READS, orr_list_frame, list_frame)      \
  X(WRITES, int32_t, factor_generation)     \
  X(WRITES, int32_t, progress)              \
  X(WRITES, solver_numbers, coefficients)   \
  X(VALUE, int32_t, residual_summand_count) \
  X(VALUE, int32_t, atom_count)             \
  X(VALUE, double, electronegativity_norm)  \
  X(VALUE, double, net_charge)              \
  X(VALUE, double, tolerance)
ORR_KERNEL_OP(judge_residual, JUDGE_FIELDS) {
  double sums[RESIDUAL_WORDS];
  if (args->progress[CONVERGED]) return;
  if (!add_partial_sums(args->residual_summands, args->residual_summand_count, RESIDUAL_WORDS, sums)) return;
  const double *rho = sums, *residual = sums + 2, *solution = sums + 4;
  solver_numbers *now = args->coefficients;
  for (int k = 0; k < 2; k++)
    now->beta[k] = args->progress[ROUND] ? ratio_or_zero(rho[k], now->rho[k]) : 0, now->rho[k] = rho[k];
  now->mu = ratio_or_zero(solution[0] - args->net_charge, solution[1]);
  const double of_s = ratio_or_zero(sqrt(residual[0]), args->electronegativity_norm);
  const double of_t = sqrt(residual[1] / args->atom_count);
  now->error = of_s < of_t ? of_t : of_s;
  args->progress[CONVERGED] = of_s < args->tolerance && of_t < args->tolerance && args->progress[ROUND] > 0;
  args->progress[ROUND]++;
  *args->factor_generation = args->list_frame->generation;
}

#define TAKE_FIELDS(X)                   \
  X(READS, int32_t, progress)            \
  X(READS, solver_numbers, coefficients) \
  X(READS, factor_user, users)           \
  X(READS, int32_t, user_count)          \
  X(READS, orr_real, factor_diagonal)    \
  X(READS, orr_couple, projection)       \
  X(READS, orr_couple, product)          \
  X(WRITES, orr_couple, solution)        \
  X(WRITES, orr_couple, residual)        \
  X(WRITES, orr_couple, direction)       \
  X(VALUE, int32_t, user_room)           \
  ORR_PLACE_FIELDS(X)
ORR_KERNEL_OP(take_stride, TAKE_FIELDS) {
  if (args->progress[FINISHED] || (args->is_divided && args->progress[ROUND] == 0)) return;
  const orr_couple forth = couple_from(args->coefficients->alpha, 1), back = couple_from(args->coefficients->alpha, -1);
  const orr_couple beta = couple_from(args->coefficients->beta, 1);
  const bool goes_on = !args->progress[CONVERGED];
  ORR_EACH_UNIT (chunk)
    ORR_EACH_SHARE (place, chunk * CHUNK, orr_min_int((chunk + 1) * CHUNK, ORR_PLACES(args))) {
      args->solution[place] = couple_plus_times(args->solution[place], forth, args->direction[place]);
      if (!goes_on) continue;
      args->residual[place] = couple_plus_times(args->residual[place], back, args->product[place]);
      if (!ORR_IS_OWN(args, place)) continue;
      const factor_user *users = args->users + (int64_t)place * args->user_room;
      const orr_real diagonal = args->factor_diagonal[place];
      orr_couple sum = couple_of(diagonal * args->projection[place].first, diagonal * args->projection[place].second);
      for (int k = 0; k < args->user_count[place]; k++)
        sum = couple_plus_times(sum, couple_of(users[k].weight, users[k].weight), args->projection[users[k].place]);
      args->direction[place] = couple_plus_times(sum, beta, args->direction[place]);
    }
}
