/* program.h: a formula as a program for a register machine, which the host runs on doubles and a CPU on batches. */
#ifndef EXPRESSION_PROGRAM_H
#define EXPRESSION_PROGRAM_H

#include "operations.h"

#include <stdbool.h>
#include <stdint.h>

enum { MAX_STEPS = 4096, MAX_UNIFORMS = 1024, MAX_WORKING = 256, MAX_RESULTS = 32 };

/* The result's register differs from the operands'. */
typedef struct {
  uint16_t op, result, operand[3];
} instruction;

/* Registers are numbered from the uniform ones, which hold the time, then constants and functions of the time. Working
 * registers follow from uniform_count, and the first of those are the program's inputs. It holds no pointers. */
typedef struct {
  int32_t uniform_count, input_count, working_count, result_count;
  int32_t row_columns; /* of the term's rows, of which the inputs may take fewer */
  /* Steps that fill uniform registers, then those for all results but the last, then the rest. */
  int32_t uniform_end, force_end, end;
  int32_t results[MAX_RESULTS];
  instruction steps[MAX_STEPS];
  double constants[MAX_UNIFORMS];
} program;

/* Whether all of its constants are. */
bool program_is_finite(const program *code);
/* Fills the first uniform_count registers. */
void program_uniforms(const program *code, double time, double *registers);
/* Whether its form alone makes every result zero, given which inputs are. */
bool program_vanishes(const program *code, const bool *is_zero_input);
void program_run(const program *code, double time, const double *inputs, double *results);

#endif
