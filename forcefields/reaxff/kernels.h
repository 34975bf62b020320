/* kernels.h: ReaxFF without its charges. Items and units are the places of kernel/cell_lists.h, which are slots too.
 *
 * The passes go forward from distances to bond orders and energies, and then back by the chain rule. An atom writes
 * only its own bond records. What it finds for another atom it adds as an integer, so no sum depends on the threads.
 *
 * In a divided system only own atoms have terms, but a halo atom that may be bonded to one has its records too. The way
 * back is linear, so each rank takes its own terms' derivatives through those. Two things cross between ranks: the
 * uncorrected totals, and the derivatives by them. */
#include "functions.h"

#include <orrery/kernel/cell_lists.h>

#define TABLE_FIELDS(X)                \
  X(READS, general_terms, general)     \
  X(READS, element_terms, elements)    \
  X(READS, bond_terms, terms_of_bonds) \
  X(VALUE, int32_t, type_count)

#define RESULT_FIELDS(X) ORR_FORCE_FIELDS(X) ORR_CHEAP_ENERGY_FIELDS(X) X(VALUE, int32_t, first_energy)

#define BOND_TERMS_OF(args, first, second) ((args)->terms_of_bonds + (int64_t)(first) * (args)->type_count + (second))

#define SLOPE_COUNTS ORR_R(4294967296.0) /* in 1 kJ/mol */

ORR_FUNCTION int64_t counts_of(orr_real slope) {
  return ORR_MATH(llrint)(slope * SLOPE_COUNTS);
}

ORR_FUNCTION orr_real slope_of(int64_t counts) {
  return (orr_real)counts * (1 / SLOPE_COUNTS);
}

#include "orders.h"
#include "pairs.h"

#define TERM_FIELDS(X)                       \
  TABLE_FIELDS(X)                            \
  RESULT_FIELDS(X)                           \
  ORR_PLACE_FIELDS(X)                        \
  X(READS, int32_t, id_of_place)             \
  X(READS, int32_t, angle_starts)            \
  X(READS, angle_terms, terms_of_angles)     \
  X(READS, int32_t, torsion_index)           \
  X(READS, torsion_terms, terms_of_torsions) \
  X(READS, bond_span, spans)                 \
  X(READS, bond, bonds)                      \
  X(READS, atom_state, states)               \
  X(WRITES, bond_slopes, slopes)             \
  X(SHARES, int64_t, foreign_slopes)         \
  X(ADDS, int64_t, total_slopes)
ORR_ARGUMENTS(bonded_terms, TERM_FIELDS)

/* The atom whose terms are being added up. */
typedef struct {
  int place;
  bond_span span;
  element_terms element;
  atom_state state;
  const bond *bonds;
  bond_slopes *slopes;
  orr_real total_slope; /* of the energy, by the total of its bond orders */
  orr_real energy[FOUR_BODY_ENERGY + 1];
  orr_tensor virial;
} centre;

/* How much of a bond's own terms falls to this end. A bond to the atom's own image has both of its records here, and
 * two ranks agree only on ids. */
ORR_FUNCTION orr_real share_of(const bonded_terms_args *args, const centre *atom, const bond *own) {
  int here = atom->place, there = (int)own->partner;
  if (there == here) return ORR_R(0.5);
  if (!ORR_IS_OWN(args, there)) here = args->id_of_place[here], there = args->id_of_place[there];
  return (there > here) == ((there ^ here) % 2 == 0) ? 1 : 0;
}

#include "angles.h"
#include "coordination.h"
#include "torsions.h"

ORR_ITEM_OP_ON(bonded_terms, bonded_terms, TERM_FIELDS) {
  const bond_span span = args->spans[item];
  centre atom = {
      item, span, args->elements[span.type], args->states[item], args->bonds + span.first, args->slopes + span.first,
      0,    {0},  orr_zero_tensor()};
  add_bond_energies(args, &atom);
  add_coordination(args, &atom);
  if (span.strong_count > 1) {
    add_angles(args, &atom);
    for (int k = 0; k < span.strong_count; k++) add_torsions_about(args, &atom, (int)atom.bonds[k].strong);
  }
  orr_add_64(args->total_slopes + item, counts_of(atom.total_slope));
  for (int k = 0; k < span.count; k++)
    if (atom.slopes[k].partner_total != 0)
      orr_add_64(args->total_slopes + atom.bonds[k].partner, counts_of(atom.slopes[k].partner_total));
  if (args->wants_energy)
    ORR_UNROLLED (int k = 0; k <= FOUR_BODY_ENERGY; k++)
      orr_add_to_sum(args->energy + args->first_energy + k, (double)atom.energy[k]);
  if (args->wants_virial) orr_add_tensor(args->virial, atom.virial);
}

#include "hydrogen_bonds.h"
