/* lanes.h: a loop over a row of numbers, written once, that a warp runs on a GPU and vector lanes on a CPU.
 *
 *   ORR_KERNEL_OP(add_up, FIELDS) {
 *     ORR_EACH_UNIT (row) {
 *       orr_real_lanes sum = orr_zero_lanes();
 *       for (int first = 0; first < length; first += ORR_ROW_STEP) {
 *         const orr_real_lanes values = orr_load_reals(args->rows + row * stride + first);
 *         ORR_EACH_OWN_LANE (k) sum.lane[k] += values.lane[k];
 *       }
 *       const orr_real total = orr_total(sum);
 *       if (orr_is_leader()) args->totals[row] = total;
 *     }
 *   }
 *
 * Rows hold a multiple of 32 words. On a GPU a unit is a warp, and all of its threads must reach each call here. */
#ifndef ORRERY_KERNEL_LANES_H
#define ORRERY_KERNEL_LANES_H

#include <orrery/kernel/sum.h>
#include <orrery/kernel/warp.h>

#if ORR_GPU

#define ORR_ROW_STEP 32
#define ORR_EACH_UNIT(unit) if (const int unit = orr_warp(); unit < args->launch.count)
#define ORR_EACH_OWN_LANE(k) if (constexpr int k = 0; true)
#define ORR_ROW_LOOP(...) _Pragma("unroll 4") for (__VA_ARGS__)
#define ORR_EACH_SHARE(index, first, end) for (int index = (first) + orr_lane(); index < (end); index += 32)

typedef struct {
  orr_real lane[1];
} orr_real_lanes;

typedef struct {
  int32_t lane[1];
} orr_int_lanes;

#else

#include <orrery/kernel/simd.h>

#define ORR_ROW_STEP ORR_LANES
#define ORR_EACH_UNIT(unit) for (int unit = begin; unit < end; unit++)
#define ORR_EACH_OWN_LANE(k) ORR_EACH_LANE(k)
/* For a short body that waits on memory: a GPU unrolls it, to have several loads under way. */
#define ORR_ROW_LOOP(...) for (__VA_ARGS__)
/* A plain loop, which the threads of a warp share out. orr_add_shares sums what they have found. */
#define ORR_EACH_SHARE(index, first, end) for (int index = (first); index < (end); index++)

#endif

/* Two numbers that are always gathered together. */
typedef struct ORR_ALIGNED(2 * sizeof(orr_real)) {
  orr_real first, second;
} orr_couple;

typedef struct {
  orr_real_lanes first, second;
} orr_couple_lanes;

typedef struct {
  orr_real_lanes x, y, z;
} orr_vec_lanes;

ORR_FUNCTION orr_real_lanes orr_zero_lanes(void) {
  const orr_real_lanes zero = {{0}};
  return zero;
}

#if ORR_GPU

ORR_FUNCTION bool orr_is_leader(void) {
  return orr_lane() == 0;
}
ORR_FUNCTION int orr_lane_number(int) {
  return orr_lane();
}
ORR_FUNCTION double orr_add_shares(double share) {
  return orr_warp_sum(share);
}
ORR_FUNCTION orr_real orr_total(orr_real_lanes values) {
  return orr_warp_sum(values.lane[0]);
}
ORR_FUNCTION orr_real_lanes orr_load_reals(const orr_real *row) {
  return {{__ldg(row + orr_lane())}};
}
ORR_FUNCTION orr_int_lanes orr_load_indices(const int32_t *row) {
  return {{__ldg(row + orr_lane())}};
}
ORR_FUNCTION orr_real_lanes orr_gather_reals(const orr_real *table, orr_int_lanes index) {
  return {{__ldg(table + index.lane[0])}};
}
ORR_FUNCTION orr_real_lanes orr_look_up(const orr_real *table, int, orr_int_lanes index) {
  return orr_gather_reals(table, index);
}
ORR_FUNCTION orr_couple_lanes orr_gather_couples(const orr_couple *table, orr_int_lanes index) {
  const orr_couple couple = orr_load(table + index.lane[0]);
  return {{{couple.first}}, {{couple.second}}};
}
ORR_FUNCTION unsigned orr_votes(orr_int_lanes chosen) {
  return __ballot_sync(ORR_ALL_LANES, chosen.lane[0]);
}
ORR_FUNCTION int orr_count_votes(unsigned votes) {
  return __popc(votes);
}
template <class Word, class Lanes>
ORR_FUNCTION void orr_append_words(Word *row, int count, int room, Lanes values, unsigned votes) {
  const int place = count + orr_votes_below(votes);
  if (votes >> orr_lane() & 1 && place < room) row[place] = values.lane[0];
}
#define orr_append_indices orr_append_words
#define orr_append_reals orr_append_words
#define ORR_EACH_VOTER(k, votes) if (constexpr int k = 0; (votes) >> orr_lane() & 1)

