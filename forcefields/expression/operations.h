/* operations.h: everything that a formula is made of, as X(name, operands, code). The code is both compiled, for the
 * host and the CPU, and printed, for a GPU or a new plugin. */
#ifndef EXPRESSION_OPERATIONS_H
#define EXPRESSION_OPERATIONS_H

/* clang-format off */
#define OPERATIONS(X)                          \
  X(GROUP, 1, a) /* hides `a` from algebra */  \
  X(ADD, 2, a + b)                             \
  X(SUBTRACT, 2, a - b)                        \
  X(MULTIPLY, 2, a * b)                        \
  X(MULTIPLY_ADD, 3, a * b + c)                \
  X(RECIPROCAL, 1, 1 / a)                      \
  X(WHOLE_POWER, 2, orr_pow(a, b))             \
  X(POWER, 2, orr_pow(a, b))                   \
  X(SQRT, 1, orr_sqrt(a))                      \
  X(RSQRT, 1, orr_rsqrt(a))                    \
  X(EXP, 1, orr_exp(a))                        \
  X(LOG, 1, orr_log(a))                        \
  X(SIN, 1, orr_sin(a))                        \
  X(COS, 1, orr_cos(a))                        \
  X(ATAN2, 2, orr_atan2(a, b))                 \
  X(TANH, 1, orr_tanh(a))                      \
  X(ERF, 1, orr_erf(a))                        \
  X(ERFC, 1, orr_erfc(a))                      \
  X(ABS, 1, orr_abs(a))                        \
  X(FLOOR, 1, orr_floor(a))                    \
  X(BELOW, 2, a < b ? 1 : 0)                   \
  X(AT_MOST, 2, a <= b ? 1 : 0)                \
  X(WHERE, 3, a != 0 ? b : c)
/* clang-format on */

#define OPERATION_NAME(name, operands, code) OP_##name,
typedef enum { OP_CONSTANT, OP_INPUT, OPERATIONS(OPERATION_NAME) } operation;

#endif
