/* spread.h: the operations of the root mean square distance of a group's atoms from reference places, which are
 * turned to fit them. With all of those at the centre, it is the radius of gyration. */
#include <orrery/kernel/fit.h>
#include <orrery/kernel/variable.h>

typedef struct ORR_ALIGNED(16) {
  orr_vec place; /* from the reference's centre */
  orr_real weight;
} reference_row;

/* Weighted sums, with arms from the group's centre: of squared arms and places, of arms, and of place[i] arm[j]. */
enum { SQUARES, ARMS, COVARIANCE = ARMS + 3, MOMENTS = COVARIANCE + 9 };
#define MOMENT_SCALE 17592186044416.0 /* counts in 1 nm^2 */

/* The arms add up to more than rounding if one has been taken to the wrong image. */
#define LARGEST_IMBALANCE 2e-5 /* nm */
enum { FAULT_TOO_WIDE = 1 };

typedef struct {
  orr_rotation rotation;
  orr_real inverse_spread;
} spread_notes;

#define GROUP_FIELDS(X) X(READS, int32_t, spread_atoms) X(READS, reference_row, references) X(CONSTANT, int32_t, fits)

#define MEASURE_FIELDS(X) GROUP_FIELDS(X) ORR_POINT_FIELDS(X) X(WRITES, orr_vec, arms) X(ADDS, int64_t, moments)
ORR_ITEM_OP(measure, MEASURE_FIELDS) {
  const reference_row row = args->references[item];
  const orr_vec arm = orr_separation(args->box->tick, args->position[args->spread_atoms[item]], ORR_POINT_OF(args, 0));
  args->arms[item] = arm;
  const double a[3] = {(double)arm.x, (double)arm.y, (double)arm.z}, weight = MOMENT_SCALE * (double)row.weight;
  const double p[3] = {(double)row.place.x, (double)row.place.y, (double)row.place.z};
  double squares = 0;
  ORR_UNROLLED (int i = 0; i < 3; i++) {
    squares += a[i] * a[i] + p[i] * p[i];
    orr_add_common(args->moments + ARMS + i, llrint(weight * a[i]));
    ORR_UNROLLED (int j = 0; j < 3; j++)
      if (args->fits) orr_add_common(args->moments + COVARIANCE + (3 * i + j), llrint(weight * p[i] * a[j]));
  }
  orr_add_common(args->moments + SQUARES, llrint(weight * squares));
}

#define FINISH_FIELDS(X) ORR_FINISH_FIELDS(X) X(WRITES, int64_t, moments) X(CONSTANT, int32_t, fits)
ORR_SCALAR_OP(finish, FINISH_FIELDS) {
  double moment[MOMENTS];
  ORR_UNROLLED (int k = 0; k < MOMENTS; k++) moment[k] = (double)args->moments[k] * (1 / MOMENT_SCALE);
  ORR_UNROLLED (int k = 0; k < MOMENTS; k++) args->moments[k] = 0;
  if (fabs(moment[ARMS]) + fabs(moment[ARMS + 1]) + fabs(moment[ARMS + 2]) > LARGEST_IMBALANCE)
    orr_raise(args->launch, FAULT_TOO_WIDE, -1, 0);
  orr_fit fit = {{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, 0};
  if (args->fits) fit = orr_best_fit(moment + COVARIANCE);
  const orr_real spread = orr_sqrt(orr_max((orr_real)(moment[SQUARES] - 2 * fit.overlap), 0));
  const spread_notes notes = {fit.rotation, 1 / orr_max(spread, ORR_R(1e-5))}; /* it has no gradient at 0 */
  *(spread_notes *)ORR_NOTES_OF(args) = notes;
  args->readings[args->reading] = (double)spread;
}

/* The centre and the rotation make the spread least, so their own motion adds nothing to the gradient. */
#define PUSH_FIELDS(X) GROUP_FIELDS(X) ORR_PUSH_FIELDS(X) X(READS, orr_vec, arms) X(VALUE, int32_t, reading)
ORR_ITEM_OP(push, PUSH_FIELDS) {
  const spread_notes notes = *(const spread_notes *)ORR_NOTES_OF(args);
  const reference_row row = args->references[item];
  const orr_vec arm = args->arms[item], home = orr_minus(orr_rotate(notes.rotation, row.place), arm);
  const orr_vec force = orr_times(args->slopes[args->reading] * notes.inverse_spread * row.weight, home);
  orr_add_force(ORR_FORCES_OF(args), args->slot_of_atom[args->spread_atoms[item]], force);
  if (!args->wants_virial) return;
  orr_tensor virial = orr_zero_tensor();
  orr_add_outer(&virial, arm, force);
  orr_add_tensor(args->virial, virial);
}

#if ORR_HOST
typedef struct {
  orr_variable head;
  const char *atoms, *reference;
  int weights;
  double (*references)[4]; /* by atom of the group */
  orr_binding with[2];
  orr_rows rows;
} spread;

enum { BY_MASS = 1 };
/* clang-format off */
#define SPREAD_KEYS(usual_weights)                                                                            \
  {"atoms", ORR_SELECTION, offsetof(spread, atoms), .help = "The group, which is made whole along its bonds"}, \
  {"weights", ORR_CHOICE, offsetof(spread, weights), .fallback = (usual_weights), .choices = "equal | mass",  \
   .help = "How much each atom counts"}
/* clang-format on */

/* For `verify`. The reference places begin at the centre. */
static inline orr_status select_group(spread *self, orr_context *context, bool fits) {
  orr_point *group = self->head.points;
  ORR_TRY(orr_select_point(context, self->atoms, self->weights == BY_MASS, group));
  if (group->count < 2) return orr->reject(context, "atoms", "this needs at least two atoms");
  self->head.point_count = 1, self->head.item_count = group->count;
  self->references = orr->allocate(context, (size_t)group->count, sizeof *self->references);
  for (int n = 0; n < group->count; n++) self->references[n][3] = group->weights[n];
  self->with[0] = (orr_binding){"fits", .number = fits};
  self->head.base.with = self->with;
  return ORR_OK;
}

static inline orr_status set_up_spread(void *instance, orr_context *context) {
  spread *self = instance;
  const size_t count = (size_t)self->head.item_count;
  self->rows = (orr_rows){orr_array_of(context, "spread_atoms", ORR_INT32, count, self->head.points->atoms), .arity = 1,
                          .count = (int)count};
  self->rows.with[0] = orr_array_of(context, "references", ORR_REAL, 4 * count, self->references);
  self->rows.with[1] = orr->array(context, "arms", ORR_REAL, 3 * count);
  orr->divide_rows(context, self->head.items = &self->rows);
  self->head.partial_sums = orr->array(context, "moments", ORR_INT64, MOMENTS);
  return ORR_OK;
}

static inline orr_status refuse_wide_group(void *self, orr_context *context, const orr_fault *fault) {
  return orr->fail(context,
                   "step %" PRId64 ": an atom of the variable '%s' is more than half the box from the group's centre; "
                   "use a larger box, or a group that holds together",
                   fault->step, ((const orr_collective *)self)->name);
}

static const orr_variable_form spread_form = {.unit = "nm"};

#define SPREAD_MEMBERS                                                                             \
  .kind = ORR_VARIABLE, .size = sizeof(spread), .interface = &spread_form, .setup = set_up_spread, \
  .repair = refuse_wide_group, .divides = true
#endif