#else

/* True in one of the threads that share a unit. */
ORR_FUNCTION bool orr_is_leader(void) {
  return true;
}
/* The place of own lane k among the ORR_ROW_STEP lanes. */
ORR_FUNCTION int orr_lane_number(int k) {
  return k;
}
ORR_FUNCTION double orr_add_shares(double share) {
  return share;
}
ORR_FUNCTION orr_real orr_total(orr_real_lanes values) {
  return orr_sum_lanes(values.all);
}
/* Loads and gathers are for arrays that the operation does not write. */
ORR_FUNCTION orr_real_lanes orr_load_reals(const orr_real *row) {
  return *(const orr_real_lanes *)row;
}
ORR_FUNCTION orr_int_lanes orr_load_indices(const int32_t *row) {
  return (orr_int_lanes){orr_load_words(row)};
}
ORR_FUNCTION orr_real_lanes orr_gather_reals(const orr_real *table, orr_int_lanes index) {
  return (orr_real_lanes){orr_gather(table, index.all)};
}
/* A gather from a row of which `size` numbers are used. Small ones are held in registers. */
ORR_FUNCTION orr_real_lanes orr_look_up(const orr_real *table, int size, orr_int_lanes index) {
  if (size > 2 * ORR_LANES) return orr_gather_reals(table, index);
  return (orr_real_lanes){orr_pick((const orr_real_lanes *)table, index.all)};
}
ORR_FUNCTION orr_couple_lanes orr_gather_couples(const orr_couple *table, orr_int_lanes index) {
#if ORR_X86_FLOATS == 512
  const orr_ints even = 2 * orr_lane_numbers();
  const __m512i both = (__m512i)index.all;
  const orr_reals low = (orr_reals)_mm512_i32gather_pd(_mm512_castsi512_si256(both), table, sizeof *table);
  const orr_reals high = (orr_reals)_mm512_i32gather_pd(_mm512_extracti32x8_epi32(both, 1), table, sizeof *table);
  return (orr_couple_lanes){{_mm512_permutex2var_ps(low, (__m512i)even, high)},
                            {_mm512_permutex2var_ps(low, (__m512i)(even + 1), high)}};
#else
  return (orr_couple_lanes){{orr_gather(&table->first, 2 * index.all)}, {orr_gather(&table->second, 2 * index.all)}};
#endif
}
/* A bit for each of the ORR_ROW_STEP lanes that is not zero. */
ORR_FUNCTION unsigned orr_votes(orr_int_lanes chosen) {
  return orr_bits_of(chosen.all != 0);
}
ORR_FUNCTION int orr_count_votes(unsigned votes) {
  return __builtin_popcount(votes);
}
/* The own lanes that have voted, one at a time. */
#define ORR_EACH_VOTER(k, votes) \
  for (unsigned k, voters = (votes); voters && (k = (unsigned)__builtin_ctz(voters), true); voters &= voters - 1)

/* Packs the lanes that have voted after the row's first `count` words, as far as its room goes. Further words of the
 * row may be overwritten with zeros or with other lanes. */
ORR_FUNCTION void orr_append_indices(int32_t *row, int count, int room, orr_int_lanes values, unsigned votes) {
  if (count + ORR_LANES <= room)
    orr_store_chosen((uint32_t *)row + count, __builtin_convertvector(values.all, orr_words), votes);
  else
    ORR_EACH_VOTER (k, votes)
      if (count < room) row[count++] = (int32_t)values.lane[k];
}
ORR_FUNCTION void orr_append_reals(orr_real *row, int count, int room, orr_real_lanes values, unsigned votes) {
#if ORR_X86_FLOATS >= 256
  if (count + ORR_LANES <= room) {
    orr_store_chosen((uint32_t *)row + count, (orr_words)values.all, votes);
    return;
  }
#endif
  ORR_EACH_VOTER (k, votes)
    if (count < room) row[count++] = values.lane[k];
}

#endif

ORR_FUNCTION orr_vec_lanes orr_zero_vec_lanes(void) {
  const orr_vec_lanes zero = {orr_zero_lanes(), orr_zero_lanes(), orr_zero_lanes()};
  return zero;
}

ORR_FUNCTION orr_vec orr_vec_in(const orr_vec_lanes *vectors, int k) {
  return orr_vector(vectors->x.lane[k], vectors->y.lane[k], vectors->z.lane[k]);
}

ORR_FUNCTION void orr_add_in(orr_vec_lanes *sums, int k, orr_vec v) {
  sums->x.lane[k] += v.x, sums->y.lane[k] += v.y, sums->z.lane[k] += v.z;
}

ORR_FUNCTION orr_vec orr_total_vec(orr_vec_lanes sums) {
  return orr_vector(orr_total(sums.x), orr_total(sums.y), orr_total(sums.z));
}

#endif
