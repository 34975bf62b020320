/* coordination.c: a smooth count of the close pairs of atoms between two groups. In a divided system the
 * rank that owns the first atom has all the others in its halo, and does all the work. */
#include <orrery/kernel/domains.h>
#include <orrery/kernel/variable.h>

#define COUNT_SCALE 4096.0 /* for the digits that a sum would lose */

/* (1 - x^n) / (1 - x^m) and its slope, as a ratio of geometric series, which has no gap at 1. Beyond 1 it is taken at
 * 1 / x, so that no power overflows. */
ORR_FUNCTION orr_curve_point rational_switch(orr_real x, int n, int m) {
  const orr_real y = x > 1 ? 1 / x : x;
  orr_real above = 0, above_slope = 0, below = 0, below_slope = 0, power = 1;
  for (int k = 0; k < m; k++) {
    below_slope = below_slope * y + below, below = below * y + 1;
    if (k + 1 == n) above = below, above_slope = below_slope;
    if (k >= n) power *= y;
  }
  const orr_real ratio = above / below, slope = (above_slope - ratio * below_slope) / below;
  const orr_curve_point inside = {ratio, slope};
  const orr_curve_point outside = {power * ratio, -y * power * ((orr_real)(m - n) * ratio + y * slope)};
  return x > 1 ? outside : inside;
}

/* The groups follow one another in "partners". An atom that is in both is there as -1 less its id. */
#define PAIR_FIELDS(X)           \
  ORR_DOMAIN_FIELDS(X)           \
  X(VALUE, int32_t, own_room)    \
  X(VALUE, int32_t, first_id)    \
  X(READS, orr_box, box)         \
  X(READS, orr_site, position)   \
  X(READS, int32_t, partners)    \
  X(VALUE, int32_t, first_count) \
  X(VALUE, orr_real, radius)     \
  X(VALUE, orr_real, cutoff)     \
  X(VALUE, orr_real, at_cutoff)  \
  X(CONSTANT, int32_t, n)        \
  X(CONSTANT, int32_t, m)

#define MEASURE_FIELDS(X) PAIR_FIELDS(X) X(ADDS, orr_sum, contacts)
#define PUSH_FIELDS(X) PAIR_FIELDS(X) ORR_PUSH_FIELDS(X) X(VALUE, int32_t, reading)

typedef struct {
  int first, second;
  orr_vec link;
  orr_real distance;
  bool counts;
} contact;

ORR_FUNCTION contact find_contact(const orr_box *box, const orr_site *position, const int32_t *atom_of_id, int first,
                                  int second, orr_real cutoff) {
  const bool repeats = first < 0 && second < 0 && first <= second;
  first = first < 0 ? -1 - first : first, second = second < 0 ? -1 - second : second;
  if (atom_of_id) first = atom_of_id[first], second = atom_of_id[second];
  const orr_vec link = orr_separation(box->tick, position[second], position[first]);
  const orr_real distance = orr_sqrt(orr_floored_square(link));
  const contact found = {first, second, link, distance, !repeats && distance < cutoff};
  return found;
}

#define CONTACT_OF(args, item)                                                             \
  find_contact((args)->box, (args)->position, (args)->is_divided ? (args)->atom_of_id : 0, \
               (args)->partners[(item) % (args)->first_count],                             \
               (args)->partners[(args)->first_count + (item) / (args)->first_count], (args)->cutoff)

#define IS_ELSEWHERE(args) \
  ((args)->is_divided && (uint32_t)(args)->atom_of_id[(args)->first_id] >= (uint32_t)(args)->own_room)

ORR_ITEM_OP(measure, MEASURE_FIELDS) {
  if (IS_ELSEWHERE(args)) return;
  const contact pair = CONTACT_OF(args, item);
  if (!pair.counts) return;
  const orr_real value = rational_switch(pair.distance / args->radius, args->n, args->m).energy;
  orr_add_to_sum(args->contacts, COUNT_SCALE * (double)((value - args->at_cutoff) / (1 - args->at_cutoff)));
}

#define FINISH_FIELDS(X) ORR_FINISH_FIELDS(X) X(WRITES, orr_sum, contacts)
ORR_SCALAR_OP(finish, FINISH_FIELDS) {
  args->readings[args->reading] = orr_sum_value(*args->contacts) / COUNT_SCALE;
  args->contacts->fine = args->contacts->coarse = 0;
}

