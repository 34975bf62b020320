/* listed.h: terms on listed atoms. Each macro (see term.h) builds a function into the operation "term", with images,
 * forces, energy and the virial. The body returns orr_listed(energy, slope), and sees:
 *   ORR_BOND_FUNCTION       r       nm
 *   ORR_ANGLE_FUNCTION      theta   0 to pi
 *   ORR_DIHEDRAL_FUNCTION   phi     -pi to pi, and 0 when cis */
#ifndef ORRERY_KERNEL_LISTED_H
#define ORRERY_KERNEL_LISTED_H

#include <orrery/kernel/term.h>

typedef struct {
  orr_real energy;  /* kJ/mol */
  orr_real slope;   /* of the energy, per nm or rad */
  orr_real coulomb; /* the part of `energy` that is reported as "coulomb" */
} orr_listed_result;

ORR_FUNCTION orr_listed_result orr_listed(orr_real energy, orr_real slope) {
  orr_listed_result result = {energy, slope, 0};
  return result;
}

/* One vector for each link of a chain of atoms; link k leads from atom k to atom k + 1. Unused ones are zero. */
typedef struct {
  orr_vec link[3];
} orr_links;

/* A distance or angle, and its derivatives by the links. */
typedef struct {
  orr_real value;
  orr_links gradient;
} orr_coordinate;

/* A floor for squared lengths and areas. Where a direction is undefined, it makes the gradient zero and not NaN. */
#define ORR_LEAST_SQUARE ORR_R(1e-20)
/* Three atoms whose angle has a smaller squared sine define no plane. */
#define ORR_COLLINEAR ORR_R(1e-10)

ORR_FUNCTION orr_coordinate orr_coordinate_of(orr_real value, orr_vec first, orr_vec second, orr_vec third) {
  orr_coordinate coordinate = {value, {{first, second, third}}};
  return coordinate;
}

ORR_FUNCTION orr_real orr_floored_square(orr_vec v) {
  return orr_max(orr_dot(v, v), ORR_LEAST_SQUARE);
}

ORR_FUNCTION orr_coordinate orr_measure_distance(orr_vec a) {
  const orr_real square = orr_floored_square(a);
  const orr_vec zero = orr_vector(0, 0, 0);
  return orr_coordinate_of(orr_sqrt(square), orr_times(orr_rsqrt(square), a), zero, zero);
}

ORR_FUNCTION orr_coordinate orr_measure_angle(orr_vec a, orr_vec b) {
  const orr_vec normal = orr_cross(a, b);
  const orr_real area2 = orr_floored_square(normal), inverse_area = orr_rsqrt(area2);
  return orr_coordinate_of(orr_atan2(area2 * inverse_area, -orr_dot(a, b)),
                           orr_times(inverse_area / orr_floored_square(a), orr_cross(normal, a)),
                           orr_times(inverse_area / orr_floored_square(b), orr_cross(b, normal)), orr_vector(0, 0, 0));
}

/* With three atoms in a line it is 0, and has no gradient. */
ORR_FUNCTION orr_coordinate orr_measure_dihedral(orr_vec a, orr_vec axis, orr_vec c) {
  const orr_vec m = orr_cross(a, axis), n = orr_cross(axis, c);
  const orr_real m2 = orr_floored_square(m), n2 = orr_floored_square(n), axis2 = orr_floored_square(axis);
  const orr_real inverse_length = orr_rsqrt(axis2), length = axis2 * inverse_length, least = ORR_COLLINEAR * axis2;
  const orr_real defined = orr_min(m2 - least * orr_dot(a, a), n2 - least * orr_dot(c, c)) > 0 ? ORR_R(1) : ORR_R(0);
  const orr_vec first = orr_times(defined * length / m2, m), third = orr_times(defined * length / n2, n);
  const orr_real lever = -inverse_length * inverse_length;
  const orr_vec second = orr_plus_times(orr_times(lever * orr_dot(a, axis), first), lever * orr_dot(c, axis), third);
  return orr_coordinate_of(defined * orr_atan2(length * orr_dot(a, n), orr_dot(m, n)), first, second, third);
}

