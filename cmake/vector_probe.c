/* vector_probe.c: the innermost loop of kernel/pair_cpu.h alone, around the pair term in the file ORR_TERM_FILE.
 * It is compiled only for the compiler's report, in which it is the one loop. */
#include <orrery/kernel/op.h>

#undef ORR_REGISTER
#define ORR_REGISTER(...)

#include ORR_TERM_FILE

void orr_probe(const orr_pair_args *bound, orr_pair_lanes *result) {
  const orr_pair_args args = *bound;
  const orr_pair_variant variant = {.model = {term_narrow, ORR_NARROW_ROW, 0}, .with_term = true};
  orr_pair_lanes pairs = *result;
  ORR_EACH_LANE(k) orr_interact_lane(&args, variant, &pairs, k);
  *result = pairs;
}
