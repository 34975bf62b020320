/* nmr.c: restraints on distances between groups of atoms, averaged as r^-6, as for nuclear Overhauser effects. */
#include <orrery/kernel/domains.h>
#include <orrery/kernel/flat_well.h>
#include <orrery/kernel/variable.h>

typedef struct ORR_ALIGNED(16) {
  orr_real lower, upper, k;
  orr_real weight; /* of each pair in the sum of r^-6 */
} noe_row;

/* A restraint's first atom, and its part of "noe_pairs", which holds ids. */
typedef struct {
  int32_t atom, begin, end;
} noe_range;

#define RESTRAIN_FIELDS(X)           \
  ORR_DOMAIN_FIELDS(X)               \
  ORR_FORCE_FIELDS(X)                \
  ORR_ENERGY_FIELDS(X)               \
  X(READS, orr_box, box)             \
  X(READS, orr_site, position)       \
  X(READS, int32_t, slot_of_atom)    \
  X(READS, noe_row, noe_rows)        \
  X(READS, noe_range, noe_ranges)    \
  X(READS, orr_two_atoms, noe_pairs) \
  X(ADDS, orr_sum, noe_energy)       \
  X(VALUE, orr_real, linear_beyond)  \
  X(VALUE, int32_t, energy_index)    \
  X(CONSTANT, int32_t, is_sampled)
ORR_ARGUMENTS(restrain, RESTRAIN_FIELDS)

ORR_FUNCTION orr_two_atoms pair_at(const restrain_args *args, int index) {
  const orr_two_atoms ids = args->noe_pairs[index];
  const orr_two_atoms pair = {{ORR_ATOM_OF(args, ids.atom[0]), ORR_ATOM_OF(args, ids.atom[1])}};
  return pair;
}

ORR_FUNCTION orr_vec link_of(const restrain_args *args, orr_two_atoms pair) {
  return orr_separation(args->box->tick, args->position[pair.atom[1]], args->position[pair.atom[0]]);
}

ORR_FUNCTION orr_real inverse_square(orr_vec link) {
  return 1 / orr_max(orr_dot(link, link), ORR_R(1e-8));
}

ORR_ITEM_OP_ON(restrain, restrain, RESTRAIN_FIELDS) {
  const noe_row row = args->noe_rows[item];
  const noe_range range = args->noe_ranges[item];
  orr_real sum = 0;
  for (int k = range.begin; k < range.end; k++) {
    const orr_real inverse_r2 = inverse_square(link_of(args, pair_at(args, k)));
    sum += inverse_r2 * inverse_r2 * inverse_r2;
  }
  const orr_real r = orr_pow(row.weight * sum, ORR_R(-1.0 / 6));
  if (!orr_link_is_short(args->box, orr_vector(r, 0, 0), 7))
    orr_raise(args->launch, ORR_FAULT_FAR_APART, range.atom, 0);
  const orr_listed_result result = orr_flat_well(r, row.k, row.lower, row.upper, row.upper + args->linear_beyond);
  if (result.slope == 0) return;

  orr_tensor virial = orr_zero_tensor();
  for (int k = range.begin; k < range.end; k++) {
    const orr_two_atoms pair = pair_at(args, k);
    const orr_vec link = link_of(args, pair);
    const orr_real inverse_r2 = inverse_square(link), share = inverse_r2 * inverse_r2 * inverse_r2 / sum;
    const orr_vec force = orr_times(-result.slope * r * share * inverse_r2, link);
    orr_add_force(ORR_FORCES_OF(args), args->slot_of_atom[pair.atom[1]], force);
    orr_add_force(ORR_FORCES_OF(args), args->slot_of_atom[pair.atom[0]], orr_times(-1, force));
    orr_add_outer(&virial, link, force);
  }
  if (args->wants_virial) orr_add_tensor(args->virial, virial);
  if (args->wants_energy) orr_add_to_sum(args->energy + args->energy_index, (double)result.energy);
  if (args->is_sampled) orr_add_to_sum(args->noe_energy, (double)result.energy);
}

