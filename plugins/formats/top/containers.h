/* containers.h: growing lists, and a map from bytes to numbers. Both start as zeros. */
#ifndef TOP_CONTAINERS_H
#define TOP_CONTAINERS_H

#include <orrery/host.h>
#include <string.h>

#define LIST(type)           \
  struct {                   \
    __typeof__(type) *items; \
    int64_t count, capacity; \
  }

void *grown(orr_context *context, void *items, size_t size, int64_t *capacity, int64_t wanted);

#define RESERVE(context, list, more)                                                                             \
  (!(list).items || (list).count + (int64_t)(more) > (list).capacity                                             \
       ? (void)((list).items = grown(context, (list).items, sizeof(__typeof__(*(list).items)), &(list).capacity, \
                                     (list).count + (int64_t)(more)))                                            \
       : (void)0)
/* A pointer to a new last item. Earlier pointers into the list may go stale. */
#define APPEND(context, list) (RESERVE(context, list, 1), &(list).items[(list).count++])
#define EACH(item, list) \
  for (__typeof__(*(list).items) *(item) = (list).items; (item) && (item) < (list).items + (list).count; (item)++)

typedef LIST(char) byte_list;

void append_bytes(orr_context *context, byte_list *list, const void *bytes, size_t length);
char *copy_of(orr_context *context, const char *text);

enum { ABSENT = -1 };

typedef struct {
  struct map_slot *slots;
  int64_t count, capacity;
  byte_list keys;
} map;

int32_t map_get(const map *self, const void *key, size_t length); /* or ABSENT */
/* Where the key's value is kept until the next call. A new key has the value ABSENT. */
int32_t *map_at(orr_context *context, map *self, const void *key, size_t length);
void map_release(orr_context *context, map *self);

static inline int32_t map_get_name(const map *self, const char *name) {
  return map_get(self, name, strlen(name));
}

static inline int32_t *map_at_name(orr_context *context, map *self, const char *name) {
  return map_at(context, self, name, strlen(name));
}

#endif
