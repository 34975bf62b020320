/* kernels.h: the three operations of generalized Born; see passes.h. */
#include "passes.h"

#if ORR_GPU
#include "tiles_gpu.h"
#else
#include "tiles_cpu.h"
#endif

ORR_KERNEL_OP_ON(sum_integrals, born, RADII_FIELDS) {
  WALK_TILES(PASS_RADII);
}

ORR_KERNEL_OP_ON(polarize_solvent, born, ENERGY_FIELDS) {
  WALK_TILES(PASS_ENERGY);
}

ORR_KERNEL_OP_ON(apply_chain_rule, born, CHAIN_FIELDS) {
  WALK_TILES(PASS_CHAIN);
}
