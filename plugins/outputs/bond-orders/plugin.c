/* plugin.c: the bonds of a reactive force field, one by one and counted by their elements. */
#include "../chemistry.h"

typedef struct {
  const char *name, *counts_name;
  int64_t every;
  double least_order;
  const orr_bond_orders *source;
  element_list elements;
  orr_observable *counts; /* by pair_of */
} bond_orders;

static const orr_parameter parameters[] = {
    {"file", ORR_OUTPUT_FILE, offsetof(bond_orders, name), .fallback = "bond-orders.txt",
     .help = "A line for each bond of each frame: step, time, two atoms and the order"},
    {"counts", ORR_OUTPUT_FILE, offsetof(bond_orders, counts_name), .fallback = "bonds.csv",
     .help = "The number of bonds between each two elements"},
    {"every", ORR_INTERVAL, offsetof(bond_orders, every), .fallback = "1000 steps", .help = "Interval between frames"},
    {"least_order", ORR_NUMBER, offsetof(bond_orders, least_order), .fallback = "0.3", .at_least = "0",
     .help = "Only bonds above this order count"},
    {0}};

static int pair_of(int first, int second) {
  return first > second ? first * (first + 1) / 2 + second : second * (second + 1) / 2 + first;
}

static int pair_count(const bond_orders *self) {
  return pair_of(self->elements.count, 0);
}

static orr_status verify(void *instance, orr_context *context) {
  bond_orders *self = instance;
  ORR_TRY(find_bond_orders(context, &self->source));
  ORR_TRY(list_elements(context, &self->elements));
  self->counts = orr->allocate(context, (size_t)pair_count(self), sizeof *self->counts);
  for (int second = 0; second < self->elements.count; second++)
    for (int first = 0; first <= second; first++) {
      char *name = orr->allocate(context, 2, sizeof(orr_name));
      snprintf(name, 2 * sizeof(orr_name), "%s-%s", self->elements.symbols[first], self->elements.symbols[second]);
      self->counts[pair_of(first, second)] = (orr_observable){name, "bonds", 0};
    }
  return ORR_OK;
}

static int64_t period(const void *self) {
  return ((const bond_orders *)self)->every;
}

static orr_status write_frame(void *instance, orr_context *context, const orr_frame *frame) {
  const bond_orders *self = instance;
  FILE *stream = open_with_heading(context, self->name, "step, time (ps), atom, atom, bond order");
  if (!stream) return ORR_FAILED;
  int64_t count;
  orr_bond_order *bonds = self->source->list(self->source->owner, self->least_order, &count);
  for (int k = 0; k < pair_count(self); k++) self->counts[k].value = 0;
  for (const orr_bond_order *bond = bonds; bond < bonds + count; bond++) {
    fprintf(stream, "%lld %.14g %d %d %.5f\n", (long long)frame->step, frame->time, bond->atoms[0] + 1,
            bond->atoms[1] + 1, bond->order);
    self->counts[pair_of(self->elements.of_atom[bond->atoms[0]], self->elements.of_atom[bond->atoms[1]])].value++;
  }
  orr->release(context, bonds);
  ORR_TRY(output_flush(context, self->name, stream));
  return append_csv_row(context, self->counts_name, frame, self->counts, pair_count(self));
}

static const orr_output output = {
    .wants = ORR_WANTS_OBSERVABLES | ORR_ON_EVERY_RANK, .period = period, .write = write_frame};

ORR_PLUGIN(.kind = ORR_OUTPUT, .name = "bond-orders", .summary = "Writes the bonds of a reactive force field",
           .parameters = parameters, .size = sizeof(bond_orders), .interface = &output, .verify = verify,
           .trades = true);
