/* bonded.c: gives each term that a psf lists its parameters. */
#include "psf.h"

#include <orrery/cmap.h>
#include <orrery/constants.h>

#define RADIAN (ORR_PI / 180)

enum { MAX_MULTIPLICITY = 63 };

typedef struct {
  psf *file;
  table_rows bonds, angles, urey_bradley, periodic, harmonic;
  orr_table *cmap;
} tables;

static orr_status reject_missing(const psf *file, entry_kind kind, int64_t row) {
  const orr_system *system = file->system;
  const psf_list *list = &file->terms[kind];
  const int32_t *atoms = list->atoms + row * list->arity;
  char types[MAX_NAMES * sizeof(orr_name) + 1] = "", names[MAX_NAMES * 32] = "";
  for (int k = 0; k < list->arity; k++) {
    snprintf(types + strlen(types), sizeof types - strlen(types), " %s", system->type_name[atoms[k]].text);
    snprintf(names + strlen(names), sizeof names - strlen(names), "%s %d (%s)", k ? "," : "", atoms[k] + 1,
             system->atom_name[atoms[k]].text);
  }
  const orr_text line = psf_row_line(list, row);
  return orr_text_reject(&line, "system.parameters has no %s parameters for the types%s, of atoms%s in %s %d",
                         entry_layouts[kind].name, types, names, system->residue_name[*atoms].text,
                         system->residue_number[*atoms]);
}

static orr_status add_angle(tables *made, const int32_t *atoms, const entry *found) {
  const double *values = found->values;
  if (values[1] < 0)
    return reject_entry(&made->file->library, found, "a negative theta0 marks a cosine angle, which is not supported");
  append_harmonic(&made->angles, atoms, values[0], RADIAN * values[1], 1);
  if (values[2] != 0)
    append_harmonic(&made->urey_bradley, (int32_t[]){atoms[0], atoms[2]}, values[2], values[3], NM_PER_ANGSTROM);
  return ORR_OK;
}

/* The lines of the latest block that has these types add up, but for a multiplicity that a later line repeats. */
static orr_status add_torsions(tables *made, const int32_t *atoms, const entry_key *found, int64_t count) {
  uint64_t taken = 0;
  for (int64_t k = 0; k < count; k++) {
    entry *line = found[k].source;
    const double height = line->values[0], multiplicity = line->values[1], phase = RADIAN * line->values[2];
    if (multiplicity != rint(multiplicity) || multiplicity < 0 || multiplicity > MAX_MULTIPLICITY)
      return reject_entry(&made->file->library, line, "expected a whole multiplicity from 0 to %d", MAX_MULTIPLICITY);
    if (taken >> (int)multiplicity & 1) continue;
    taken |= UINT64_C(1) << (int)multiplicity;
    if (height == 0) continue;
    if (line->block != found->source->block) {
      if (!line->is_noted)
        orr->note(made->file->context, "%s:%lld is dropped, as %s:%lld defines that torsion anew", line->path,
                  line->line, found->source->path, found->source->line);
      line->is_noted = true;
    } else if (multiplicity == 0) {
      append_harmonic(&made->harmonic, atoms, height, phase, 1);
    } else {
      append_row(&made->periodic, atoms, (double[]){KJ_PER_KCAL * height, multiplicity, phase});
    }
  }
  return ORR_OK;
}

static orr_status add_cmap(tables *made, int64_t row, const int32_t *atoms, entry *found) {
  if (memcmp(atoms + 1, atoms + 4, 3 * sizeof *atoms) != 0) {
    const orr_text line = psf_row_line(&made->file->terms[CMAP], row);
    return orr_text_reject(&line, "a cross-term whose second dihedral does not continue the first is not supported");
  }
  if (found->place < 0) found->place = orr_add_cmap_grid(made->cmap, (int)found->values[0], found->grid, KJ_PER_KCAL);
  memcpy(made->cmap->atoms + ORR_CMAP_ATOMS * row, (int32_t[]){atoms[0], atoms[1], atoms[2], atoms[3], atoms[7]},
         ORR_CMAP_ATOMS * sizeof *atoms);
  made->cmap->parameters[row] = found->place;
  return ORR_OK;
}

static orr_status add_term(tables *made, entry_kind kind, int64_t row) {
  const psf *file = made->file;
  const psf_list *list = &file->terms[kind];
  const int32_t *atoms = list->atoms + row * list->arity;
  int32_t types[MAX_NAMES] = {0};
  for (int k = 0; k < list->arity; k++) types[k] = file->system->type[atoms[k]];
  const entry_key *found = NULL;
  const int64_t count = library_find(&file->library, kind, types, &found);
  /* The bond to a lone pair is there only for the exclusions. */
  const bool to_lone_pair = kind == BOND && (file->is_lone_pair[atoms[0]] || file->is_lone_pair[atoms[1]]);
  if (to_lone_pair && (!count || found->source->values[0] == 0)) return ORR_OK;
  if (!count) return reject_missing(file, kind, row);
  switch (kind) {
  case BOND:
    append_harmonic(&made->bonds, atoms, found->source->values[0], found->source->values[1], NM_PER_ANGSTROM);
    return ORR_OK;
  case ANGLE: return add_angle(made, atoms, found->source);
  case CMAP: return add_cmap(made, row, atoms, found->source);
  default: return add_torsions(made, atoms, found, count);
  }
}

/* With room for every grid that the system's types could use. */
static orr_table *make_cmap_table(const psf *file) {
  const entry_list *grids = &file->library.lists[CMAP];
  int64_t point_count = 0;
  for (int64_t k = 0; k < grids->key_count; k++) point_count += (int64_t)pow(grids->keys[k].source->values[0], 2);
  return orr_add_cmap_table(file->context, file->terms[CMAP].count, grids->key_count, point_count);
}

orr_status psf_add_bonded(psf *file) {
  orr_context *context = file->context;
  tables made = {.file = file,
                 .bonds = rows_of(context, "harmonic-bond", "bond", 2, 2),
                 .angles = rows_of(context, "harmonic-angle", "angle", 3, 2),
                 .urey_bradley = rows_of(context, "urey-bradley", "angle", 2, 2),
                 .periodic = rows_of(context, "periodic-torsion", "torsion", 4, 3),
                 .harmonic = rows_of(context, "harmonic-torsion", "torsion", 4, 2),
                 .cmap = file->terms[CMAP].count ? make_cmap_table(file) : NULL};
  for (int kind = 0; kind < TERM_KINDS; kind++)
    for (int64_t row = 0; row < file->terms[kind].count; row++) ORR_TRY(add_term(&made, kind, row));
  return ORR_OK;
}
