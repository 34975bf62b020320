/* group.h: operations on the state. A group is a set of atoms tied by constraints, or one free atom; massless atoms
 * come last. The core loads each group once, hands it from operation to operation, and stores it. */
#ifndef ORRERY_KERNEL_GROUP_H
#define ORRERY_KERNEL_GROUP_H

#include <orrery/kernel/box.h>
#include <orrery/kernel/sum.h>

/* At least 4. A GPU compiles for the system's largest group, a CPU for ORR_GROUP_LIMIT. */
#ifndef ORR_GROUP_SIZE
#define ORR_GROUP_SIZE 5
#endif

typedef struct {
  orr_site site;         /* read only; it gains `displacement` just before ORR_SLOT_PLACE */
  orr_vec velocity;      /* nm/ps */
  orr_vec force;         /* kJ/mol/nm; zero in a step without forces */
  orr_vec displacement;  /* nm; starts at zero */
  orr_real inverse_mass; /* 0 for a massless atom, whose velocity is never stored */
  int index;             /* in input order, unless the system is divided; see domains.h */
  int slot;              /* in the pair list's order */
} orr_atom;

/* Atoms past `size` repeat the first, so they are safe to read. Index `atom` only with constants and unrolled loops,
 * which keeps a group in a GPU's registers. */
typedef struct {
  orr_atom atom[ORR_GROUP_SIZE];
  int index, size;
} orr_group;

/* The array "pending", by atom. An operation of another shape that comes between two group operations finds the
 * state of the pass here, and may change it. */
typedef struct {
  orr_vec velocity, force, displacement;
} orr_pending;

/* Returns the number of box faces crossed, with its sign. */
ORR_FUNCTION int orr_shift_coordinate(orr_unsigned *coordinate, orr_fixed ticks) {
  const orr_unsigned before = *coordinate;
  *coordinate += (orr_unsigned)ticks;
  return (int)(*coordinate < before) - (int)(ticks < 0);
}

/* Moves the site of `atom` by ticks along a, b and c, and stores it in the arrays "position" and "image". */
ORR_FUNCTION void orr_shift_site(orr_site *site, orr_fixed a, orr_fixed b, orr_fixed c, int atom, orr_site *position,
                                 int32_t *image) {
  const int past_a = orr_shift_coordinate(&site->x, a), past_b = orr_shift_coordinate(&site->y, b);
  const int past_c = orr_shift_coordinate(&site->z, c);
  position[atom] = *site;
  image += (int64_t)3 * atom;
  if (past_a | past_b | past_c)
    orr_atomic_add(image, past_a), orr_atomic_add(image + 1, past_b), orr_atomic_add(image + 2, past_c);
}

#define ORR_EACH_ATOM(group, k)                     \
  ORR_UNROLLED (int k = 0; k < ORR_GROUP_SIZE; k++) \
    if (k < (group)->size)

#define ORR_GROUP_OP_ON(name, arguments, FIELDS)                                          \
  ORR_FUNCTION void name(ORR_ARGS_PARAMETER(arguments), orr_group *group);                \
  ORR_REGISTER(name, arguments, FIELDS, ORR_GROUP_SHAPE, NULL,                            \
               for (int k = 0; k < end - begin; k++) name(args, (orr_group *)groups + k)) \
  ORR_FUNCTION void name(ORR_ARGS_PARAMETER(arguments), orr_group *group)
#define ORR_GROUP_OP(name, FIELDS) ORR_ARGUMENTS(name, FIELDS) ORR_GROUP_OP_ON(name, name, FIELDS)

#define ORR_ATOM_OP(name, FIELDS)                                          \
  ORR_ARGUMENTS(name, FIELDS)                                              \
  ORR_FUNCTION void name##_atom(ORR_ARGS_PARAMETER(name), orr_atom *atom); \
  ORR_GROUP_OP_ON(name, name, FIELDS) {                                    \
    ORR_EACH_ATOM (group, k) name##_atom(args, &group->atom[k]);           \
  }                                                                        \
  ORR_FUNCTION void name##_atom(ORR_ARGS_PARAMETER(name), orr_atom *atom)

#endif
