/* plugin.c: a neighbor search. This one uses linked cells on the host; orrery/plain_lists.h packs what it finds for
 * either device, and calls it again when atoms have moved through the skin. */
#include <orrery/plain_lists.h>

typedef struct {
  orr_plain_lists lists; /* must come first */
  int cells[3];
  int32_t *first, *next; /* a cell's first atom, and an atom's successor in its cell; -1 ends the chain */
} cell_search;

static const orr_parameter parameters[] = {{"skin", ORR_NUMBER, offsetof(cell_search, lists.skin), .unit = "nm",
                                            .fallback = "0.2 nm", .above = "0 nm",
                                            .help = "How far the lists reach past the cutoff"},
                                           {0}};

/* The cell that lies `shift` cells from that of `atom`. */
static int cell_near(const cell_search *self, const orr_snapshot *now, int atom, const int shift[3]) {
  double fraction[3] = {0};
  if (now->periodic) orr_cell_fractions(now->box, now->position[atom], fraction);
  int cell = 0;
  for (int axis = 0; axis < 3; axis++) {
    const int count = self->cells[axis], own = (int)((fraction[axis] - floor(fraction[axis])) * count);
    cell = cell * count + (own + shift[axis] + count) % count;
  }
  return cell;
}

static void begin(void *instance, orr_context *context, const orr_snapshot *now) {
  cell_search *self = instance;
  size_t cell_count = 1;
  for (int axis = 0; axis < 3; axis++) {
    const double fit = now->periodic ? orr_cell_width(now->box, axis) / now->radius : 1;
    self->cells[axis] = (int)fmax(1, fmin(fit, cbrt(now->atom_count)));
    cell_count *= (size_t)self->cells[axis];
  }
  if (self->first) orr->release(context, self->first);
  self->first = orr->allocate(context, cell_count + (size_t)now->atom_count, sizeof *self->first);
  self->next = self->first + cell_count;
  for (size_t cell = 0; cell < cell_count; cell++) self->first[cell] = -1;
  for (int atom = now->atom_count - 1; atom >= 0; atom--) {
    int32_t *first = &self->first[cell_near(self, now, atom, (const int[3]){0})];
    self->next[atom] = *first;
    *first = atom;
  }
}

static bool are_near(const orr_snapshot *now, int atom, int other) {
  double d[3];
  for (int axis = 0; axis < 3; axis++) d[axis] = now->position[other][axis] - now->position[atom][axis];
  if (now->periodic) orr_cell_separation(now->box, now->position[other], now->position[atom], d);
  return d[0] * d[0] + d[1] * d[1] + d[2] * d[2] <= now->radius * now->radius;
}

static int find(void *instance, const orr_snapshot *now, int atom, int32_t *neighbors) {
  const cell_search *self = instance;
  int count = 0, shift[3];
  /* An axis of fewer than three cells has fewer distinct shifts. */
  for (shift[0] = -1; shift[0] <= 1 && shift[0] + 1 < self->cells[0]; shift[0]++)
    for (shift[1] = -1; shift[1] <= 1 && shift[1] + 1 < self->cells[1]; shift[1]++)
      for (shift[2] = -1; shift[2] <= 1 && shift[2] + 1 < self->cells[2]; shift[2]++)
        for (int other = self->first[cell_near(self, now, atom, shift)]; other >= 0; other = self->next[other])
          if (are_near(now, atom, other)) neighbors[count++] = other;
  return count;
}

static const orr_search search = {begin, find};

ORR_PLUGIN(.kind = ORR_NEIGHBORS, .name = "my-plugin", .summary = "Linked cells, searched on the host",
           .parameters = parameters, .size = sizeof(cell_search), .interface = &search, ORR_PLAIN_LIST_CALLBACKS);