ORR_FUNCTION orr_coordinate orr_measure(int arity, orr_links chain) {
  if (arity == 2) return orr_measure_distance(chain.link[0]);
  if (arity == 3) return orr_measure_angle(chain.link[0], chain.link[1]);
  return orr_measure_dihedral(chain.link[0], chain.link[1], chain.link[2]);
}

/* Rows of "term_atoms". Those of angles are padded to four. */
typedef struct ORR_ALIGNED(8) {
  int32_t atom[2];
} orr_two_atoms;
typedef struct ORR_ALIGNED(16) {
  int32_t atom[4];
} orr_four_atoms;

/* The host takes the rows' widths from these fields' sizes. */
#define ORR_LISTED_FIELDS(X)           \
  ORR_FORCE_FIELDS(X)                  \
  ORR_ENERGY_FIELDS(X)                 \
  X(READS, orr_box, box)               \
  X(READS, orr_site, position)         \
  X(READS, int32_t, slot_of_atom)      \
  X(READS, term_atoms_row, term_atoms) \
  X(READS, term_parameters, term_rows) \
  ORR_TERM_FIELDS(X)                   \
  X(VALUE, int32_t, coulomb_index)

/* The links of a chain, in ticks. */
ORR_FUNCTION orr_links orr_load_links(int arity, const orr_site *position, const int32_t *atoms) {
  orr_site site[4];
  orr_links ticks;
  ORR_UNROLLED (int k = 0; k < 4; k++) site[k] = position[atoms[k < arity ? k : 0]];
  ORR_UNROLLED (int k = 0; k < 3; k++)
    ticks.link[k] = k + 1 < arity ? orr_ticks_between(site[k + 1], site[k]) : orr_vector(0, 0, 0);
  return ticks;
}

ORR_FUNCTION orr_links orr_links_in_nm(orr_triangle tick, orr_links ticks) {
  orr_links chain;
  ORR_UNROLLED (int k = 0; k < 3; k++) chain.link[k] = orr_transform(tick, ticks.link[k]);
  return chain;
}

/* The force on atom `k` of the chain. */
ORR_FUNCTION orr_vec orr_chain_force(int arity, orr_links gradient, orr_real slope, int k) {
  if (k == 0) return orr_times(slope, gradient.link[0]);
  if (k == arity - 1) return orr_times(-slope, gradient.link[k - 1]);
  return orr_times(slope, orr_minus(gradient.link[k], gradient.link[k - 1]));
}

ORR_FUNCTION orr_tensor orr_chain_virial(int arity, orr_links chain, orr_links gradient, orr_real slope) {
  orr_tensor virial = orr_zero_tensor();
  ORR_UNROLLED (int k = 0; k < 3; k++)
    if (k + 1 < arity) orr_add_outer(&virial, chain.link[k], orr_times(-slope, gradient.link[k]));
  return virial;
}

ORR_FUNCTION void orr_add_listed_energy(orr_sum *own, orr_sum *coulomb, orr_listed_result result) {
  orr_add_to_sum(own, (double)result.energy - (double)result.coulomb);
  if (result.coulomb != 0) orr_add_to_sum(coulomb, (double)result.coulomb);
}

#if ORR_GPU

#include <orrery/kernel/warp.h>

enum { ORR_WINDOW_ATOMS = 64 };

/* A warp's rows name a few neighbouring atoms again and again, and scattered additions to the accumulators are slow. So
 * it sums the forces on a run of atoms in shared memory, and then adds each atom's once. The bits are the same. */
typedef struct {
  bool is_open; /* not for a warp that lacks lanes, nor for 64 bits, which shared memory adds slowly */
  bool holds_row;
  int first_atom;
  int slot[ORR_WINDOW_ATOMS / 32]; /* of this lane's atoms */
} orr_force_window;

ORR_FUNCTION orr_fixed *orr_window_counts(int axis) {
  __shared__ orr_fixed counts[3][ORR_ITEM_THREADS / 32][ORR_WINDOW_ATOMS];
  return counts[axis][threadIdx.x / 32];
}

