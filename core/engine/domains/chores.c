/* chores.c: short plans that a partition runs between steps, and its lists of marked things. */
#include "domains.h"

void run_chore(orr_sim *sim, chore *emit, const void *subject) {
  if (sim->status != ORR_OK) return;
  if (sim->plans_are_stale) drop_plans(sim);
  const orr_plan *plan = plan_for(sim, (step_kind){.chore = emit, .subject = subject});
  if (plan) start_steps(&sim, 1, &plan, 1);
}

/* Every rank must do its part, whatever faults it has. */
void emit_chore(orr_context *core, const char *op, int count, orr_live live, const orr_binding *with) {
  host_emit(core, &(orr_call){op, with, count, .harmless = true, .live = live});
}

void upload_frame(orr_sim *sim) {
  upload_bytes(sim, sim->division->frame_array, &sim->division->frame);
}

static orr_array *selection_array(orr_sim *sim, const selection *chosen, const char *suffix, int count) {
  char name[32];
  snprintf(name, sizeof name, "%s_%s", chosen->name, suffix);
  return host_array(sim_context(sim), name, ORR_INT32, (size_t)count);
}

void size_selection(orr_sim *sim, selection *chosen, int candidates) {
  const int chunks = (candidates + CHUNK_MARKS - 1) / CHUNK_MARKS;
  if (chunks == chosen->chunks) return;
  chosen->chunks = chunks, chosen->period = chunks * CHUNK_MARKS;
  chosen->marks = selection_array(sim, chosen, "marks", chunks * CHUNK_WORDS);
  chosen->starts = selection_array(sim, chosen, "starts", chunks + 1);
  if (!chosen->list) chosen->list = selection_array(sim, chosen, "list", room_for(0));
  host_release(sim_context(sim), chosen->first);
  chosen->first = host_allocate(sim_context(sim), (size_t)chunks + 1, sizeof *chosen->first);
}

void clear_marks(orr_sim *sim, const selection *chosen) {
  if (sim->status == ORR_OK) sim->device->clear(sim->device_self, chosen->marks);
}

static void emit_on_selection(orr_context *core, const selection *chosen, const char *op, int count) {
  emit_chore(core, op, count, (orr_live){0},
             ORR_WITH({"marks", .array = chosen->marks}, {"starts", .array = chosen->starts},
                      {"list", .array = chosen->list}, {"period", .number = chosen->period}));
}

static void emit_counting(orr_context *core, const void *subject) {
  emit_on_selection(core, subject, "count_marks", ((const selection *)subject)->chunks);
}

static void emit_listing(orr_context *core, const void *subject) {
  emit_on_selection(core, subject, "list_marks", ((const selection *)subject)->chunks * CHUNK_WORDS);
}

int list_marks(orr_sim *sim, selection *chosen) {
  run_chore(sim, emit_counting, chosen);
  download_bytes(sim, chosen->starts, chosen->first);
  int length = 0;
  for (int chunk = 0; chunk < chosen->chunks; chunk++) {
    const int count = chosen->first[chunk];
    chosen->first[chunk] = length;
    length += count;
  }
  chosen->first[chosen->chunks] = length;
  upload_bytes(sim, chosen->starts, chosen->first);
  if ((size_t)length > chosen->list->count) selection_array(sim, chosen, "list", room_for(room_for(length)));
  if (length) run_chore(sim, emit_listing, chosen);
  return length;
}
