/* exclusions.c: the exclusions and 1-4 pairs that follow from a psf's bonds, its own exclusions, and NBXMOD. */
#include "psf.h"

#include <orrery/constants.h>

enum { MAX_BONDS = 32, SCALED_PAIRS = 5 };

/* The partners of atom i are partners[starts[i]] up to starts[i + 1]. */
typedef struct {
  int64_t *starts;
  int32_t *partners;
} graph;

typedef struct {
  const psf *file;
  const double *one_four;
  graph bonds, listed;
  int32_t *reached_from; /* by atom: 1 + the last atom whose search reached it */
  int32_t *queue;
  table_rows exclusions, pairs;
} search;

/* Lone pairs are left out: they go wherever their hosts do. */
static graph make_graph(const psf *file, const psf_list *list) {
  const int32_t atom_count = file->system->atom_count, *atoms = list->atoms;
  const graph made = {orr->allocate(file->context, (size_t)atom_count + 2, sizeof *made.starts),
                      orr->allocate(file->context, 2 * (size_t)list->count, sizeof *made.partners)};
  for (int64_t k = 0; k < 2 * list->count; k++) made.starts[atoms[k] + 2] += !file->is_lone_pair[atoms[k ^ 1]];
  for (int32_t atom = 0; atom < atom_count; atom++) made.starts[atom + 2] += made.starts[atom + 1];
  for (int64_t k = 0; k < 2 * list->count; k++)
    if (!file->is_lone_pair[atoms[k ^ 1]]) made.partners[made.starts[atoms[k] + 1]++] = atoms[k ^ 1];
  return made;
}

/* Queues the partners of `atom` that the search from `origin` has not reached. Returns the queue's new length. */
static int reach(const search *self, const graph *links, int32_t origin, int32_t atom, int length) {
  for (int64_t k = links->starts[atom]; k < links->starts[atom + 1]; k++) {
    const int32_t partner = links->partners[k];
    if (self->reached_from[partner] == origin + 1) continue;
    self->reached_from[partner] = origin + 1;
    self->queue[length++] = partner;
  }
  return length;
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
  self->reached_from[origin] = origin + 1;
  self->queue[0] = origin;
  int begin = 0, end = 1;
  for (int shell = 1; shell <= depth && shell < 3; shell++)
    for (const int shell_end = end; begin < shell_end; begin++)
      end = reach(self, &self->bonds, origin, self->queue[begin], end);
  const int second_shell_end = end;
  if (nbxmod > 0) end = reach(self, &self->listed, origin, origin, end);
  const int first_one_four = end;
  for (; depth == 3 && begin < second_shell_end; begin++)
    end = reach(self, &self->bonds, origin, self->queue[begin], end);
  for (int k = 0; k < end; k++) {
    if (self->queue[k] < origin) continue;
    exclude_with_riders(&self->exclusions, self->file->next_rider, origin, self->queue[k]);
    if (k >= first_one_four && abs(nbxmod) == SCALED_PAIRS) add_one_four(self, origin, self->queue[k]);
  }
}

static orr_status search_all(search *self) {
  const psf *file = self->file;
  for (int64_t k = 0; k < 2 * file->exclusions.count && file->library.nbxmod > 0; k++)
    if (file->is_lone_pair[file->exclusions.atoms[k]])
      return orr_text_reject(&file->exclusions.heading.text,
                             "listed exclusions of a lone pair, atom %d, are not supported",
                             file->exclusions.atoms[k] + 1);
  for (int32_t atom = 0; atom < file->system->atom_count; atom++)
    if (self->bonds.starts[atom + 1] - self->bonds.starts[atom] > MAX_BONDS)
      return orr_text_reject(&file->terms[BOND].heading.text, "atom %d has more than %d bonds", atom + 1, MAX_BONDS);
  for (int32_t atom = 0; atom < file->system->atom_count; atom++)
    if (!file->is_lone_pair[atom]) search_from(self, atom);
  return ORR_OK;
}

orr_status psf_add_exclusions(psf *file, const double *one_four) {
  orr_context *context = file->context;
  const size_t atom_count = (size_t)file->system->atom_count;
  search self = {.file = file,
                 .one_four = one_four,
                 .bonds = make_graph(file, &file->terms[BOND]),
                 .listed = make_graph(file, &file->exclusions),
                 .reached_from = orr->allocate(context, atom_count, sizeof *self.reached_from),
                 .queue = orr->allocate(context, atom_count, sizeof *self.queue),
                 .exclusions = rows_of(context, "exclusion", "", 2, 0),
                 .pairs = rows_of(context, "scaled-pair", "vdw", 2, 3)};
  const orr_status status = search_all(&self);
  void *const scratch[] = {self.bonds.starts,    self.bonds.partners, self.listed.starts,
                           self.listed.partners, self.reached_from,   self.queue};
  for (size_t k = 0; k < sizeof scratch / sizeof *scratch; k++) orr->release(context, scratch[k]);
  return status;
}
