/* measure_cpu.h: a CPU totals a block of groups in double precision, and adds to the exact sums once. */

typedef struct {
  double sum[ORR_KINETIC_SUMS];
} block_totals;

/* The bodies find the totals in the place of the exact sums. */
#define TOTALS_OF(args) ((block_totals *)(args)->kinetic)

ORR_FUNCTION void total_tensor(block_totals *totals, orr_tensor t) {
  double *sum = totals->sum + ORR_GROUP_TENSOR;
  sum[0] += (double)t.xx, sum[1] += (double)t.yy, sum[2] += (double)t.zz;
  sum[3] += (double)t.xy, sum[4] += (double)t.xz, sum[5] += (double)t.yz;
}

#define ADD_ENERGY(args, energy) (TOTALS_OF(args)->sum[ORR_KINETIC_ENERGY] += (energy))
#define ADD_TENSOR(args, tensor) total_tensor(TOTALS_OF(args), tensor)

/* A macro, since it serves several types of arguments. */
#define MEASURE_BLOCK(given, body, groups, count)                                  \
  do {                                                                             \
    block_totals totals = {{0}};                                                   \
    body##_args own = *(given);                                                    \
    own.kinetic = (orr_sum *)&totals;                                              \
    for (int k = 0; k < (count); k++) body(&own, (groups) + k);                    \
    ORR_UNROLLED (int k = 0; k < ORR_KINETIC_SUMS; k++)                            \
      if (totals.sum[k] != 0) orr_add_to_sum((given)->kinetic + k, totals.sum[k]); \
  } while (0)
