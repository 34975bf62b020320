/* nonbonded.c: the Lennard-Jones table and the exclusions of a prmtop. */
#include "prmtop.h"

/* A negative NONBONDED_PARM_INDEX names a 10-12 term. LEaP writes one, with zero coefficients, for TIP3P. */
static orr_status check_hydrogen_bond(prmtop *file, int32_t term) {
  static const char *const sections[] = {"HBOND_ACOEF", "HBOND_BCOEF"};
  for (int k = 0; k < 2; k++) {
    const double *values;
    ORR_TRY(prmtop_reals(file, sections[k], file->pointers[NPHB], &values));
    if (values[term] != 0) return prmtop_reject(file, sections[k], term, "10-12 hydrogen-bond terms are not supported");
  }
  return ORR_OK;
}

/* A coefficient of r^-power, in our units. */
static double coefficient(const double *values, int32_t index, int power) {
  return index > 0 ? values[index - 1] * KJ_PER_KCAL * pow(NM_PER_ANGSTROM, power) : 0;
}

void prmtop_one_four(const prmtop *file, int32_t first_type, int32_t second_type, double c12_c6[2]) {
  const int32_t index = file->pair_indices[(int64_t)file->pointers[NTYPES] * first_type + second_type];
  c12_c6[0] = coefficient(file->repulsion_14, index, 12);
  c12_c6[1] = coefficient(file->attraction_14, index, 6);
}

static orr_status check_indices(prmtop *file, const bool *in_use) {
  const char *name = "NONBONDED_PARM_INDEX";
  const int64_t types = file->pointers[NTYPES];
  for (int64_t pair = 0; pair < types * types; pair++) {
    const int64_t first = pair / types, second = pair % types, index = file->pair_indices[pair];
    ORR_TRY(prmtop_check_range(file, name, pair, index, index ? -file->pointers[NPHB] : 1, types * (types + 1) / 2));
    if (index != file->pair_indices[second * types + first])
      return prmtop_reject(file, name, pair, "types %d and %d have a different entry in each order", (int)first + 1,
                           (int)second + 1);
    if (index < 0 && in_use[first] && in_use[second]) ORR_TRY(check_hydrogen_bond(file, (int32_t)(-index - 1)));
  }
  return ORR_OK;
}

static orr_status read_indices(prmtop *file, const orr_system *system) {
  const int64_t types = system->type_count;
  ORR_TRY(prmtop_integers(file, "NONBONDED_PARM_INDEX", types * types, &file->pair_indices));
  bool *in_use = orr->allocate(file->context, (size_t)types, sizeof *in_use);
  for (int atom = 0; atom < system->atom_count; atom++) in_use[system->type[atom]] = true;
  const orr_status status = check_indices(file, in_use);
  orr->release(file->context, in_use);
  return status;
}

orr_status prmtop_read_lennard_jones(prmtop *file, const orr_system *system) {
  static const char *const names[] = {"LENNARD_JONES_ACOEF", "LENNARD_JONES_BCOEF", "LENNARD_JONES_CCOEF"};
  static const int powers[] = {12, 6, 4};
  const int64_t types = system->type_count, distinct = types * (types + 1) / 2;
  const int columns = prmtop_find(file, names[2]) ? 3 : 2;
  ORR_TRY(read_indices(file, system));
  const char *form = columns == 3 ? "lennard-jones-c4" : "lennard-jones";
  double *rows = orr->add_table(file->context, form, "vdw", 0, columns, types * types)->parameters;
  for (int column = 0; column < columns; column++) {
    const double *values;
    ORR_TRY(prmtop_reals(file, names[column], distinct, &values));
    for (int64_t pair = 0; pair < types * types; pair++)
      rows[columns * pair + column] = coefficient(values, file->pair_indices[pair], powers[column]);
  }
  ORR_TRY(prmtop_reals(file, file->is_chamber ? "LENNARD_JONES_14_ACOEF" : names[0], distinct, &file->repulsion_14));
  return prmtop_reals(file, file->is_chamber ? "LENNARD_JONES_14_BCOEF" : names[1], distinct, &file->attraction_14);
}

/* Each atom lists its later partners, or a single 0. An extra point gets those of its host, whatever the file lists.
 * `last_listed_by` holds 1 + the atom that last named each. */
static orr_status fill_exclusions(prmtop *file, const orr_system *system, const int32_t *counts,
                                  const int32_t *partners, int32_t *last_listed_by) {
  table_rows rows = rows_of(file->context, "exclusion", "", 2, 0);
  int64_t entry = 0;
  for (int atom = 0; atom < system->atom_count; atom++) {
    if (!is_extra_point(system, atom)) exclude_with_riders(&rows, file->next_rider, atom, atom);
    for (const int64_t end = entry + counts[atom]; entry < end; entry++) {
      if (!partners[entry]) continue;
      ORR_TRY(prmtop_check_range(file, "EXCLUDED_ATOMS_LIST", entry, partners[entry], atom + 2, system->atom_count));
      const int32_t partner = partners[entry] - 1;
      if (last_listed_by[partner] == atom + 1 || is_extra_point(system, atom) || is_extra_point(system, partner))
        continue;
      last_listed_by[partner] = atom + 1;
      exclude_with_riders(&rows, file->next_rider, atom, partner);
    }
  }
  return ORR_OK;
}

orr_status prmtop_read_exclusions(prmtop *file, const orr_system *system) {
  const char *name = "NUMBER_EXCLUDED_ATOMS";
  const int32_t entries = file->pointers[NNB], *counts, *partners;
  ORR_TRY(prmtop_integers(file, name, system->atom_count, &counts));
  ORR_TRY(prmtop_integers(file, "EXCLUDED_ATOMS_LIST", entries, &partners));
  int64_t total = 0;
  for (int atom = 0; atom < system->atom_count; atom++) {
    ORR_TRY(prmtop_check_range(file, name, atom, counts[atom], 0, entries));
    total += counts[atom];
  }
  if (total != entries)
    return prmtop_reject(file, name, system->atom_count - 1, "the counts add up to %lld, but NNB in POINTERS is %d",
                         (long long)total, entries);
  int32_t *last_listed_by = orr->allocate(file->context, (size_t)system->atom_count, sizeof *last_listed_by);
  const orr_status status = fill_exclusions(file, system, counts, partners, last_listed_by);
  orr->release(file->context, last_listed_by);
  return status;
}
