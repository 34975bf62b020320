/* kernels.h: the energy and forces of one combined bending-torsion term. */
#include <orrery/kernel/listed.h>

typedef struct {
  orr_real a0, a1, a2, a3, a4;
} bending_torsion_series;

#define BENDING_TORSION_FIELDS(X)                        \
  ORR_FORCE_FIELDS(X)                                    \
  ORR_ENERGY_FIELDS(X)                                   \
  X(READS, orr_box, box)                                 \
  X(READS, orr_site, position)                           \
  X(READS, int32_t, slot_of_atom)                        \
  X(READS, orr_four_atoms, bending_torsion_atoms)        \
  X(READS, bending_torsion_series, bending_torsion_rows) \
  X(VALUE, int32_t, energy_index)

ORR_ITEM_OP(bending_torsion, BENDING_TORSION_FIELDS) {
  const orr_four_atoms atoms = args->bending_torsion_atoms[item];
  const bending_torsion_series p = args->bending_torsion_rows[item];
  const orr_links chain = orr_links_in_nm(args->box->tick, orr_load_links(4, args->position, atoms.atom));
  const orr_coordinate first = orr_measure_angle(chain.link[0], chain.link[1]);
  const orr_coordinate second = orr_measure_angle(chain.link[1], chain.link[2]);
  const orr_coordinate phi = orr_measure_dihedral(chain.link[0], chain.link[1], chain.link[2]);
  orr_real sine1, cosine1, sine2, cosine2, sine, x;
  orr_sincos(first.value, &sine1, &cosine1);
  orr_sincos(second.value, &sine2, &cosine2);
  orr_sincos(phi.value, &sine, &x);
  const orr_real series = p.a0 + x * (p.a1 + x * (p.a2 + x * (p.a3 + x * p.a4)));
  const orr_real sines = sine1 * sine2, damping = sines * sines * sines, by_sines = 3 * sines * sines * series;
  const orr_real by_phi = -damping * sine * (p.a1 + x * (2 * p.a2 + x * (3 * p.a3 + x * 4 * p.a4)));

  orr_links gradient;
  ORR_UNROLLED (int k = 0; k < 3; k++) gradient.link[k] = orr_times(by_phi, phi.gradient.link[k]);
  ORR_UNROLLED (int k = 0; k < 2; k++) {
    gradient.link[k] = orr_plus_times(gradient.link[k], by_sines * cosine1 * sine2, first.gradient.link[k]);
    gradient.link[k + 1] = orr_plus_times(gradient.link[k + 1], by_sines * sine1 * cosine2, second.gradient.link[k]);
  }
  ORR_UNROLLED (int k = 0; k < 4; k++)
    orr_add_force(ORR_FORCES_OF(args), args->slot_of_atom[atoms.atom[k]], orr_chain_force(4, gradient, 1, k));
  if (args->wants_energy) orr_add_to_sum(args->energy + args->energy_index, (double)(damping * series));
  if (args->wants_virial) orr_add_tensor(args->virial, orr_chain_virial(4, chain, gradient, 1));
}
