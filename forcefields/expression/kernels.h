/* kernels.h: the CPU's operations, which run a program where a compiled term calls its function. A GPU gets generated
 * source in place of this file. */
#include <orrery/kernel/external.h>
#include <orrery/kernel/listed.h>
#include <orrery/kernel/pair.h>

#include "machine.h"

#define PROGRAM_FIELD(X) X(VALUE, int64_t, program)

/* Pairs. A program's inputs are r, r2, inverse_r and the columns. */

enum { PAIR_INPUTS = 3 };
#define ON_PAIRS_FIELDS(X) ORR_PAIR_FIELDS(X) PROGRAM_FIELD(X)
ORR_ARGUMENTS(on_pairs, ON_PAIRS_FIELDS)

ORR_FUNCTION void load_column(const orr_pair_args *args, const orr_pair_turn *turn, int column, orr_real_lanes *to) {
  for (ptrdiff_t v = 0; v < turn->vectors; v++)
    to[v].all = orr_look_up(args, turn->row_width, turn->row, orr_load_words(turn->types + v * ORR_LANES), column);
}

ORR_FUNCTION void set_distances(const machine *m, ptrdiff_t v, orr_reals r2, orr_reals inverse_r) {
  input_of(m, 0)[v].all = r2 * inverse_r;
  input_of(m, 1)[v].all = r2;
  input_of(m, 2)[v].all = inverse_r;
}

static void subtract_at_cutoff(const orr_pair_args *args, const machine *m, const orr_pair_turn *turn) {
  const orr_real cutoff = args->term_cutoff;
  for (ptrdiff_t v = 0; v < turn->vectors; v++)
    set_distances(m, v, orr_broadcast(cutoff * cutoff), orr_broadcast(1 / cutoff));
  run_machine(m, turn->vectors, true);
  const stream energy = result_of(m, 1);
  for (ptrdiff_t v = 0; v < turn->vectors; v++) turn->results[v].energy.all -= energy.at[v * energy.step].all;
}

static void modify_pairs(const orr_pair_args *args, const machine *m, const orr_pair_turn *turn) {
  orr_real_lanes quadratic[ORR_BATCH_VECTORS], cubic[ORR_BATCH_VECTORS];
  load_column(args, turn, m->code->row_columns, quadratic);
  load_column(args, turn, m->code->row_columns + 1, cubic);
  for (ptrdiff_t v = 0; v < turn->vectors; v++) {
    orr_pair_results *results = turn->results + v;
    const orr_real_lanes *r2 = input_of(m, 1) + v, *inverse_r = input_of(m, 2) + v;
    ORR_EACH_LANE(k) {
      const orr_pair_result pair = orr_modify_pair(args, r2->lane[k], inverse_r->lane[k],
                                                   orr_pair(results->energy.lane[k], results->force_over_r.lane[k]),
                                                   quadratic[v].lane[k], cubic[v].lane[k]);
      results->energy.lane[k] = pair.energy, results->force_over_r.lane[k] = pair.force_over_r;
    }
  }
}

/* A potential switch needs the energy even for the force. */
static void prepare_pairs(const orr_pair_args *args, const void *user, const orr_pair_turn *given) {
  const machine *m = user;
  const orr_pair_turn copy = *given, *turn = &copy;
  const bool with_energy = turn->measures || args->potential_switch_rate != 0;
  for (int k = PAIR_INPUTS; k < m->code->input_count; k++) load_column(args, turn, k - PAIR_INPUTS, input_of(m, k));
  for (ptrdiff_t v = 0; v < turn->vectors; v++) turn->results[v].energy.all = orr_broadcast(0);
  if (turn->measures && args->shifts_energy) subtract_at_cutoff(args, m, turn);
  for (ptrdiff_t v = 0; v < turn->vectors; v++) {
    const orr_distances to = orr_distances_from(turn->at, turn->others[v].offset);
    set_distances(m, v, to.r2, to.inverse_r);
  }
  run_machine(m, turn->vectors, with_energy);
  const stream force = result_of(m, 0), energy = result_of(m, 1);
  for (ptrdiff_t v = 0; v < turn->vectors; v++) {
    turn->results[v].force_over_r = force.at[v * force.step];
    if (with_energy) turn->results[v].energy.all += energy.at[v * energy.step].all;
  }
  if (args->has_wide_rows) modify_pairs(args, m, turn);
}

static void run_pairs(const on_pairs_args *bound, int begin, int end) {
  orr_pair_args args;
  __builtin_memcpy(&args, bound, sizeof args);
  MACHINE(m, bound, ORR_BATCH_VECTORS);
  const int columns = m.code->row_columns + (args.has_wide_rows ? 2 : 0);
  orr_prepared_pair_loop(&args, prepare_pairs, &m, ORR_ROW_WIDTH(columns), begin, end);
}

ORR_REGISTER(on_pairs, on_pairs, ON_PAIRS_FIELDS, ORR_KERNEL_SHAPE, NULL, run_pairs(args, begin, end))

/* Rows of a table. A program's inputs are the variables and the columns. */

enum { ROW_VECTORS = ORR_BATCH / ORR_LANES };
typedef orr_real term_parameters; /* the host widens it to a row */

ORR_FUNCTION orr_real *lane_at(stream s, int lane) {
  return s.at[lane / ORR_LANES * s.step].lane + lane % ORR_LANES;
}

ORR_FUNCTION void set_input(const machine *m, int k, int lane, orr_real value) {
  *lane_at((stream){input_of(m, k), 1}, lane) = value;
}

