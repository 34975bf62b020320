/* boost_kernels.h: the operations of a boost, which adds a function of an energy to that energy, and so scales its
 * forces. The dihedral terms are boosted first, and then the whole force field with that boost in it. */
#include <orrery/kernel.h>
#include <orrery/kernel/bias.h>

typedef struct {
  double boost; /* kJ/mol */
  double scale; /* of the forces: 1 plus the boost's slope */
} boost_result;

/* Each plugin defines it. Constants that have not been given are NaN. */
ORR_FUNCTION boost_result boost_function(double energy, double threshold, double strength);

/* These go in pairs; see orr_work_sum. */
typedef struct {
  double count, least, most, mean, squares; /* those of the differences from the mean */
} statistics;

/* A part's readings. */
enum { ENERGY_COLUMN, LEAST_COLUMN, MOST_COLUMN, MEAN_COLUMN, DEVIATION_COLUMN, COLUMNS_IN_PART };

#define FUNCTION_FIELDS(X) X(VALUE, double, threshold) X(VALUE, double, strength) X(CONSTANT, int32_t, term_count)
#define PART_FIELDS(X)                 \
  FUNCTION_FIELDS(X)                   \
  X(WRITES, boost_result, result)      \
  X(WRITES, double, readings)          \
  X(WRITES, statistics, gathered)      \
  X(VALUE, int32_t, reading)           \
  X(VALUE, int32_t, column)            \
  X(VALUE, int64_t, gathers_from)      \
  X(CONSTANT, int32_t, has_statistics) \
  X(CONSTANT, int32_t, advances)

ORR_FUNCTION double sum_of_terms(const orr_sum *energy, int count) {
  orr_sum total = {0, 0};
  for (int k = 0; k < count; k++) total.fine += energy[k].fine, total.coarse += energy[k].coarse;
  return orr_sum_value(total);
}

/* Stores what is known of the steps before this one, and returns their number. Welford's rule adds this one. */
ORR_FUNCTION double gather(statistics *pair, int64_t step, bool adds, double energy, double *columns) {
  const statistics none = {0, energy, energy, energy, 0}, old = pair[step & 1].count > 0 ? pair[step & 1] : none;
  columns[LEAST_COLUMN] = old.least, columns[MOST_COLUMN] = old.most, columns[MEAN_COLUMN] = old.mean;
  columns[DEVIATION_COLUMN] = sqrt(old.squares / fmax(old.count, 1));
  const double count = old.count + 1, mean = old.mean + (energy - old.mean) / count;
  const statistics now = {count, fmin(old.least, energy), fmax(old.most, energy), mean,
                          old.squares + (energy - old.mean) * (energy - mean)};
  if (adds) pair[~step & 1] = now;
  return old.count;
}

/* The bias's readings are its energy, the number of samples if it has statistics, and each part's columns. */
#define BOOST_PART(args, energy, earlier_boost)                                                                     \
  do {                                                                                                              \
    double *columns = (args)->readings + (args)->column;                                                            \
    const bool adds = (args)->advances && (args)->launch.step >= (args)->gathers_from;                              \
    *(args)->result = boost_function(energy, (args)->threshold, (args)->strength);                                  \
    (args)->readings[(args)->reading] = (earlier_boost) + (args)->result->boost;                                    \
    columns[ENERGY_COLUMN] = (energy);                                                                              \
    if ((args)->has_statistics)                                                                                     \
      (args)->readings[(args)->reading + 1] = gather((args)->gathered, (args)->launch.step, adds, energy, columns); \
  } while (0)

/* The dihedral terms have sums of their own, which go on to the usual ones from here. */
#define DIHEDRAL_FIELDS(X)           \
  PART_FIELDS(X)                     \
  ORR_ENERGY_FIELDS(X)               \
  X(READS, orr_sum, dihedral_energy) \
  X(READS, orr_sum, dihedral_virial) \
  X(VALUE, int32_t, energy_index)
ORR_SCALAR_OP(boost_dihedrals, DIHEDRAL_FIELDS) {
  const double energy = sum_of_terms(args->dihedral_energy, args->term_count);
  BOOST_PART(args, energy, 0);
  const boost_result result = *args->result;
  for (int k = 0; args->wants_energy && k < args->term_count; k++) {
    const orr_sum term = args->dihedral_energy[k];
    if (term.fine | term.coarse)
      orr_add_64(&args->energy[k].fine, term.fine), orr_add_64(&args->energy[k].coarse, term.coarse);
  }
  if (args->wants_energy) orr_add_to_sum(args->energy + args->energy_index, result.boost);
  for (int k = 0; args->wants_virial && k < 6; k++)
    orr_add_to_sum(args->virial + k, result.scale * orr_sum_value(args->dihedral_virial[k]));
}

