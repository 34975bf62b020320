/* pairs.c: the Lennard-Jones table, from the coefficients of types and pairs of types. */
#include "lammps.h"

typedef struct {
  double epsilon, sigma;
  bool is_given;
} well;

typedef struct {
  const data_file *file;
  well *wells; /* for each ordered pair of types */
} well_table;

static well *well_of(const well_table *table, int64_t first, int64_t second) {
  return &table->wells[first * table->file->type_counts[ATOM] + second];
}

static orr_status keep_well(void *user, const word_reader *line, const int32_t types[2], const coefficients *given) {
  const well_table *table = user;
  const unit_system units = table->file->units;
  const well found = {units.energy * given->values[0], units.length * given->values[1], true};
  *well_of(table, types[0], types[1]) = *well_of(table, types[1], types[0]) = found;
  if (given->count < 3 || found.epsilon == 0) return ORR_OK;
  double *cutoff = &table->file->given->pair_cutoff;
  if (*cutoff == 0) *cutoff = units.length * given->values[2];
  if (*cutoff > 0 && *cutoff == units.length * given->values[2]) return ORR_OK;
  return orr_text_reject(&line->text, "all pairs of types must have one cutoff, above 0");
}

static well mix(well a, well b, int rule) {
  const double epsilon = sqrt(a.epsilon * b.epsilon), mean_sixth = (pow(a.sigma, 6) + pow(b.sigma, 6)) / 2;
  if (rule == ARITHMETIC) return (well){epsilon, (a.sigma + b.sigma) / 2, true};
  if (rule == GEOMETRIC || mean_sixth == 0) return (well){epsilon, sqrt(a.sigma * b.sigma), true};
  return (well){epsilon * pow(a.sigma * b.sigma, 3) / mean_sixth, pow(mean_sixth, 1.0 / 6), true};
}

static bool has_charges(const orr_system *system) {
  for (int atom = 0; atom < system->atom_count; atom++)
    if (system->charge[atom] != 0) return true;
  return false;
}

orr_status add_pair_term(data_file *file) {
  const style *chosen = NULL;
  ORR_TRY(choose_style(file, ATOM, &chosen));
  file->given->has_bare_charges = !chosen && has_charges(file->system);
  if (!chosen && file->counts[BOND])
    return orr->reject(file->context, "",
                       "the file has bonds but no pair coefficients; give system.pair_style and "
                       "system.pair_coeff, or pair_style: zero");
  if (!chosen || !chosen->most) return ORR_OK;
  if (!strcmp(chosen->name, "lj/cut") && has_charges(file->system))
    orr->note(file->context,
              "warning: LAMMPS ignores charges under lj/cut, but here they act unless electrostatics is none");
  const int64_t count = file->type_counts[ATOM];
  well_table table = {file, orr->allocate(file->context, (size_t)(count * count), sizeof(well))};
  ORR_TRY(read_coefficients(file, chosen, keep_well, &table));
  for (int type = 0; type < count; type++)
    if (!well_of(&table, type, type)->is_given)
      return orr->reject(file->context, "", "atom type %d has no pair coefficients; give them in system.pair_coeff",
                         type + 1);
  file->pair_table = orr->add_table(file->context, "lennard-jones", "vdw", 0, 2, count * count);
  for (int64_t row = 0; row < count * count; row++) {
    const int64_t a = row / count, b = row % count;
    const well pair = table.wells[row].is_given
                          ? table.wells[row]
                          : mix(*well_of(&table, a, a), *well_of(&table, b, b), file->given->mixing);
    const double sixth = pow(pair.sigma, 6), c12 = 4 * pair.epsilon * sixth * sixth;
    if (!isfinite(c12)) return orr->reject(file->context, "", "the pair coefficients are too large");
    file->pair_table->parameters[2 * row] = c12;
    file->pair_table->parameters[2 * row + 1] = 4 * pair.epsilon * sixth;
  }
  orr->release(file->context, table.wells);
  return ORR_OK;
}
