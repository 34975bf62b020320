/* special.c: the exclusions and scaled pairs that follow from the bonds and special_bonds. */
#include "../bond_graph.h"
#include "lammps.h"

#include <orrery/constants.h>

enum { SHELLS = 3 };

/* For atoms one, two and three bonds apart. */
typedef struct {
  double lj[SHELLS], coulomb[SHELLS];
} weights;

static orr_status shift_weights(word_reader *reader, weights *found) {
  static const struct {
    const char *name;
    weights meaning;
  } named[] = {{"AMBER", {{0, 0, 0.5}, {0, 0, 5.0 / 6}}},
               {"CHARMM", {{0, 0, 0}, {0, 0, 0}}},
               {"DREIDING", {{0, 0, 1}, {0, 0, 1}}},
               {"FENE", {{0, 1, 1}, {0, 1, 1}}}};
  for (size_t k = 0; k < sizeof named / sizeof *named; k++) {
    if (!word_is(reader, named[k].name)) continue;
    *found = named[k].meaning;
    next_word(reader);
    return ORR_OK;
  }
  const bool sets_both = word_is(reader, "LJ/COUL");
  const bool sets_lj = sets_both || word_is(reader, "LJ"), sets_coulomb = sets_both || word_is(reader, "COUL");
  if (!sets_lj && !sets_coulomb) return reject_word(reader, "amber, charmm, dreiding, fene, lj/coul, lj or coul");
  next_word(reader);
  for (int shell = 0; shell < SHELLS; shell++) {
    double weight = 0;
    ORR_TRY(shift_real(reader, "a weight", &weight));
    if (weight < 0 || weight > 1) return orr_text_reject(&reader->text, "a weight must be from 0 to 1");
    if (sets_lj) found->lj[shell] = weight;
    if (sets_coulomb) found->coulomb[shell] = weight;
  }
  return ORR_OK;
}

static orr_status read_weights(const data_file *file, weights *found) {
  const char *text = file->given->special_bonds;
  if (!text && file->counts[DIHEDRAL])
    return orr->reject(file->context, "",
                       "a data file does not say how its 1-4 pairs are weighted; set "
                       "system.special_bonds as in the input script. With none there, it is "
                       "\"lj/coul 0 0 0\"");
  if (!text) return ORR_OK;
  word_reader reader = read_setting(file, "system.special_bonds", 0, text);
  do ORR_TRY(shift_weights(&reader, found));
  while (reader.length);
  return ORR_OK;
}

typedef struct {
  const data_file *file;
  weights weight;
  table_rows exclusions, scaled;
} special_pairs;

static void add_pair(special_pairs *self, int shell, const int32_t atoms[2]) {
  const orr_system *system = self->file->system;
  const double lj = self->weight.lj[shell], coulomb = self->weight.coulomb[shell];
  if (lj == 1 && coulomb == 1) return;
  append_row(&self->exclusions, atoms, NULL);
  if (lj == 0 && coulomb == 0) return;
  const orr_table *table = self->file->pair_table;
  const int64_t row = (int64_t)system->type_count * system->type[atoms[0]] + system->type[atoms[1]];
  const double c12 = table ? table->parameters[2 * row] : 0, c6 = table ? table->parameters[2 * row + 1] : 0;
  const double charges = ORR_COULOMB * system->charge[atoms[0]] * system->charge[atoms[1]];
  append_row(&self->scaled, atoms, (double[]){lj * c12, lj * c6, coulomb * charges});
}

static void search_from(special_pairs *self, bond_walk *walk, const bond_graph *bonds, int32_t origin) {
  int begin = 0, end = start_walk(walk, origin);
  for (int shell = 0; shell < SHELLS; shell++) {
    for (const int shell_end = end; begin < shell_end; begin++)
      end = reach_partners(walk, bonds, walk->queue[begin], end);
    for (int k = begin; k < end; k++)
      if (walk->queue[k] > origin) add_pair(self, shell, (int32_t[]){origin, walk->queue[k]});
  }
}

orr_status add_special_pairs(data_file *file) {
  orr_context *context = file->context;
  const orr_system *system = file->system;
  special_pairs self = {.file = file,
                        .exclusions = rows_of(context, "exclusion", "", 2, 0),
                        .scaled = rows_of(context, "scaled-pair", "vdw", 2, 3)};
  ORR_TRY(read_weights(file, &self.weight));
  if (!system->bond_count) return ORR_OK;
  const bond_graph bonds = make_bond_graph(context, system->atom_count, *system->bonds, system->bond_count, NULL);
  const int32_t crowded = find_crowded_atom(&bonds, system->atom_count);
  if (crowded >= 0)
    return orr_text_reject(&file->sections[LISTS + BOND].heading.text, "the atom %d has more than %d bonds",
                           file->ids[crowded], MAX_BONDS);
  bond_walk walk = make_bond_walk(context, system->atom_count);
  for (int32_t atom = 0; atom < system->atom_count; atom++) search_from(&self, &walk, &bonds, atom);
  void *const scratch[] = {bonds.starts, bonds.partners, walk.reached_from, walk.queue};
  for (size_t k = 0; k < sizeof scratch / sizeof *scratch; k++) orr->release(context, scratch[k]);
  return ORR_OK;
}
