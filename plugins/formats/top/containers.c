/* containers.c: growing lists, and a hash map with open addressing. */
#include "containers.h"

#include <xxhash.h>

typedef struct map_slot {
  int64_t key;         /* its place in `keys` */
  uint32_t hash, size; /* the key's length plus one; 0 in an empty slot */
  int32_t value;
} map_slot;

enum { GROWTH = 4 }; /* pages that are never touched cost nothing, and copying does */

void *grown(orr_context *context, void *items, size_t size, int64_t *capacity, int64_t wanted) {
  void *larger = orr->allocate(context, (size_t)(GROWTH * wanted), size);
  if (items) memcpy(larger, items, (size_t)*capacity * size);
  orr->release(context, items);
  *capacity = GROWTH * wanted;
  return larger;
}

void append_bytes(orr_context *context, byte_list *list, const void *bytes, size_t length) {
  RESERVE(context, *list, length + 1);
  memcpy(list->items + list->count, bytes, length);
  list->count += (int64_t)length;
  list->items[list->count] = 0;
}

char *copy_of(orr_context *context, const char *text) {
  const size_t size = strlen(text) + 1;
  return memcpy(orr->allocate(context, size, 1), text, size);
}

/* The key's slot, or the empty one where it belongs. */
static map_slot *find_slot(const map *self, const void *key, size_t length, uint32_t hash) {
  for (int64_t k = hash;; k++) {
    map_slot *slot = &self->slots[k & (self->capacity - 1)];
    if (!slot->size) return slot;
    if (slot->hash == hash && slot->size == length + 1 && !memcmp(self->keys.items + slot->key, key, length))
      return slot;
  }
}

static void double_slots(orr_context *context, map *self) {
  map_slot *old = self->slots;
  const int64_t old_capacity = self->capacity;
  self->capacity = old_capacity ? 2 * old_capacity : 16;
  self->slots = orr->allocate(context, (size_t)self->capacity, sizeof *self->slots);
  for (int64_t k = 0; k < old_capacity; k++)
    if (old[k].size) *find_slot(self, self->keys.items + old[k].key, old[k].size - 1, old[k].hash) = old[k];
  orr->release(context, old);
}

int32_t map_get(const map *self, const void *key, size_t length) {
  if (!self->count) return ABSENT;
  const map_slot *slot = find_slot(self, key, length, (uint32_t)XXH3_64bits(key, length));
  return slot->size ? slot->value : ABSENT;
}

int32_t *map_at(orr_context *context, map *self, const void *key, size_t length) {
  if (2 * self->count >= self->capacity) double_slots(context, self);
  const uint32_t hash = (uint32_t)XXH3_64bits(key, length);
  map_slot *slot = find_slot(self, key, length, hash);
  if (!slot->size) {
    *slot = (map_slot){self->keys.count, hash, (uint32_t)length + 1, ABSENT};
    append_bytes(context, &self->keys, key, length);
    self->count++;
  }
  return &slot->value;
}

void map_release(orr_context *context, map *self) {
  orr->release(context, self->slots);
  orr->release(context, self->keys.items);
  *self = (map){0};
}
