/* kernels.h: charge equilibration. With H the matrix of hardnesses and shielded Coulomb terms, it solves H s = -chi and
 * H t = -1, each a half of an orr_couple. The charges are s - mu t, where mu gives them the right sum. */
#include "shared.h"

#include <orrery/kernel/cell_lists.h>
#include <orrery/kernel/taper.h>

#include "coulomb.h"
#include "preconditioner.h"
#include "solver.h"

/* The array "atom_parameters". */
typedef struct {
  orr_real electronegativity, hardness;
  orr_real softening; /* the shielding to the power -3/2 */
} atom_terms;

/* The items are places. "history" has a ring of solutions by atom. A minimizer has only the last one. */
#define SEAT_FIELDS(X)                  \
  ORR_PLACE_FIELDS(X)                   \
  X(READS, int32_t, atom_of_place)      \
  X(READS, atom_terms, atom_parameters) \
  X(READS, orr_couple, history)         \
  X(READS, int64_t, record)             \
  X(WRITES, orr_real, hardness)         \
  X(WRITES, orr_real, softening)        \
  X(WRITES, orr_couple, solution)       \
  X(WRITES, orr_couple, residual)       \
  X(WRITES, orr_couple, direction)      \
  X(WRITES, int32_t, progress)
ORR_ARGUMENTS(seat_atoms, SEAT_FIELDS)

/* The polynomial through the solutions of up to four earlier steps. */
ORR_FUNCTION orr_couple guess_for(const seat_atoms_args *args, int atom) {
  const int64_t step = args->launch.step, since = step - args->record[FIRST_STEP];
  const int now = (int)(step % HISTORY), known = since < HISTORY - 1 ? (int)since : HISTORY - 1;
  if (args->record[IS_MINIMIZING]) return args->history[(int64_t)now * args->launch.count + atom];
  double first = 0, second = 0;
  for (int age = 1, weight = known; age <= known; weight = -weight * (known - age) / (age + 1), age++) {
    const orr_couple then = args->history[(int64_t)((now + HISTORY - age) % HISTORY) * args->launch.count + atom];
    first += weight * (double)then.first, second += weight * (double)then.second;
  }
  return couple_of(ORR_R(first), ORR_R(second));
}

ORR_ITEM_OP_ON(seat_atoms, seat_atoms, SEAT_FIELDS) {
  if (item == 0) args->progress[CONVERGED] = args->progress[FINISHED] = args->progress[ROUND] = 0;
  if (ORR_IS_VACANT(args, item)) return;
  const int atom = args->atom_of_place[item];
  const atom_terms own = args->atom_parameters[atom];
  args->hardness[item] = own.hardness, args->softening[item] = own.softening;
  args->solution[item] = couple_of(0, 0);
  args->residual[item] = couple_of(-own.electronegativity, -1);
  if (ORR_IS_OWN(args, item)) args->direction[item] = guess_for(args, atom);
}

#define ASSIGN_FIELDS(X)                   \
  ORR_PLACE_FIELDS(X)                      \
  X(READS, int32_t, atom_of_place)         \
  X(READS, atom_terms, atom_parameters)    \
  X(READS, orr_couple, solution)           \
  X(READS, int32_t, progress)              \
  X(READS, solver_numbers, coefficients)   \
  X(WRITES, orr_couple, sources)           \
  X(WRITES, orr_real, equilibrated_charge) \
  X(ADDS, orr_sum, energy)                 \
  X(VALUE, int32_t, wants_energy)          \
  X(VALUE, int32_t, polarization_index)
ORR_ITEM_OP(assign_charges, ASSIGN_FIELDS) {
  if (item == 0 && !args->progress[CONVERGED]) orr_raise(args->launch, NOT_CONVERGED, -1, args->progress[ROUND]);
  if (ORR_IS_VACANT(args, item)) return;
  const int atom = args->atom_of_place[item];
  const atom_terms own = args->atom_parameters[atom];
  const double charge =
      (double)args->solution[item].first - args->coefficients->mu * (double)args->solution[item].second;
  args->sources[item] = couple_of(ORR_R(charge), own.softening);
  args->equilibrated_charge[atom] = ORR_R(charge);
  if (args->wants_energy && ORR_IS_OWN(args, item))
    orr_add_to_sum(args->energy + args->polarization_index,
                   ENERGY_OF_EV * charge * ((double)own.electronegativity + (double)own.hardness * charge / 2));
}

/* Reading the forces puts this after every operation that may have the step run again. */
#define REMEMBER_FIELDS(X)         \
  X(READS, orr_fixed, force)       \
  ORR_PLACE_FIELDS(X)              \
  X(READS, int32_t, atom_of_place) \
  X(READS, orr_couple, solution)   \
  X(READS, int32_t, progress)      \
  X(WRITES, orr_couple, history)   \
  X(WRITES, int64_t, record)
ORR_ITEM_OP(remember_solution, REMEMBER_FIELDS) {
  if (ORR_IS_OWN(args, item))
    args->history[args->launch.step % HISTORY * args->launch.count + args->atom_of_place[item]] = args->solution[item];
  if (item == 0 && args->progress[ROUND] > args->record[MOST_ROUNDS]) args->record[MOST_ROUNDS] = args->progress[ROUND];
}