/* Their accumulators go by atom. */
#define FOLD_FIELDS(X)                   \
  ORR_FORCE_FIELDS(X)                    \
  X(READS, int32_t, slot_of_atom)        \
  X(READS, boost_result, dihedral_boost) \
  X(WRITES, orr_fixed, dihedral_force)   \
  X(WRITES, int64_t, dihedral_spill)
ORR_ITEM_OP(add_dihedral_forces, FOLD_FIELDS) {
  orr_real force[3];
  ORR_UNROLLED (int axis = 0; axis < 3; axis++) {
    orr_fixed *counts = args->dihedral_force + orr_force_index(args->launch.count, item, axis);
    force[axis] = (orr_real)*counts * (1 / ORR_FORCE_SCALE);
    if (force[axis] != 0) *counts = 0;
  }
  ORR_UNROLLED (int axis = 0; axis < 3; axis++) {
    int64_t *counts = args->dihedral_spill + (int64_t)3 * item + axis;
    if (args->launch.status->spilled) force[axis] += (orr_real)*counts * ORR_R(1 / ORR_SPILL_SCALE), *counts = 0;
  }
  if (force[0] == 0 && force[1] == 0 && force[2] == 0) return;
  orr_add_force(ORR_FORCES_OF(args), args->slot_of_atom[item],
                orr_times((orr_real)args->dihedral_boost->scale, orr_vector(force[0], force[1], force[2])));
}

#define TOTAL_ENERGY_OF(args) (sum_of_terms((args)->energy, (args)->term_count) + (args)->dihedral_boost->boost)

#define TOTAL_FIELDS(X) PART_FIELDS(X) X(READS, orr_sum, energy) X(READS, boost_result, dihedral_boost)
ORR_SCALAR_OP(boost_total, TOTAL_FIELDS) {
  const double energy = TOTAL_ENERGY_OF(args);
  BOOST_PART(args, energy, args->dihedral_boost->boost);
}

#define SUM_FIELDS(X)                 \
  X(READS, boost_result, total_boost) \
  X(WRITES, orr_sum, energy)          \
  X(WRITES, orr_sum, virial)          \
  X(CONSTANT, int32_t, wants_energy)  \
  X(CONSTANT, int32_t, wants_virial)  \
  X(VALUE, int32_t, energy_index)
ORR_SCALAR_OP(boost_sums, SUM_FIELDS) {
  const boost_result result = *args->total_boost;
  if (args->wants_energy) orr_add_to_sum(args->energy + args->energy_index, result.boost);
  for (int k = 0; args->wants_virial && k < 6; k++)
    orr_add_to_sum(args->virial + k, (result.scale - 1) * orr_sum_value(args->virial[k]));
}

#define SCALE_FIELDS(X)               \
  X(READS, boost_result, total_boost) \
  X(WRITES, orr_fixed, force)         \
  X(WRITES, int64_t, force_spill)
ORR_ITEM_OP(scale_accumulators, SCALE_FIELDS) {
  const double scale = args->total_boost->scale;
  ORR_UNROLLED (int axis = 0; axis < 3; axis++) {
    orr_fixed *counts = args->force + orr_force_index(args->launch.count, item, axis);
    int64_t *spill = args->force_spill + (int64_t)3 * item + axis;
    *counts = (orr_fixed)llrint(scale * (double)*counts);
    if (args->launch.status->spilled) *spill = llrint(scale * (double)*spill);
  }
}

/* Every group works the scale out for itself, which spares a GPU's update the wait for two more launches. */
#define GROUP_FIELDS(X) FUNCTION_FIELDS(X) X(READS, orr_sum, energy) X(READS, boost_result, dihedral_boost)
ORR_GROUP_OP(scale_forces, GROUP_FIELDS) {
  const orr_real scale = (orr_real)boost_function(TOTAL_ENERGY_OF(args), args->threshold, args->strength).scale;
  ORR_EACH_ATOM (group, k) group->atom[k].force = orr_times(scale, group->atom[k].force);
}
