/* bodies.h: joins atoms into bodies, such as molecules, and finds the images that make each body whole. */
#ifndef ORRERY_BODIES_H
#define ORRERY_BODIES_H

#include <orrery/cell.h>
#include <orrery/host.h>

typedef struct {
  int32_t parent;   /* itself, for the first atom of a body */
  int32_t shift[3]; /* the box vectors that bring it to its parent's side */
  bool is_endless;  /* of a first atom: the body meets its own periodic image, so it cannot be made whole */
} orr_member;

typedef struct {
  const double (*box)[3], (*position)[3]; /* borrowed */
  orr_member *members;                    /* by atom; the caller releases it */
} orr_bodies;

/* Each atom of a periodic system as a body of its own. */
static inline orr_bodies orr_lone_atoms(orr_context *context, const double box[3][3], const double (*position)[3]) {
  const int count = orr->system(context)->atom_count;
  orr_member *members = orr->allocate(context, (size_t)count, sizeof *members);
  for (int atom = 0; atom < count; atom++) members[atom].parent = atom;
  return (orr_bodies){box, position, members};
}

/* The first atom of the body as `parent`, the shift to its side, and whether the body is endless. */
static inline orr_member orr_body_of(const orr_bodies *bodies, int atom) {
  orr_member found = {atom, {0, 0, 0}, false};
  for (orr_member *own; (own = bodies->members + found.parent)->parent != found.parent; found.parent = own->parent) {
    const orr_member above = bodies->members[own->parent];
    own->parent = above.parent; /* halves the path */
    for (int k = 0; k < 3; k++) found.shift[k] += own->shift[k] += above.shift[k];
  }
  found.is_endless = bodies->members[found.parent].is_endless;
  return found;
}

/* Ties an atom to the nearest image of another. */
static inline void orr_join(const orr_bodies *bodies, int first, int second) {
  const orr_member a = orr_body_of(bodies, first), b = orr_body_of(bodies, second);
  orr_member *kept = bodies->members + (a.parent < b.parent ? a.parent : b.parent);
  orr_member *joined = bodies->members + (a.parent < b.parent ? b.parent : a.parent);
  double from[3], to[3];
  orr_cell_fractions(bodies->box, bodies->position[first], from);
  orr_cell_fractions(bodies->box, bodies->position[second], to);
  kept->is_endless |= joined->is_endless;
  joined->parent = kept->parent;
  for (int k = 0; k < 3; k++) {
    const int32_t gap = (int32_t)rint(from[k] - to[k]) + a.shift[k] - b.shift[k];
    if (joined == kept)
      kept->is_endless |= gap != 0;
    else
      joined->shift[k] = a.parent < b.parent ? gap : -gap;
  }
}

/* Joins the atoms of each row of the tables "constraint" and "rigid-water". */
static inline void orr_join_constrained(const orr_bodies *bodies, const orr_system *system) {
  for (const orr_table *table = system->tables; table; table = table->next) {
    if (!orr_holds_constraints(table)) continue;
    for (const int32_t *row = table->atoms; row < table->atoms + table->count * table->arity; row += table->arity)
      for (int k = 1; k < table->arity; k++) orr_join(bodies, row[0], row[k]);
  }
}

/* Where the atom lies when its body is whole, in nm. */
static inline void orr_whole_position(const orr_bodies *bodies, int atom, double position[3]) {
  const orr_member member = orr_body_of(bodies, atom);
  orr_cell_position(bodies->box, (const double[]){member.shift[0], member.shift[1], member.shift[2]}, position);
  for (int k = 0; k < 3; k++) position[k] += bodies->position[atom][k];
}

#endif