ORR_FUNCTION orr_force_window orr_open_window(bool is_whole_warp, int arity, const int32_t *atoms,
                                              const int32_t *slot_of_atom) {
  orr_force_window window = {is_whole_warp && !ORR_DOUBLE, false, 0, {0}};
  if (!window.is_open) return window;
  int least = atoms[0], most = atoms[0];
  ORR_UNROLLED (int k = 1; k < arity; k++) least = orr_min_int(least, atoms[k]), most = orr_max_int(most, atoms[k]);
  window.first_atom = orr_warp_min(least);
  window.holds_row = most - window.first_atom < ORR_WINDOW_ATOMS;
  const int last_atom = orr_warp_max(most);
  ORR_UNROLLED (int nth = 0; nth < ORR_WINDOW_ATOMS / 32; nth++) {
    const int place = 32 * nth + orr_lane();
    window.slot[nth] = slot_of_atom[orr_min_int(window.first_atom + place, last_atom)];
    ORR_UNROLLED (int axis = 0; axis < 3; axis++) orr_window_counts(axis)[place] = 0;
  }
  __syncwarp();
  return window;
}

ORR_FUNCTION void orr_close_window(orr_force_window window, orr_forces forces) {
  if (!window.is_open) return;
  __syncwarp();
  ORR_UNROLLED (int nth = 0; nth < ORR_WINDOW_ATOMS / 32; nth++)
    ORR_UNROLLED (int axis = 0; axis < 3; axis++)
      if (const orr_fixed sum = orr_window_counts(axis)[32 * nth + orr_lane()])
        orr_add_fixed(forces.force + orr_force_index(forces.slot_count, window.slot[nth], axis), sum);
}

/* The second loop is rolled, since the code for a spill is long. Moving up keeps the arrays in registers. */
ORR_FUNCTION void orr_add_row(orr_force_window window, orr_forces forces, int arity, const int32_t *atoms, int *slot,
                              orr_vec *force) {
  bool in_window = window.holds_row;
  ORR_UNROLLED (int k = 0; k < arity; k++) in_window &= orr_force_fits(force[k]);
  if (in_window) {
    ORR_UNROLLED (int k = 0; k < arity; k++) {
      const orr_real parts[] = {force[k].x, force[k].y, force[k].z};
      ORR_UNROLLED (int axis = 0; axis < 3; axis++)
        orr_add_fixed(orr_window_counts(axis) + (atoms[k] - window.first_atom),
                      orr_round(parts[axis] * ORR_FORCE_SCALE));
    }
    return;
  }
  ORR_ROLLED (int added = 0; added < arity; added++) {
    orr_add_force(forces, slot[0], force[0]);
    ORR_UNROLLED (int k = 1; k < arity; k++) slot[k - 1] = slot[k], force[k - 1] = force[k];
  }
}

/* Everything for one row; a warp has 32 consecutive ones. Its loads come in two rounds: the row, then its atoms. */
#define ORR_LISTED_ITEM(arity)                                                                                      \
  ORR_FUNCTION void term(const term_args *args, int item) {                                                         \
    const term_atoms_row atoms = args->term_atoms[item];                                                            \
    const term_parameters parameters = args->term_rows[item];                                                       \
    const orr_links ticks = orr_load_links(arity, args->position, atoms.atom);                                      \
    int slot[arity];                                                                                                \
    ORR_UNROLLED (int k = 0; k < (arity); k++) slot[k] = args->slot_of_atom[atoms.atom[k]];                         \
    const orr_triangle tick = args->box->tick;                                                                      \
    const orr_force_window window =                                                                                 \
        orr_open_window((item | 31) < args->launch.count, arity, atoms.atom, args->slot_of_atom);                   \
    const orr_links chain = orr_links_in_nm(tick, ticks);                                                           \
    const orr_coordinate x = orr_measure(arity, chain);                                                             \
    const orr_listed_result result = term_function(x.value, parameters, ORR_TIME_OF(args), args->term_data);        \
    orr_vec force[arity];                                                                                           \
    ORR_UNROLLED (int k = 0; k < (arity); k++) force[k] = orr_chain_force(arity, x.gradient, result.slope, k);      \
    orr_add_row(window, ORR_FORCES_OF(args), arity, atoms.atom, slot, force);                                       \
    orr_close_window(window, ORR_FORCES_OF(args));                                                                  \
    if (args->wants_energy)                                                                                         \
      orr_add_listed_energy(args->energy + args->energy_index, args->energy + args->coulomb_index, result);         \
    if (args->wants_virial) orr_add_tensor(args->virial, orr_chain_virial(arity, chain, x.gradient, result.slope)); \
  }

