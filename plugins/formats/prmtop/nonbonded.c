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

static orr_status fill_type_pairs(prmtop *file, const bool *in_use, const double **c12_c6) {
  const char *name = "NONBONDED_PARM_INDEX";
  const int64_t types = file->pointers[NTYPES], distinct = types * (types + 1) / 2;
  const int32_t *indices;
  const double *repulsion, *attraction;
  ORR_TRY(prmtop_integers(file, name, types * types, &indices));
  ORR_TRY(prmtop_reals(file, "LENNARD_JONES_ACOEF", distinct, &repulsion));
  ORR_TRY(prmtop_reals(file, "LENNARD_JONES_BCOEF", distinct, &attraction));
  double *rows = orr->add_table(file->context, "lennard-jones", "vdw", 0, 2, types * types)->parameters;
  for (int64_t pair = 0; pair < types * types; pair++) {
    const int64_t first = pair / types, second = pair % types, index = indices[pair];
    ORR_TRY(prmtop_check_range(file, name, pair, index, index ? -file->pointers[NPHB] : 1, distinct));
    if (index != indices[second * types + first])
      return prmtop_reject(file, name, pair, "types %d and %d have a different entry in each order", (int)first + 1,
                           (int)second + 1);
    if (index > 0) {
      rows[2 * pair] = repulsion[index - 1] * KJ_PER_KCAL * 1e-12;
      rows[2 * pair + 1] = attraction[index - 1] * KJ_PER_KCAL * 1e-6;
    } else if (in_use[first] && in_use[second]) {
      ORR_TRY(check_hydrogen_bond(file, (int32_t)(-index - 1)));
    }
  }
  *c12_c6 = rows;
  return ORR_OK;
}

orr_status prmtop_read_lennard_jones(prmtop *file, const orr_system *system, const double **c12_c6) {
  bool *in_use = orr->allocate(file->context, (size_t)system->type_count, sizeof *in_use);
  for (int atom = 0; atom < system->atom_count; atom++) in_use[system->type[atom]] = true;
  const orr_status status = fill_type_pairs(file, in_use, c12_c6);
  orr->release(file->context, in_use);
  return status;
}

/* Each atom lists its later partners, or a single 0. `last_listed_by` holds 1 + the atom that last named each. */
static orr_status fill_exclusions(prmtop *file, const int32_t *counts, const int32_t *partners,
                                  int32_t *last_listed_by) {
  const int32_t atom_count = file->pointers[NATOM];
  orr_table *table = orr->add_table(file->context, "exclusion", "", 2, 0, file->pointers[NNB]);
  table->count = 0;
  int64_t entry = 0;
  for (int atom = 0; atom < atom_count; atom++)
    for (const int64_t end = entry + counts[atom]; entry < end; entry++) {
      if (!partners[entry]) continue;
      ORR_TRY(prmtop_check_range(file, "EXCLUDED_ATOMS_LIST", entry, partners[entry], atom + 2, atom_count));
      const int32_t partner = partners[entry] - 1;
      if (last_listed_by[partner] == atom + 1) continue;
      last_listed_by[partner] = atom + 1;
      table->atoms[2 * table->count] = atom;
      table->atoms[2 * table->count++ + 1] = partner;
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
  const orr_status status = fill_exclusions(file, counts, partners, last_listed_by);
  orr->release(file->context, last_listed_by);
  return status;
}
