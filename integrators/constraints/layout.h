/* layout.h: what the host and the solvers agree on. */
#ifndef CONSTRAINTS_LAYOUT_H
#define CONSTRAINTS_LAYOUT_H

/* A group raises these with its first atom. A net has no atom, but its worst link as the amount. */
enum { FAULT_UNSOLVED = 1, FAULT_MISSHAPEN };

/* A move is corrected along the bonds as they were, as dynamics demands. A projection follows the bonds as they turn,
 * so it finds a solution after any step, and it leaves velocities alone. */
enum { SOLVE_MOVE, SOLVE_VELOCITY, SOLVE_PROJECTION };

/* The pairs of places in a group, a hexadecimal digit each from the right. A star has only the first four. */
enum { STAR_PAIRS = 4, ALL_PAIRS = 10 };
#define FIRST_PLACE(pair) ((int)(0x3221110000ULL >> 4 * (pair)&15))
#define SECOND_PLACE(pair) ((int)(0x4434324321ULL >> 4 * (pair)&15))

/* Nets that one block of threads, or one CPU task, solves together. Its links and atoms count from its first. In a
 * divided system it is one net, which lies whole on the rank of its `anchor` atom. */
typedef struct {
  int anchor, first_link, link_count, first_atom, atom_count;
} net_batch;

typedef struct {
  int first, second;
} net_link;

/* The links of the atom with this id are "net_ends" from `begin` up to `end`: twice the link, plus 1 where it is the
 * second atom. */
typedef struct {
  int id, begin, end;
} net_atom;

/* Reals of scratch memory. The first two are odd, so that threads meet different banks of shared memory. */
enum { LINK_WORDS = 13, ATOM_WORDS = 7, FOLD_WORDS = 64 };

#endif