#define ORR_LISTED_OPERATION(arity) typedef term_args term_arguments;

#else

/* A CPU gathers a batch of rows, computes their forces in one loop that the compiler vectorises, and scatters them.
 * A short batch is filled up, so that a row's bits do not depend on where it falls. */
#include <orrery/kernel/batch_cpu.h>

ORR_FUNCTION orr_links orr_batch_links(int arity, const orr_batch *links, int lane) {
  orr_links chain;
  ORR_UNROLLED (int k = 0; k < 3; k++)
    chain.link[k] = k + 1 < arity ? orr_batch_get(links + k, lane) : orr_vector(0, 0, 0);
  return chain;
}

/* Full alignment lets the compiler load past the last word that it needs, which spares the loop a scalar tail. */
typedef struct ORR_ALIGNED(64) {
  orr_fixed ticks[3][ORR_BATCH][4]; /* by link */
  int32_t slots[4][ORR_BATCH];
} orr_chain_batch;

ORR_FUNCTION void orr_load_chain(int arity, const orr_site *position, const int32_t *atoms, orr_chain_batch *batch,
                                 int lane) {
  const orr_quad *quads = (const orr_quad *)position;
  ORR_UNROLLED (int k = 1; k < arity; k++)
    *(orr_quad *)batch->ticks[k - 1][lane] = quads[atoms[k]] - quads[atoms[k - 1]];
}

ORR_FUNCTION orr_links orr_chain_ticks(int arity, const orr_chain_batch *batch, int lane) {
  orr_links chain;
  ORR_UNROLLED (int k = 0; k < 3; k++) {
    const orr_fixed *ticks = batch->ticks[k][lane];
    chain.link[k] =
        k + 1 < arity ? orr_vector((orr_real)ticks[0], (orr_real)ticks[1], (orr_real)ticks[2]) : orr_vector(0, 0, 0);
  }
  return chain;
}

/* What each row of a batch adds to the term's energy, to "coulomb", and to the virial. */
enum { ORR_LISTED_SUMS = 8 };
typedef struct ORR_ALIGNED(64) {
  orr_real part[ORR_LISTED_SUMS][ORR_BATCH];
} orr_batch_sums;

ORR_FUNCTION void orr_set_sums(orr_batch_sums *sums, int lane, orr_listed_result result, orr_tensor t) {
  const orr_real parts[] = {result.energy, result.coulomb, t.xx, t.yy, t.zz, t.xy, t.xz, t.yz};
  ORR_UNROLLED (int k = 0; k < ORR_LISTED_SUMS; k++) sums->part[k][lane] = parts[k];
}

ORR_FUNCTION void orr_total_sums(const orr_batch_sums *sums, int count, double *totals) {
  for (int lane = 0; lane < count; lane++)
    ORR_UNROLLED (int k = 0; k < ORR_LISTED_SUMS; k++) totals[k] += (double)sums->part[k][lane];
}

#define ORR_LISTED_ITEM(arity)                                                                                       \
  ORR_FUNCTION void term_measure(const term_args *args, orr_triangle tick, const orr_chain_batch *chains,            \
                                 const term_parameters *parameters, int count) {                                     \
    orr_batch_sums sums;                                                                                             \
    for (int lane = 0; lane < ORR_BATCH; lane++) {                                                                   \
      const orr_links chain = orr_links_in_nm(tick, orr_chain_ticks(arity, chains, lane));                           \
      const orr_coordinate x = orr_measure(arity, chain);                                                            \
      const orr_listed_result result = term_function(x.value, parameters[lane], ORR_TIME_OF(args), args->term_data); \
      orr_set_sums(&sums, lane, result, orr_chain_virial(arity, chain, x.gradient, result.slope));                   \
    }                                                                                                                \
    double totals[ORR_LISTED_SUMS] = {0};                                                                            \
    orr_total_sums(&sums, count, totals);                                                                            \
    if (args->wants_energy) orr_add_to_sum(args->energy + args->energy_index, totals[0] - totals[1]);                \
    if (args->wants_energy && totals[1] != 0) orr_add_to_sum(args->energy + args->coulomb_index, totals[1]);         \
    for (int k = 0; args->wants_virial && k < 6; k++) orr_add_to_sum(args->virial + k, totals[2 + k]);               \
  }

