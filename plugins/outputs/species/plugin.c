/* plugin.c: the molecules of a reactive run, counted by formula. */
#include "species.h"

typedef struct {
  const char *name, *table_name;
  int64_t every, columns;
  double least_order;
  const orr_bond_orders *source;
  element_list elements;
  FILE *census; /* once there is something in it */
  time_t written;
} counter;

static const orr_parameter parameters[] = {
    {"file", ORR_OUTPUT_FILE, offsetof(counter, name), .fallback = "species.txt",
     .help = "A line for each species of each frame: step, time, count and formula"},
    {"table", ORR_OUTPUT_FILE, offsetof(counter, table_name), .fallback = "species.csv",
     .help = "The commonest species against time, a column each"},
    {"every", ORR_INTERVAL, offsetof(counter, every), .fallback = "1000 steps", .help = "Interval between frames"},
    {"least_order", ORR_NUMBER, offsetof(counter, least_order), .fallback = "0.3", .at_least = "0",
     .help = "Bonds above this order join atoms into a molecule"},
    {"columns", ORR_INTEGER, offsetof(counter, columns), .fallback = "12", .at_least = "1", .at_most = "1000",
     .help = "How many species the table has: those with the highest peaks"},
    {0}};

static orr_status verify(void *instance, orr_context *context) {
  counter *self = instance;
  ORR_TRY(find_bond_orders(context, &self->source));
  return list_elements(context, &self->elements);
}

static int64_t period(const void *self) {
  return ((const counter *)self)->every;
}

static orr_status fill_table(void *instance, orr_context *context, FILE *stream) {
  const counter *self = instance;
  write_table(context, self->census, (int)self->columns, stream);
  return output_flush(context, self->name, self->census);
}

static orr_status finish(void *instance, orr_context *context) {
  counter *self = instance;
  return self->census ? output_replace(context, self->table_name, fill_table, self) : ORR_OK;
}

static orr_status open_census(void *instance, orr_context *context) {
  counter *self = instance;
  self->census = open_with_heading(context, self->name, "step, time (ps), count, formula");
  return self->census ? ORR_OK : ORR_FAILED;
}

static orr_status retune(void *self, orr_context *context) {
  return ((const counter *)self)->census ? open_census(self, context) : ORR_OK;
}

static orr_status write_frame(void *instance, orr_context *context, const orr_frame *frame) {
  counter *self = instance;
  ORR_TRY(open_census(self, context));
  int64_t count;
  orr_bond_order *bonds = self->source->list(self->source->owner, self->least_order, &count);
  write_census(context, self->census, frame, &self->elements, bonds, count);
  orr->release(context, bonds);
  ORR_TRY(output_flush(context, self->name, self->census));
  return output_is_stale(&self->written) ? finish(self, context) : ORR_OK;
}

static const orr_output output = {.wants = ORR_WANTS_OBSERVABLES | ORR_ON_EVERY_RANK,
                                  .period = period,
                                  .write = write_frame,
                                  .finish = finish,
                                  .resume = open_census};

ORR_PLUGIN(.kind = ORR_OUTPUT, .name = "species", .summary = "Counts the molecules of a reactive run by formula",
           .parameters = parameters, .size = sizeof(counter), .interface = &output, .verify = verify, .trades = true,
           .retune = retune);
