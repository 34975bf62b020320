/* measure_cpu.h: the measurements on a CPU, which totals a block of groups in double precision and adds to the exact
 * sums once. */

ORR_BLOCK_OP(measure_energy, ENERGY_FIELDS) {
  double total = 0;
  for (int k = 0; k < count; k++) total += half_energy(groups + k);
  orr_add_to_sum(args->kinetic + ORR_KINETIC_ENERGY, total);
}

ORR_FUNCTION void total_tensor(double totals[6], orr_tensor t) {
  totals[0] += (double)t.xx, totals[1] += (double)t.yy, totals[2] += (double)t.zz;
  totals[3] += (double)t.xy, totals[4] += (double)t.xz, totals[5] += (double)t.yz;
}

ORR_FUNCTION void add_totals(orr_sum *kinetic, const double totals[6]) {
  for (int k = 0; k < 6; k++) orr_add_to_sum(kinetic + ORR_GROUP_TENSOR + k, totals[k]);
}

ORR_BLOCK_OP(measure_flux_and_forces, TENSOR_FIELDS) {
  double totals[6] = {0};
  for (int k = 0; k < count; k++) total_tensor(totals, half_flux_and_forces(groups + k, args->box));
  add_totals(args->kinetic, totals);
}

ORR_BLOCK_OP(measure_flux, ENERGY_FIELDS) {
  double totals[6] = {0};
  for (int k = 0; k < count; k++) total_tensor(totals, half_flux(groups + k));
  add_totals(args->kinetic, totals);
}
