/* kernels.h: the operations, for the CPU and the GPU alike. The sums "totals" hold the momentum and then the mass. */
#include <orrery/kernel.h>
#include <orrery/kernel/thermo.h>

#define ADD_FIELDS(X) X(ADDS, orr_sum, totals)
ORR_GROUP_OP(add_momentum, ADD_FIELDS) {
  const orr_centre centre = orr_centre_of(group);
  orr_add_to_sum(args->totals + 0, (double)(centre.mass * centre.velocity.x));
  orr_add_to_sum(args->totals + 1, (double)(centre.mass * centre.velocity.y));
  orr_add_to_sum(args->totals + 2, (double)(centre.mass * centre.velocity.z));
  orr_add_to_sum(args->totals + 3, (double)centre.mass);
}

#define SUBTRACT_FIELDS(X) X(READS, orr_sum, totals)
ORR_ATOM_OP(subtract_drift, SUBTRACT_FIELDS) {
  const orr_sum *totals = args->totals;
  const orr_vec momentum =
      orr_vector(ORR_R(orr_sum_value(totals[0])), ORR_R(orr_sum_value(totals[1])), ORR_R(orr_sum_value(totals[2])));
  atom->velocity = orr_plus_times(atom->velocity, ORR_R(-1 / orr_sum_value(totals[3])), momentum);
}
