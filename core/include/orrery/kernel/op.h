/* op.h: defining operations. An operation lists its fields once, as X(role, type, name) with the roles of module.h:
 *
 *   #define KICK_FIELDS(X) X(VALUE, orr_real, timestep)
 *   ORR_ATOM_OP(kick, KICK_FIELDS) {
 *     atom->velocity = orr_plus_times(atom->velocity, args->timestep * atom->inverse_mass, atom->force);
 *   }
 *
 * The body sees `args`, which holds the fields and `launch` (orr_launch_state), and by shape:
 *   ORR_ITEM_OP    int item           once for each item, in any order
 *   ORR_SCALAR_OP                     once
 *   ORR_ATOM_OP    orr_atom *atom     see group.h
 *   ORR_GROUP_OP   orr_group *group
 *   ORR_KERNEL_OP  on a GPU, every thread of the grid runs it; on a CPU it gets the units `begin` up to `end`
 *
 * When a GPU compiles the kernel operation NAME, it defines ORR_RUNS_NAME, and ORR_CONSTANT_FIELD for each int32_t
 * CONSTANT, which suits array sizes and templates. */
#ifndef ORRERY_KERNEL_OP_H
#define ORRERY_KERNEL_OP_H

#include <orrery/kernel/real.h>

#include <orrery/fault.h>

#define ORR_NO_FIELDS(X)

#define ORR_MEMBER_READS(type, name) const type *name;
#define ORR_MEMBER_WRITES(type, name) type *name;
#define ORR_MEMBER_ADDS(type, name) type *name;
#define ORR_MEMBER_SHARES(type, name) type *name;
#define ORR_MEMBER_CONSTANT(type, name) type name;
#define ORR_MEMBER_VALUE(type, name) type name;
#define ORR_MEMBER(role, type, name) ORR_MEMBER_##role(type, name)

/* The struct NAME_args. Several operations may share one through ORR_*_OP_ON. */
#define ORR_ARGUMENTS(name, FIELDS) \
  typedef struct {                  \
    orr_launch_state launch;        \
    FIELDS(ORR_MEMBER)              \
  } name##_args;

#define ORR_ARGS_PARAMETER(name) __attribute__((unused)) const name##_args *args

#if ORR_GPU

#define ORR_REGISTER(name, arguments, FIELDS, shape, evaluate, ...) typedef arguments##_args name##_arguments;
#define ORR_KERNEL_PARAMETERS(arguments) ORR_ARGS_PARAMETER(arguments)

#else

#include <orrery/module.h>

#define ORR_WORD_OF(member) \
  _Generic((member), int32_t : ORR_INT32, int64_t : ORR_INT64, double : ORR_FLOAT64, default : ORR_REAL)
#define ORR_FIELD_ROW(role, type, name) \
  {#name, ORR_##role, ORR_WORD_OF(((orr_described *)0)->name), offsetof(orr_described, name), sizeof(type)},

/* The last arguments are the loop that runs it on a CPU. The linker collects the section into the module. */
#define ORR_REGISTER(name, arguments, FIELDS, shape, evaluate, ...)                                                    \
  static void name##_run(const void *bound, int begin, int end, void *groups) {                                        \
    const arguments##_args copy = *(const arguments##_args *)bound, *args = &copy;                                     \
    (void)begin, (void)end, (void)groups;                                                                              \
    __VA_ARGS__;                                                                                                       \
  }                                                                                                                    \
  __attribute__((used)) static void name##_describe(void) {                                                            \
    typedef arguments##_args orr_described;                                                                            \
    static const orr_field fields[] = {FIELDS(ORR_FIELD_ROW){0}};                                                      \
    static const orr_op op = {#name, shape, ORR_DOUBLE, ORR_ISA, fields, sizeof(orr_described), name##_run, evaluate}; \
    __attribute__((used, section("orr_ops"))) static const orr_op *const entry = &op;                                  \
  }
#define ORR_KERNEL_PARAMETERS(arguments) \
  ORR_ARGS_PARAMETER(arguments), __attribute__((unused)) int begin, __attribute__((unused)) int end

#endif

#define ORR_ITEM_OP_ON(name, arguments, FIELDS)                             \
  ORR_FUNCTION void name(ORR_ARGS_PARAMETER(arguments), int item);          \
  ORR_REGISTER(name, arguments, FIELDS, ORR_ITEM_SHAPE, NULL,               \
               for (int item = begin; item < end; item++) name(args, item)) \
  ORR_FUNCTION void name(ORR_ARGS_PARAMETER(arguments), int item)
#define ORR_ITEM_OP(name, FIELDS) ORR_ARGUMENTS(name, FIELDS) ORR_ITEM_OP_ON(name, name, FIELDS)

#define ORR_SCALAR_OP_ON(name, arguments, FIELDS)                           \
  ORR_FUNCTION void name(ORR_ARGS_PARAMETER(arguments));                    \
  ORR_REGISTER(name, arguments, FIELDS, ORR_SCALAR_SHAPE, NULL, name(args)) \
  ORR_FUNCTION void name(ORR_ARGS_PARAMETER(arguments))
#define ORR_SCALAR_OP(name, FIELDS) ORR_ARGUMENTS(name, FIELDS) ORR_SCALAR_OP_ON(name, name, FIELDS)

#define ORR_KERNEL_OP_ON(name, arguments, FIELDS)                                       \
  ORR_FUNCTION void name(ORR_KERNEL_PARAMETERS(arguments));                             \
  ORR_REGISTER(name, arguments, FIELDS, ORR_KERNEL_SHAPE, NULL, name(args, begin, end)) \
  ORR_FUNCTION void name(ORR_KERNEL_PARAMETERS(arguments))
#define ORR_KERNEL_OP(name, FIELDS) ORR_ARGUMENTS(name, FIELDS) ORR_KERNEL_OP_ON(name, name, FIELDS)

/* What the CPU's compilation needs of a kernel operation that is only ever emitted for a GPU. */
#define ORR_GPU_ONLY_OP(name, FIELDS) \
  ORR_ARGUMENTS(name, FIELDS) ORR_REGISTER(name, name, FIELDS, ORR_KERNEL_SHAPE, NULL, (void)args, __builtin_trap())

#endif