#define STORE_FIELDS(X) X(WRITES, orr_sum, noe_energy) X(WRITES, double, readings) X(VALUE, int32_t, reading)
ORR_SCALAR_OP(store_energy, STORE_FIELDS) {
  args->readings[args->reading] = orr_sum_value(*args->noe_energy);
  args->noe_energy->fine = args->noe_energy->coarse = 0;
}

#if ORR_HOST
enum { MOST_PAIRS = 4096 }; /* of one restraint, which one thread goes through */
enum { AS_SUM, AS_MEAN };

typedef struct {
  const orr_node *atoms;
  double lower, upper, k;
} noe;

typedef struct {
  orr_bias head;
  const orr_node *list;
  double k, linear_beyond;
  int averaging;
  noe *restraints;
  orr_selection *groups; /* two for each */
  int pair_count;
  orr_rows rows, gathered;
} nmr;

static const orr_parameter parameters[] = {
    {"restraints", ORR_TREE, offsetof(nmr, list),
     .help = "A list of {atoms: [FIRST, SECOND], lower, upper, k}, of which lower and k are optional. Each of the two "
             "is an atom's number, a selection or a list of atoms"},
    {"k", ORR_NUMBER, offsetof(nmr, k), .unit = "kJ/mol/nm^2", .at_least = "0 kJ/mol/nm^2",
     .help = "The energy at a distance d past a bound is k d^2 / 2, so k is twice AMBER's rk"},
    {"linear_beyond", ORR_NUMBER, offsetof(nmr, linear_beyond), .unit = "nm", .fallback = "0.05 nm", .above = "0 nm",
     .may_be_none = true, .help = "So far past the upper bound, the force stops growing"},
    {"averaging", ORR_CHOICE, offsetof(nmr, averaging), .fallback = "sum", .choices = "sum | mean",
     .help = "The distance is the power -1/6 of the sum, or of the mean, of r^-6 over the pairs"},
    {0}};

static const orr_parameter restraint_keys[] = {
    {"atoms", ORR_TREE, offsetof(noe, atoms), .help = "two atoms or groups"},
    {"lower", ORR_NUMBER, offsetof(noe, lower), .unit = "nm", .fallback = "0 nm", .at_least = "0 nm"},
    {"upper", ORR_NUMBER, offsetof(noe, upper), .unit = "nm", .above = "0 nm", .help = "the upper bound"},
    {"k", ORR_NUMBER, offsetof(noe, k), .unit = "kJ/mol/nm^2", .optional = true, .at_least = "0 kJ/mol/nm^2"},
    {0}};

static orr_status read_restraint(orr_context *context, const orr_node *item, noe *restraint, orr_selection groups[2]) {
  const char *texts[2] = {0};
  ORR_TRY(orr->check_keys(context, item, (const orr_parameter *const[]){restraint_keys, NULL}));
  ORR_TRY(orr->read_keys(context, item, restraint_keys, restraint));
  ORR_TRY(orr_read_selections(context, restraint->atoms, 2, texts));
  for (int k = 0; k < 2; k++) ORR_TRY(orr->select(context, texts[k], &groups[k]));
  for (int n = 0; n < groups[0].count; n++)
    if (groups[1].contains[groups[0].atoms[n]])
      return orr->reject_at(context, item, "%s is in both groups", orr->describe_atom(context, groups[0].atoms[n]));
  for (int k = 0; k < 2; k++) orr->release(context, groups[k].contains);
  if ((double)groups[0].count * groups[1].count > MOST_PAIRS)
    return orr->reject_at(context, item, "these groups make more than %d pairs", MOST_PAIRS);
  return restraint->lower <= restraint->upper ? ORR_OK : orr->reject_at(context, item, "lower lies above upper");
}