ORR_FUNCTION void load_row(const machine *m, int variables, const orr_real *rows, int item, int lane) {
  const orr_real *row = rows + (ptrdiff_t)item * ORR_ROW_WIDTH(m->code->row_columns);
  for (int k = variables; k < m->code->input_count; k++) set_input(m, k, lane, row[k - variables]);
}

#define ON_POSITIONS_FIELDS(X) ORR_EXTERNAL_FIELDS(X) PROGRAM_FIELD(X)
ORR_ARGUMENTS(on_positions, ON_POSITIONS_FIELDS)

/* A short batch is filled up with its last row. */
ORR_FUNCTION void run_position_batch(const on_positions_args *args, const machine *m, int first, int count) {
  orr_vec x[ORR_BATCH];
  for (int lane = 0; lane < ORR_BATCH; lane++) {
    const int item = first + orr_min_int(lane, count - 1), atom = args->term_atoms[item];
    x[lane] =
        orr_position_from(args->box, args->position[atom], args->image + (int64_t)3 * atom, args->centre, args->wraps);
    set_input(m, 0, lane, x[lane].x), set_input(m, 1, lane, x[lane].y), set_input(m, 2, lane, x[lane].z);
    load_row(m, 3, args->term_rows, item, lane);
  }
  run_machine(m, ROW_VECTORS, args->wants_energy);
  for (int lane = 0; lane < count; lane++) {
    const orr_vec force = {-*lane_at(result_of(m, 0), lane), -*lane_at(result_of(m, 1), lane),
                           -*lane_at(result_of(m, 2), lane)};
    orr_add_force(ORR_FORCES_OF(args), args->slot_of_atom[args->term_atoms[first + lane]], force);
    if (args->wants_energy) orr_add_to_sum(args->energy + args->energy_index, (double)*lane_at(result_of(m, 3), lane));
    if (args->wants_virial && args->adds_virial) orr_add_tensor(args->virial, orr_external_virial(x[lane], force));
  }
}

ORR_REGISTER(on_positions, on_positions, ON_POSITIONS_FIELDS, ORR_ITEM_SHAPE, NULL, MACHINE(m, args, ROW_VECTORS);
             for (int first = begin; first < end; first += ORR_BATCH)
                 run_position_batch(args, &m, first, orr_min_int(ORR_BATCH, end - first)))

typedef int32_t term_atoms_row; /* the host widens this too */
#define ON_CHAINS_FIELDS(X) ORR_LISTED_FIELDS(X) PROGRAM_FIELD(X)
ORR_ARGUMENTS(on_chains, ON_CHAINS_FIELDS)

ORR_FUNCTION const int32_t *atoms_of(const on_chains_args *args, int arity, int item) {
  return args->term_atoms + (ptrdiff_t)item * ORR_ROW_WIDTH(arity);
}

ORR_FUNCTION void run_chain_batch(const on_chains_args *args, int arity, const machine *m, int first, int count) {
  orr_batch links[3], gradients[3], values;
  for (int lane = 0; lane < ORR_BATCH; lane++) {
    const int item = first + orr_min_int(lane, count - 1);
    const orr_links ticks = orr_load_links(arity, args->position, atoms_of(args, arity, item));
    ORR_UNROLLED (int k = 0; k + 1 < arity; k++) orr_batch_set(links + k, lane, ticks.link[k]);
    load_row(m, 1, args->term_rows, item, lane);
  }
  const orr_triangle tick = args->box->tick;
  for (int lane = 0; lane < ORR_BATCH; lane++) {
    const orr_coordinate x = orr_measure(arity, orr_links_in_nm(tick, orr_batch_links(arity, links, lane)));
    values.x[lane] = x.value;
    ORR_UNROLLED (int k = 0; k + 1 < arity; k++) orr_batch_set(gradients + k, lane, x.gradient.link[k]);
  }
  __builtin_memcpy(input_of(m, 0), values.x, sizeof values.x);
  run_machine(m, ROW_VECTORS, args->wants_energy);
  for (int lane = 0; lane < count; lane++) {
    const orr_links gradient = orr_batch_links(arity, gradients, lane);
    const orr_real slope = *lane_at(result_of(m, 0), lane);
    ORR_UNROLLED (int k = 0; k < arity; k++)
      orr_add_force(ORR_FORCES_OF(args), args->slot_of_atom[atoms_of(args, arity, first + lane)[k]],
                    orr_chain_force(arity, gradient, slope, k));
    if (args->wants_energy) orr_add_to_sum(args->energy + args->energy_index, (double)*lane_at(result_of(m, 1), lane));
    if (!args->wants_virial) continue;
    const orr_links chain = orr_links_in_nm(tick, orr_batch_links(arity, links, lane));
    orr_add_tensor(args->virial, orr_chain_virial(arity, chain, gradient, slope));
  }
}

#define CHAIN_OP(name, arity)                                                                          \
  ORR_REGISTER(name, on_chains, ON_CHAINS_FIELDS, ORR_ITEM_SHAPE, NULL, MACHINE(m, args, ROW_VECTORS); \
               for (int first = begin; first < end; first += ORR_BATCH)                                \
                   run_chain_batch(args, arity, &m, first, orr_min_int(ORR_BATCH, end - first)))

CHAIN_OP(on_bonds, 2)
CHAIN_OP(on_angles, 3)
CHAIN_OP(on_dihedrals, 4)
