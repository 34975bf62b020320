/* machine.h: runs a program on a CPU. Each step sweeps over a batch of vectors, so that decoding it costs little. */
#ifndef EXPRESSION_MACHINE_H
#define EXPRESSION_MACHINE_H

#include "program.h"

#include <orrery/kernel/simd.h>

typedef struct {
  const program *code;
  int capacity; /* vectors in a working register; a uniform one has one */
  orr_real_lanes *uniform, *working;
} machine;

/* Declares a machine on the stack, for the program at the address args->program. */
#define MACHINE(name, args, vectors)                                                                     \
  const program *name##_code = (const program *)(args)->program; /* NOLINT(performance-no-int-to-ptr) */ \
  orr_real_lanes name##_room[name##_code->uniform_count + name##_code->working_count * (vectors)];       \
  const machine name = start_machine(name##_code, ORR_TIME_OF(args), name##_room, vectors)

static machine start_machine(const program *code, double time, orr_real_lanes *room, int capacity) {
  double uniforms[MAX_UNIFORMS];
  program_uniforms(code, time, uniforms);
  for (int k = 0; k < code->uniform_count; k++) room[k].all = orr_broadcast((orr_real)uniforms[k]);
  return (machine){code, capacity, room, room + code->uniform_count};
}

/* Vector v of a register is at[v * step]. */
typedef struct {
  orr_real_lanes *at;
  ptrdiff_t step;
} stream;

ORR_FUNCTION orr_real_lanes *input_of(const machine *m, int k) {
  return m->working + (ptrdiff_t)k * m->capacity;
}

ORR_FUNCTION stream stream_of(const machine *m, int number) {
  const int working = number - m->code->uniform_count;
  return working < 0 ? (stream){m->uniform + number, 0} : (stream){input_of(m, working), 1};
}

ORR_FUNCTION stream result_of(const machine *m, int k) {
  return stream_of(m, m->code->results[k]);
}

#define MACHINE_CASE(name, operands, code)                                                               \
  case OP_##name:                                                                                        \
    for (; out < end; out++, first.at += first.step, second.at += second.step, third.at += third.step) { \
      ORR_UNUSED const orr_real_lanes x = *first.at, y = *second.at, z = *third.at;                      \
      orr_real_lanes result;                                                                             \
      ORR_EACH_LANE(k) {                                                                                 \
        ORR_UNUSED const orr_real a = x.lane[k], b = y.lane[k], c = z.lane[k];                           \
        result.lane[k] = (code);                                                                         \
      }                                                                                                  \
      out->all = result.all;                                                                             \
    }                                                                                                    \
    break;

static void run_machine(const machine *m, int vectors, bool with_energy) {
  const program *code = m->code;
  const instruction *last = code->steps + (with_energy ? code->end : code->force_end);
  for (const instruction *step = code->steps + code->uniform_end; step < last; step++) {
    stream first = stream_of(m, step->operand[0]), second = stream_of(m, step->operand[1]);
    stream third = stream_of(m, step->operand[2]);
    orr_real_lanes *out = stream_of(m, step->result).at, *end = out + vectors;
    switch (step->op) {
      OPERATIONS(MACHINE_CASE) /* NOLINT(bugprone-branch-clone): the powers differ only to the algebra */
    default: break;
    }
  }
}

#endif