#define ORR_LISTED_OPERATION(arity)                                                                              \
  ORR_FUNCTION void term_batch(const term_args *args, int first, int count) {                                    \
    orr_chain_batch chains;                                                                                      \
    orr_batch forces[arity];                                                                                     \
    ORR_ALIGNED(64) term_parameters parameters[ORR_BATCH];                                                       \
    for (int lane = 0; lane < ORR_BATCH; lane++) {                                                               \
      const int item = first + orr_min_int(lane, count - 1);                                                     \
      const term_atoms_row atoms = args->term_atoms[item];                                                       \
      orr_load_chain(arity, args->position, atoms.atom, &chains, lane);                                          \
      ORR_UNROLLED (int k = 0; k < (arity); k++) chains.slots[k][lane] = args->slot_of_atom[atoms.atom[k]];      \
      __builtin_prefetch((const orr_quad *)args->force + chains.slots[(arity)-1][lane], 1);                      \
      parameters[lane] = args->term_rows[item];                                                                  \
    }                                                                                                            \
    const orr_triangle tick = args->box->tick;                                                                   \
    for (int lane = 0; lane < ORR_BATCH; lane++) {                                                               \
      const orr_coordinate x = orr_measure(arity, orr_links_in_nm(tick, orr_chain_ticks(arity, &chains, lane))); \
      const orr_real slope = term_function(x.value, parameters[lane], ORR_TIME_OF(args), args->term_data).slope; \
      ORR_UNROLLED (int k = 0; k < (arity); k++)                                                                 \
        orr_batch_set(forces + k, lane, orr_chain_force(arity, x.gradient, slope, k));                           \
    }                                                                                                            \
    orr_add_batches(ORR_FORCES_OF(args), arity, chains.slots, forces, count);                                    \
    if (args->wants_energy || args->wants_virial) term_measure(args, tick, &chains, parameters, count);          \
  }                                                                                                              \
  ORR_FUNCTION void term_loop(const term_args *args, int begin, int end) {                                       \
    for (int first = begin; first < end; first += ORR_BATCH)                                                     \
      term_batch(args, first, orr_min_int(ORR_BATCH, end - first));                                              \
  }                                                                                                              \
  ORR_EVALUATION(const orr_listed_result result = term_function(point->x[0], parameters, point->t, point->data); \
                 return (orr_term_value){result.energy, {result.slope}})                                         \
  ORR_REGISTER(term, term, ORR_LISTED_FIELDS, ORR_ITEM_SHAPE, ORR_EVALUATE, term_loop(args, begin, end))

#endif

#define ORR_LISTED_SIGNATURE(x) ORR_FUNCTION orr_listed_result term_function(ORR_UNUSED orr_real x, ORR_TERM_INPUTS)

#define ORR_LISTED_DRIVER(arity, atoms_type, x) \
  typedef atoms_type term_atoms_row;            \
  ORR_ARGUMENTS(term, ORR_LISTED_FIELDS)        \
  ORR_LISTED_SIGNATURE(x);                      \
  ORR_LISTED_ITEM(arity)                        \
  ORR_LISTED_OPERATION(arity)                   \
  ORR_LISTED_SIGNATURE(x)

#define ORR_BOND_FUNCTION(PARAMETERS) ORR_TERM_DECLARATIONS(2, PARAMETERS) ORR_LISTED_DRIVER(2, orr_two_atoms, r)
#define ORR_ANGLE_FUNCTION(PARAMETERS) ORR_TERM_DECLARATIONS(3, PARAMETERS) ORR_LISTED_DRIVER(3, orr_four_atoms, theta)
#define ORR_DIHEDRAL_FUNCTION(PARAMETERS) ORR_TERM_DECLARATIONS(4, PARAMETERS) ORR_LISTED_DRIVER(4, orr_four_atoms, phi)

#endif
