/* totals.c: sums over the ranks. Each total also tells every rank whether any has a fault. */
#include "domains.h"

#include <string.h>

enum { FLAG_WORDS = 2 };

/* A message of 32-bit words, which ends with the flag. */
typedef struct {
  orr_sim *sim;
  orr_array *array;
  size_t words;
  orr_word summand;
} total;

static void start_total(void *user) {
  const total *self = user;
  self->sim->domain.network->start_total(self->array->message, self->words / (self->summand == ORR_INT32 ? 1 : 2),
                                         self->summand);
}

static bool has_total(void *user) {
  const total *self = user;
  if (!self->sim->domain.network->have_ended()) return false;
  const int32_t *flag = (const int32_t *)self->array->message + self->words - FLAG_WORDS;
  if (flag[0] | flag[1]) self->sim->division->is_halted = true;
  return true;
}

static size_t total_bytes(void *user, bool is_received) {
  (void)is_received;
  return ((const total *)user)->words * sizeof(int32_t);
}

/* Its size follows from arrays whose making has dropped the plans, so no plan has its old memory. */
static orr_array *array_for_plan(orr_sim *sim, const char *name, size_t words, bool is_message) {
  orr_array *array = host_find_array(sim_context(sim), name);
  if (array && array->count == words) return array;
  const bool were_stale = sim->plans_are_stale;
  array = (is_message ? host_message_array : host_array)(sim_context(sim), name, ORR_INT32, words);
  sim->plans_are_stale = were_stale;
  return array;
}

/* In a message, where it takes whole fours. */
static size_t words_of(const orr_array *array) {
  return (array->bytes + 15) / 16 * 4;
}

static void emit_on_message(orr_context *core, const char *op, const total *sum, orr_array *array, size_t first,
                            size_t count) {
  host_emit(core, &(orr_call){op,
                              ORR_WITH({"words", .array = array}, {"fence", .array = array},
                                       {"message", .array = sum->array}, {"first", .number = (double)first},
                                       {"word_count", .number = (double)array->bytes / sizeof(int32_t)}),
                              (int)count, .harmless = true, .urgent = true});
}

/* `arrays` ends with NULL. */
static void emit_total(orr_context *core, total sum, orr_array *const *arrays, bool is_fence) {
  static const char *const ops[2][2] = {{"offer_words", "offer_fault"}, {"accept_words", "accept_fault"}};
  for (int is_accepting = 0; is_accepting < 2; is_accepting++) {
    size_t first = 0;
    for (orr_array *const *array = arrays; *array; first += words_of(*array++))
      emit_on_message(core, ops[is_accepting][0], &sum, *array, first, words_of(*array) / 4);
    emit_on_message(core, ops[is_accepting][1], &sum,
                    is_fence ? core->sim->run_status : core->sim->division->frame_array, first, 1);
    sum.words = first + FLAG_WORDS;
    if (!is_accepting)
      emit_own_transfer(core, (orr_transfer){"totals", start_total, has_total, &sum, sum.array, sum.array, total_bytes},
                        sizeof sum);
  }
}

void host_emit_total(orr_context *context, orr_array *array) {
  orr_sim *sim = context->sim;
  if (!sim->division) return;
  char name[256];
  snprintf(name, sizeof name, "total of %d/%s", ((owned_array *)array)->owner->number, array->name);
  const orr_word summand = array->word == ORR_FLOAT64          ? ORR_FLOAT64
                           : word_bytes(sim, array->word) == 4 ? ORR_INT32
                                                               : ORR_INT64;
  emit_total(sim_context(sim), (total){sim, array_for_plan(sim, name, words_of(array) + FLAG_WORDS, true), 0, summand},
             (orr_array *[]){array, NULL}, false);
}

static size_t words_of_sums(const orr_sim *sim) {
  size_t words = 0;
  for (const owned_array *array = sim->arrays; array; array = array->next)
    words += array->is_totalled ? words_of(&array->public) : 0;
  return words;
}

void emit_totals(orr_context *core, bool is_fence) {
  orr_sim *sim = core->sim;
  size_t count = 0;
  for (const owned_array *array = sim->arrays; array; array = array->next) count += array->sharing == HOLDS_PART;
  if (!count && !is_fence) return;
  orr_array *message = count ? array_for_plan(sim, "totals", words_of_sums(sim) + FLAG_WORDS, true)
                             : array_for_plan(sim, "fence", FLAG_WORDS, true); /* which stays short */
  orr_array **arrays = (orr_array **)host_allocate(core, count + 1, sizeof(orr_array *));
  for (owned_array *array = sim->arrays; array; array = array->next)
    if (array->sharing == HOLDS_PART) array->sharing = HOLDS_TOTAL, arrays[--count] = &array->public;
  emit_total(core, (total){sim, message, 0, ORR_INT64}, arrays, is_fence);
  host_release(core, (void *)arrays);
}

/* The first rank carries a total into the next, and alone counts work that all ranks do. */
static void prepare_to_add(orr_sim *sim, orr_bound_op *op, int field) {
  owned_array *sums = (owned_array *)op->arrays[field];
  const bool is_first = sim->domain.network->rank == 0;
  if (sums->sharing == HOLDS_TOTAL && !is_first)
    emit_chore(sim_context(sim), "clear_sums", (int)sums->public.count, (orr_live){0},
               ORR_WITH({"words", .array = &sums->public}));
  sums->sharing = HOLDS_PART;
  if (is_first || !(op->call.is_replicated || op->op->shape == ORR_SCALAR_SHAPE)) return;
  op->arrays[field] = array_for_plan(sim, "discarded", words_of_sums(sim), false);
  memcpy((char *)op->arguments + op->op->fields[field].offset, &op->arrays[field]->data, sizeof(void *));
}

void share_sums(orr_sim *sim, orr_bound_op *op) {
  for (int adds = 0; adds < 2; adds++)
    for (int k = 0; op->op->fields[k].name; k++) {
      const owned_array *array = (const owned_array *)op->arrays[k];
      const orr_role role = op->op->fields[k].role;
      if (!array || !array->is_totalled || adds != (role == ORR_ADDS || role == ORR_SHARES)) continue;
      if (adds && !is_unwanted(sim, &array->public))
        prepare_to_add(sim, op, k);
      else if (!adds && array->sharing == HOLDS_PART)
        emit_totals(sim_context(sim), false);
    }
}
