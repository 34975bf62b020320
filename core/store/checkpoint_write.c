/* checkpoint_write.c: writes a checkpoint's file, from one process or from the blocks of several ranks. */
#include "store/checkpoint_layout.h"

#include <string.h>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

/* The checksum takes the bytes in order, so this goes from rank to rank. */
typedef struct {
  XXH64_state_t checksum;
  int64_t offset;
} baton;

/* This rank's parts of the file. Rank 0 has all that is in no block. */
typedef struct {
  const orr_network *network;
  workspace memory;
  baton so_far;
  orr_file_part *parts;
  int part_count;
} file_plan;

/* The bytes must last. */
static void put(file_plan *plan, const void *bytes, size_t size) {
  if (!size) return;
  plan->parts[plan->part_count++] = (orr_file_part){plan->so_far.offset, bytes, size};
  XXH64_update(&plan->so_far.checksum, bytes, size);
  plan->so_far.offset += (int64_t)size;
}

static void put_copy(file_plan *plan, const void *bytes, size_t size) {
  put(plan, memcpy(workspace_allocate(&plan->memory, padded(size)), bytes, size), padded(size));
}

static void take_baton(file_plan *plan) {
  const orr_network *network = plan->network;
  network->start_receive((network->rank + network->size - 1) % network->size, &plan->so_far, sizeof plan->so_far);
  network->await();
}

/* Every rank's, in turn. */
static void put_blocks(file_plan *plan, const void *bytes, size_t size) {
  const orr_network *network = plan->network;
  if (!orr_leads(network)) take_baton(plan);
  put(plan, bytes, size);
  if (!network || network->size == 1) return;
  network->start_send((network->rank + 1) % network->size, &plan->so_far, sizeof plan->so_far);
  network->await();
  if (orr_leads(network)) take_baton(plan);
}

static void put_field(file_plan *plan, const checkpoint_field *field) {
  static const char zeros[ALIGNMENT];
  const bool leads = orr_leads(plan->network);
  const field_header heading = {field->type, (uint32_t)strlen(field->name) + 1,
                                field->planes ? field->whole_count : field->count};
  if (leads) put_copy(plan, &heading, sizeof heading), put_copy(plan, field->name, heading.name_bytes);
  if (leads && !field->planes) put(plan, field->values, field_bytes(field));
  for (size_t plane = 0; plane < field->planes; plane++) {
    const size_t bytes = field_bytes(field) / field->planes;
    put_blocks(plan, (const char *)field->values + plane * bytes, bytes);
  }
  if (leads) put(plan, zeros, padded((size_t)plan->so_far.offset) - (size_t)plan->so_far.offset);
}

/* The caller frees its memory. */
static file_plan plan_file(const checkpoint *self, const orr_network *network) {
  file_plan plan = {.network = network};
  XXH64_reset(&plan.so_far.checksum, 0);
  file_header header = {.version = VERSION};
  memcpy(header.signature, CHECKPOINT_SIGNATURE, sizeof header.signature);
  size_t most_parts = 2;
  for (const checkpoint_field *field = self->fields; field; field = field->next)
    header.field_count++, most_parts += 4 + field->planes;
  plan.parts = workspace_allocate(&plan.memory, most_parts * sizeof *plan.parts);
  if (orr_leads(network)) put_copy(&plan, &header, sizeof header);
  for (const checkpoint_field *field = self->fields; field; field = field->next) put_field(&plan, field);
  const uint64_t digest = XXH64_digest(&plan.so_far.checksum);
  if (orr_leads(network)) put_copy(&plan, &digest, sizeof digest);
  return plan;
}

void checkpoint_write(const checkpoint *self, FILE *file) {
  file_plan plan = plan_file(self, NULL);
  for (int k = 0; k < plan.part_count; k++) fwrite(plan.parts[k].data, 1, plan.parts[k].bytes, file);
  workspace_free(&plan.memory);
}

const char *checkpoint_write_together(const checkpoint *self, const orr_network *network, const char *path) {
  file_plan plan = plan_file(self, network);
  const char *fault = network->write_file(path, plan.parts, plan.part_count, true);
  workspace_free(&plan.memory);
  return fault;
}
