/* module.h: how compiled operations describe themselves. The macros of kernel/op.h fill these in. */
#ifndef ORRERY_MODULE_H
#define ORRERY_MODULE_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
  ORR_INT32,
  ORR_INT64,
  ORR_FLOAT64,
  ORR_REAL,  /* float in mixed precision, else double. Always double on the host */
  ORR_FIXED, /* int32_t in mixed precision, else int64_t. Always int64_t on the host */
} orr_word;

/* What an operation does with one of its fields. The first four are arrays. */
typedef enum {
  ORR_READS,
  ORR_WRITES,   /* reads and writes */
  ORR_ADDS,     /* only adds integers, with orr_add_*; other operations may do so at the same time */
  ORR_SHARES,   /* like ADDS, with orr_atomic_*: for large arrays that are seldom touched */
  ORR_CONSTANT, /* a number, or a struct of orr_real, that a GPU compiles into the kernel */
  ORR_VALUE,    /* a number that is passed at launch, so that changing it compiles nothing */
} orr_role;

typedef struct {
  const char *name;
  orr_role role;
  orr_word word; /* of a number */
  size_t offset, size;
} orr_field;

typedef enum {
  ORR_ITEM_SHAPE,
  ORR_GROUP_SHAPE,
  ORR_SCALAR_SHAPE,
  ORR_KERNEL_SHAPE,
  ORR_FFT_SHAPE,
  ORR_TRANSFER_SHAPE,
  ORR_COPY_SHAPE
} orr_shape;
typedef enum { ORR_ISA_BASE, ORR_ISA_AVX2, ORR_ISA_AVX512 } orr_isa;

/* Where the host evaluates a term. */
typedef struct {
  double x[3];              /* a position; or in x[0] a distance or an angle */
  double t;                 /* ps */
  const double *parameters; /* a row as the kernel takes it */
  const double *data;       /* the term's shared numbers */
  const void *self;         /* as given to orr_term.make, or NULL */
} orr_term_point;

typedef struct {
  double energy, slope[3]; /* by x */
} orr_term_value;

/* One operation, compiled for one precision and instruction set. */
typedef struct {
  const char *name;
  orr_shape shape;
  bool is_double;
  orr_isa isa;
  const orr_field *fields; /* ends with a row of zeros */
  size_t arguments_size;
  /* Runs units [begin, end) on the CPU. Group operations find their end - begin groups in `groups`. */
  void (*run)(const void *arguments, int begin, int end, void *groups);
  /* Terms in double precision only: the function alone, with no cutoff or modifier. */
  orr_term_value (*evaluate)(const orr_term_point *point);
} orr_op;

typedef struct {
  const char *name, *text;
} orr_source;

typedef struct {
  const orr_source *sources; /* the first includes the others; ends with a row of zeros */
  const orr_op *const *ops_begin, *const *ops_end;
} orr_module;

#endif
