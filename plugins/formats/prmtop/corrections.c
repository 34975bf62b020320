/* corrections.c: the terms that a prmtop lists by plain atom numbers: Urey-Bradley, harmonic impropers and CMAP. */
#include "prmtop.h"

#include <orrery/cmap.h>

enum { NAME_SIZE = 48 };

/* A row is the number from 1 of each atom, then the term's type from 1. */
typedef struct {
  const char *name;
  int arity;
  int32_t count, type_count;
  const int32_t *values;
} plain_list;

static orr_status read_counts(prmtop *file, const char *name, int count, const int32_t **values) {
  ORR_TRY(prmtop_integers(file, name, count, values));
  for (int k = 0; k < count; k++) ORR_TRY(prmtop_check_range(file, name, k, (*values)[k], 0, INT32_MAX));
  return ORR_OK;
}

static orr_status read_list(prmtop *file, plain_list *list) {
  const int64_t stride = list->arity + 1, length = stride * list->count;
  ORR_TRY(prmtop_integers(file, list->name, length, &list->values));
  for (int64_t k = 0; k < length; k++) {
    const bool is_type = k % stride == list->arity;
    const int32_t value = list->values[k];
    ORR_TRY(prmtop_check_range(file, list->name, k, value, 1, is_type ? list->type_count : file->pointers[NATOM]));
    for (int64_t earlier = k - k % stride; earlier < k && !is_type; earlier++)
      if (list->values[earlier] == value)
        return prmtop_reject(file, list->name, k, "a term names atom %d twice", value);
  }
  return ORR_OK;
}

/* Gives the row's atoms and returns its type, all from 0. */
static int32_t row_of(const plain_list *list, int64_t row, int32_t *atoms) {
  const int32_t *values = list->values + row * (list->arity + 1);
  for (int k = 0; k < list->arity; k++) atoms[k] = values[k] - 1;
  return values[list->arity] - 1;
}

static orr_status read_urey_bradley(prmtop *file) {
  const int32_t *counts;
  const double *stiffness, *lengths;
  ORR_TRY(read_counts(file, "CHARMM_UREY_BRADLEY_COUNT", 2, &counts));
  plain_list list = {"CHARMM_UREY_BRADLEY", 2, counts[0], counts[1], NULL};
  ORR_TRY(read_list(file, &list));
  ORR_TRY(prmtop_reals(file, "CHARMM_UREY_BRADLEY_FORCE_CONSTANT", list.type_count, &stiffness));
  ORR_TRY(prmtop_reals(file, "CHARMM_UREY_BRADLEY_EQUIL_VALUE", list.type_count, &lengths));
  table_rows rows = rows_of(file->context, "urey-bradley", "angle", 2, 2);
  for (int64_t row = 0; row < list.count; row++) {
    int32_t atoms[2];
    const int32_t type = row_of(&list, row, atoms);
    append_harmonic(&rows, atoms, stiffness[type], lengths[type], NM_PER_ANGSTROM);
  }
  return ORR_OK;
}

static orr_status read_impropers(prmtop *file) {
  const int32_t *count, *type_count;
  const double *stiffness, *phases;
  ORR_TRY(read_counts(file, "CHARMM_NUM_IMPROPERS", 1, &count));
  ORR_TRY(read_counts(file, "CHARMM_NUM_IMPR_TYPES", 1, &type_count));
  plain_list list = {"CHARMM_IMPROPERS", 4, *count, *type_count, NULL};
  ORR_TRY(read_list(file, &list));
  ORR_TRY(prmtop_reals(file, "CHARMM_IMPROPER_FORCE_CONSTANT", list.type_count, &stiffness));
  ORR_TRY(prmtop_reals(file, "CHARMM_IMPROPER_PHASE", list.type_count, &phases));
  table_rows rows = rows_of(file->context, "harmonic-torsion", "torsion", 4, 2);
  for (int64_t row = 0; row < list.count; row++) {
    int32_t atoms[4];
    const int32_t type = row_of(&list, row, atoms);
    /* Some programs write degrees and others radians, whatever the section's comment says. */
    const double phase = fabs(phases[type]) > 2 * ORR_PI ? phases[type] * ORR_PI / 180 : phases[type];
    append_harmonic(&rows, atoms, stiffness[type], phase, 1);
  }
  return ORR_OK;
}

