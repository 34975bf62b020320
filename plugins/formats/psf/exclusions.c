/* exclusions.c: the exclusions and 1-4 pairs that follow from a psf's bonds, its own exclusions, and NBXMOD. */
#include "../bond_graph.h"
#include "psf.h"

#include <orrery/constants.h>

enum { SCALED_PAIRS = 5 };

typedef struct {
  const psf *file;
  const double *one_four;
  bond_graph bonds, listed;
  bond_walk walk;
  table_rows exclusions, pairs;
} search;

/* Lone pairs are left out: they go wherever their hosts do. */
static bond_graph make_graph(const psf *file, const psf_list *list) {
  return make_bond_graph(file->context, file->system->atom_count, list->atoms, list->count, file->is_lone_pair);
}

static void add_one_four(search *self, int32_t first_host, int32_t second_host) {
  const orr_system *system = self->file->system;
  WITH_RIDERS(first, first_host, self->file->next_rider) {
    WITH_RIDERS(second, second_host, self->file->next_rider) {
      const double *row =
          self->one_four + 2 * ((int64_t)system->type_count * system->type[first] + system->type[second]);
      const double charges = ORR_COULOMB * system->charge[first] * system->charge[second];
      append_row(&self->pairs, (int32_t[]){first, second},
                 (double[]){row[0], row[1], self->file->library.e14fac * charges});
    }
  }
}

/* Each atom joins the queue once, at its least distance, so a pair in a ring that is also 1-2 or 1-3 is no 1-4 pair.
 * Nor is one that the psf lists, since those come before the last shell. */
static void search_from(search *self, int32_t origin) {
  const int nbxmod = self->file->library.nbxmod, depth = abs(nbxmod) < 4 ? abs(nbxmod) - 1 : 3;
  const bond_walk *walk = &self->walk;
  int begin = 0, end = start_walk(walk, origin);
  for (int shell = 1; shell <= depth && shell < 3; shell++)
    for (const int shell_end = end; begin < shell_end; begin++)
      end = reach_partners(walk, &self->bonds, walk->queue[begin], end);
  const int second_shell_end = end;
  if (nbxmod > 0) end = reach_partners(walk, &self->listed, origin, end);
  const int first_one_four = end;
  for (; depth == 3 && begin < second_shell_end; begin++)
    end = reach_partners(walk, &self->bonds, walk->queue[begin], end);
  for (int k = 0; k < end; k++) {
    if (walk->queue[k] < origin) continue;
    exclude_with_riders(&self->exclusions, self->file->next_rider, origin, walk->queue[k]);
    if (k >= first_one_four && abs(nbxmod) == SCALED_PAIRS) add_one_four(self, origin, walk->queue[k]);
  }
}

static orr_status search_all(search *self) {
  const psf *file = self->file;
  for (int64_t k = 0; k < 2 * file->exclusions.count && file->library.nbxmod > 0; k++)
    if (file->is_lone_pair[file->exclusions.atoms[k]])
      return orr_text_reject(&file->exclusions.heading.text,
                             "listed exclusions of a lone pair, atom %d, are not supported",
                             file->exclusions.atoms[k] + 1);
  const int32_t crowded = find_crowded_atom(&self->bonds, file->system->atom_count);
  if (crowded >= 0)
    return orr_text_reject(&file->terms[BOND].heading.text, "atom %d has more than %d bonds", crowded + 1, MAX_BONDS);
  for (int32_t atom = 0; atom < file->system->atom_count; atom++)
    if (!file->is_lone_pair[atom]) search_from(self, atom);
  return ORR_OK;
}

orr_status psf_add_exclusions(psf *file, const double *one_four) {
  orr_context *context = file->context;
  search self = {.file = file,
                 .one_four = one_four,
                 .bonds = make_graph(file, &file->terms[BOND]),
                 .listed = make_graph(file, &file->exclusions),
                 .walk = make_bond_walk(context, file->system->atom_count),
                 .exclusions = rows_of(context, "exclusion", "", 2, 0),
                 .pairs = rows_of(context, "scaled-pair", "vdw", 2, 3)};
  const orr_status status = search_all(&self);
  void *const scratch[] = {self.bonds.starts,    self.bonds.partners,    self.listed.starts,
                           self.listed.partners, self.walk.reached_from, self.walk.queue};
  for (size_t k = 0; k < sizeof scratch / sizeof *scratch; k++) orr->release(context, scratch[k]);
  return status;
}
