/* memory.c: host memory that belongs to a simulation. */
#include "engine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct memory_block {
  struct memory_block *next, **link_to_this;
} memory_block;

void *host_allocate(orr_context *context, size_t count, size_t size) {
  orr_sim *sim = context->sim;
  const bool overflows = size && count > (SIZE_MAX - sizeof(memory_block)) / size;
  memory_block *block = overflows ? NULL : calloc(1, sizeof *block + count * size);
  if (!block) {
    char message[160];
    snprintf(message, sizeof message, "out of memory: %s needs %.3g GB more", context->plugin->name,
             1e-9 * (double)count * (double)size);
    workspace_exit(message);
  }
  block->next = sim->memory;
  block->link_to_this = &sim->memory;
  if (block->next) block->next->link_to_this = &block->next;
  sim->memory = block;
  return block + 1;
}

void host_release(orr_context *context, void *memory) {
  (void)context;
  if (!memory) return;
  memory_block *block = (memory_block *)memory - 1;
  *block->link_to_this = block->next;
  if (block->next) block->next->link_to_this = block->link_to_this;
  free(block);
}

char *copy_text(orr_context *context, const char *text) {
  if (!text) return NULL;
  const size_t size = strlen(text) + 1;
  return memcpy(host_allocate(context, size, 1), text, size);
}

void release_all_memory(orr_sim *sim) {
  for (memory_block *block = sim->memory, *next; block; block = next) {
    next = block->next;
    free(block);
  }
}