ORR_ITEM_OP(push, PUSH_FIELDS) {
  if (IS_ELSEWHERE(args)) return;
  const contact pair = CONTACT_OF(args, item);
  if (!pair.counts) return;
  const orr_real slope = rational_switch(pair.distance / args->radius, args->n, args->m).slope;
  const orr_real scale = args->slopes[args->reading] / (args->radius * (1 - args->at_cutoff) * pair.distance);
  const orr_vec force = orr_times(-scale * slope, pair.link);
  orr_add_force(ORR_FORCES_OF(args), args->slot_of_atom[pair.second], force);
  orr_add_force(ORR_FORCES_OF(args), args->slot_of_atom[pair.first], orr_times(-1, force));
  if (!args->wants_virial) return;
  orr_tensor virial = orr_zero_tensor();
  orr_add_outer(&virial, pair.link, force);
  orr_add_tensor(args->virial, virial);
}

#if ORR_HOST
#include <orrery/cell.h>

static const double MOST_PAIRS = 1e8;

typedef struct {
  orr_variable head;
  double radius, cutoff;
  int64_t n, m;
  orr_selection groups[2];
  orr_binding with[4];
  orr_rows gathered;
} coordination;

static const orr_parameter parameters[] = {
    ORR_POINTS_KEY("Two groups: each an atom's number, a selection or a list of atoms. Each pair counts once"),
    {"radius", ORR_NUMBER, offsetof(coordination, radius), .unit = "nm", .above = "0 nm",
     .help = "A pair counts as (1 - x^n) / (1 - x^m), where x is its distance over this"},
    {"n", ORR_INTEGER, offsetof(coordination, n), .fallback = "6", .at_least = "1", .help = "The lower power"},
    {"m", ORR_INTEGER, offsetof(coordination, m), .fallback = "12", .at_most = "100", .help = "The higher power"},
    {"cutoff", ORR_NUMBER, offsetof(coordination, cutoff), .unit = "nm", .fallback = "none", .may_be_none = true,
     .above = "0 nm",
     .help = "A pair's count is shifted and stretched to fall from 1 to 0 here. A skewed box needs it"},
    {0}};

static orr_status check_range(const coordination *self, orr_context *context) {
  const orr_system *system = orr->system(context);
  if (self->m <= self->n) return orr->reject(context, "m", "it must be above n");
  if (self->cutoff <= self->radius) return orr->reject(context, "cutoff", "it must be above the radius");
  if (!system->periodic || (isinf(self->cutoff) && !orr_cell_is_skewed(system->box))) return ORR_OK;
  const double longest = orr_cell_least_width(system->box) / 2;
  if (self->cutoff <= longest) return ORR_OK;
  return orr->reject(context, "cutoff", "this box needs a cutoff of at most %.4g nm, half its least width", longest);
}

static orr_status verify(void *instance, orr_context *context) {
  coordination *self = instance;
  const char *texts[2] = {0};
  ORR_TRY(check_range(self, context));
  ORR_TRY(orr_read_selections(context, self->head.atoms, 2, texts));
  for (int k = 0; k < 2; k++) ORR_TRY(orr->select(context, texts[k], &self->groups[k]));
  const double pairs = (double)self->groups[0].count * self->groups[1].count;
  if (pairs > MOST_PAIRS)
    return orr->reject(context, "atoms", "these groups make %.3g pairs, and every step tries each; the limit is %g",
                       pairs, MOST_PAIRS);
  self->head.item_count = (int)pairs;
  const orr_curve_point end = rational_switch(self->cutoff / self->radius, (int)self->n, (int)self->m);
  self->with[0] = (orr_binding){"first_count", .number = self->groups[0].count};
  self->with[1] = (orr_binding){"at_cutoff", .number = end.energy};
  self->with[2] = (orr_binding){"first_id", .number = self->groups[0].atoms[0]};
  self->head.base.with = self->with;
  return ORR_OK;
}

static orr_status setup(void *instance, orr_context *context) {
  coordination *self = instance;
  const orr_selection *groups = self->groups;
  const size_t count = (size_t)groups[0].count + (size_t)groups[1].count;
  int32_t *partners = orr->allocate(context, count, sizeof *partners), *next = partners;
  for (int k = 0; k < 2; k++)
    for (const int32_t *atom = groups[k].atoms; atom < groups[k].atoms + groups[k].count; atom++)
      *next++ = groups[1 - k].contains[*atom] ? -1 - *atom : *atom;
  orr_array_of(context, "partners", ORR_INT32, count, partners);
  orr->release(context, partners);
  self->head.partial_sums = orr->array(context, "contacts", ORR_INT64, 2);
  orr_gather_groups(context, &self->gathered, groups, 1);
  return ORR_OK;
}

static const orr_variable_form form = {0};

ORR_PLUGIN(.kind = ORR_VARIABLE, .name = "coordination",
           .summary = "A smooth count of the close pairs of atoms between two groups", .parameters = parameters,
           .size = sizeof(coordination), .interface = &form, .verify = verify, .setup = setup, .divides = true);
#endif
