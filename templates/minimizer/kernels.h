/* kernels.h: the operations, for the CPU and the GPU alike. */
#include <orrery/kernel.h>

#define LONGEST_MOVE ORR_R(0.01) /* nm */

#define DESCEND_FIELDS(X) X(READS, orr_real, stride)
ORR_ATOM_OP(descend, DESCEND_FIELDS) {
  const orr_real force = orr_sqrt(orr_dot(atom->force, atom->force));
  atom->displacement =
      orr_times(*args->stride * force > LONGEST_MOVE ? LONGEST_MOVE / force : *args->stride, atom->force);
}
