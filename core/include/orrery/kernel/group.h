/* group.h: operations on the state. A group is a set of atoms tied by constraints, or one free atom. The core loads
 * each group once, hands it from operation to operation, and stores it. */
#ifndef ORRERY_KERNEL_GROUP_H
#define ORRERY_KERNEL_GROUP_H

#include <orrery/kernel/box.h>
#include <orrery/kernel/op.h>

/* At least 4. A GPU compiles for the system's largest group, a CPU for ORR_GROUP_LIMIT. */
#ifndef ORR_GROUP_SIZE
#define ORR_GROUP_SIZE 5
#endif

typedef struct {
  orr_site site;        /* read only; it gains `displacement` just before ORR_SLOT_MOVED */
  orr_vec velocity;     /* nm/ps */
  orr_vec force;        /* kJ/mol/nm; zero in a step without forces */
  orr_vec displacement; /* nm; starts at zero */
  orr_real inverse_mass;
  int index; /* in input order */
  int slot;  /* in the pair list's order */
} orr_atom;

/* Atoms past `size` repeat the first, so they are safe to read. Index `atom` only with constants and unrolled loops,
 * which keeps a group in a GPU's registers. */
typedef struct {
  orr_atom atom[ORR_GROUP_SIZE];
  int index, size;
} orr_group;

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