static orr_status read_grid(prmtop *file, const char *prefix, int type, int64_t size, const double **energies) {
  char name[NAME_SIZE];
  snprintf(name, sizeof name, "%sPARAMETER_%02d", prefix, type + 1);
  return prmtop_reals(file, name, size * size, energies);
}

static orr_status add_cmap_table(prmtop *file, const char *prefix, const plain_list *list, const int32_t *sizes) {
  const double *energies[PRMTOP_MAX_SECTIONS];
  double places[PRMTOP_MAX_SECTIONS];
  int64_t point_count = 0;
  for (int type = 0; type < list->type_count; type++) {
    ORR_TRY(read_grid(file, prefix, type, sizes[type], &energies[type]));
    point_count += (int64_t)sizes[type] * sizes[type];
  }
  if (!list->count) return ORR_OK;
  orr_table *table = orr_add_cmap_table(file->context, list->count, list->type_count, point_count);
  for (int type = 0; type < list->type_count; type++)
    places[type] = orr_add_cmap_grid(table, sizes[type], energies[type], KJ_PER_KCAL);
  for (int64_t row = 0; row < list->count; row++)
    table->parameters[row] = places[row_of(list, row, table->atoms + ORR_CMAP_ATOMS * row)];
  return ORR_OK;
}

static orr_status read_cmap(prmtop *file, const char *prefix) {
  char count_name[NAME_SIZE], size_name[NAME_SIZE], list_name[NAME_SIZE];
  snprintf(count_name, NAME_SIZE, "%sCOUNT", prefix);
  snprintf(size_name, NAME_SIZE, "%sRESOLUTION", prefix);
  snprintf(list_name, NAME_SIZE, "%sINDEX", prefix);
  const int32_t *counts, *sizes;
  ORR_TRY(read_counts(file, count_name, 2, &counts));
  plain_list list = {list_name, ORR_CMAP_ATOMS, counts[0], counts[1], NULL};
  ORR_TRY(prmtop_check_range(file, count_name, 1, list.type_count, 0, PRMTOP_MAX_SECTIONS));
  ORR_TRY(prmtop_integers(file, size_name, list.type_count, &sizes));
  for (int type = 0; type < list.type_count; type++)
    ORR_TRY(prmtop_check_range(file, size_name, type, sizes[type], ORR_CMAP_MIN_SIZE, ORR_CMAP_MAX_SIZE));
  ORR_TRY(read_list(file, &list));
  return add_cmap_table(file, prefix, &list, sizes);
}

/* CMAP comes last in the file, so it is what a cut or an old converter loses unnoticed. */
static void look_for_lost_cmap(const prmtop *file, const orr_system *system) {
  for (int atom = 0; atom < system->atom_count; atom++)
    if (!strcmp(system->type_name[atom].text, "XC")) {
      orr->note(file->context, "%s has ff19SB's atom type XC but no CMAP sections, and ff19SB is wrong without them",
                file->text.path);
      return;
    }
}

orr_status prmtop_read_corrections(prmtop *file, const orr_system *system) {
  if (file->is_chamber) {
    ORR_TRY(read_urey_bradley(file));
    ORR_TRY(read_impropers(file));
  }
  const bool as_charmm = prmtop_has_prefix(file, "CHARMM_CMAP_"), as_amber = prmtop_has_prefix(file, "CMAP_");
  if (as_charmm && as_amber)
    return orr_text_reject(&file->text, "the file has both CMAP_ and CHARMM_CMAP_ sections; expected one set");
  if (as_charmm || as_amber) return read_cmap(file, as_charmm ? "CHARMM_CMAP_" : "CMAP_");
  look_for_lost_cmap(file, system);
  return ORR_OK;
}