static orr_status verify(void *instance, orr_context *context) {
  nmr *self = instance;
  if (self->list->kind != ORR_NODE_LIST || !self->list->count)
    return orr->reject(context, "restraints", "expected a list of {atoms: [FIRST, SECOND], upper: ...}");
  noe *next = self->restraints = orr->allocate(context, (size_t)self->list->count, sizeof *next);
  orr_selection *groups = self->groups = orr->allocate(context, (size_t)self->list->count, 2 * sizeof *groups);
  ORR_EACH_CHILD(item, self->list) {
    ORR_TRY(read_restraint(context, item, next, groups));
    self->pair_count += groups[0].count * groups[1].count;
    next++, groups += 2;
  }
  return ORR_OK;
}

static orr_status setup(void *instance, orr_context *context) {
  nmr *self = instance;
  const size_t count = (size_t)self->list->count;
  noe_row *rows = orr->allocate(context, count, sizeof *rows);
  noe_range *ranges = orr->allocate(context, count, sizeof *ranges);
  orr_two_atoms *pairs = orr->allocate(context, (size_t)self->pair_count, sizeof *pairs);
  for (size_t n = 0; n < count; n++) {
    const noe *given = &self->restraints[n];
    const orr_selection *first = self->groups + 2 * n, *second = first + 1;
    const int size = first->count * second->count, begin = n ? ranges[n - 1].end : 0;
    rows[n] = (noe_row){given->lower, given->upper, isnan(given->k) ? self->k : given->k,
                        self->averaging == AS_MEAN ? 1.0 / size : 1};
    for (int k = 0; k < size; k++)
      pairs[begin + k] = (orr_two_atoms){{first->atoms[k / second->count], second->atoms[k % second->count]}};
    ranges[n] = (noe_range){first->atoms[0], begin, begin + size};
  }
  self->rows =
      (orr_rows){orr_array_of(context, "noe_ranges", ORR_INT32, 3 * count, ranges), .arity = 1, .count = (int)count};
  self->rows.with[0] = orr_array_of(context, "noe_rows", ORR_REAL, 4 * count, rows);
  orr->divide_rows(context, &self->rows);
  orr_gather_groups(context, &self->gathered, self->groups, (int)count);
  orr_array_of(context, "noe_pairs", ORR_INT32, 2 * (size_t)self->pair_count, pairs);
  orr->array(context, "noe_energy", ORR_INT64, 2);
  orr->release(context, rows);
  orr->release(context, ranges);
  orr->release(context, pairs);
  return ORR_OK;
}

static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  const nmr *self = instance;
  const orr_binding *with =
      ORR_WITH({"linear_beyond", .number = self->linear_beyond}, {"energy_index", .number = self->head.energy_index},
               {"is_sampled", .number = orr_is_sampled(step)}, {"reading", .number = self->head.base.reading});
  if (slot != ORR_SLOT_BIAS_FORCES) return;
  orr->emit(context, &(orr_call){"restrain", with, self->rows.count, .urgent = true, .live = self->rows.live});
  if (!orr_is_sampled(step)) return;
  orr->emit_total(context, orr->find_array(context, "noe_energy"));
  orr->emit(context, &(orr_call){"store_energy", with, .urgent = true});
}

static orr_status repair(void *self, orr_context *context, const orr_fault *fault) {
  return orr->fail(context,
                   "step %" PRId64 ": a restraint of '%s' on %s spans more than half the box; use a larger box",
                   fault->step, ((const orr_collective *)self)->name, orr->describe_atom(context, fault->atom));
}

ORR_PLUGIN(.kind = ORR_BIAS, .name = "nmr", .summary = "Bounds on distances between groups of atoms, averaged as r^-6",
           .parameters = parameters, .size = sizeof(nmr), .verify = verify, .setup = setup, .plan = plan,
           .divides = true, .repair = repair);
#endif
