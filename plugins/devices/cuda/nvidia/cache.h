/* cache.h: compiled kernels on disk. Any number of threads and processes may use the cache at once. */
#ifndef CUDA_NVIDIA_CACHE_H
#define CUDA_NVIDIA_CACHE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
  char *data; /* from malloc */
  size_t bytes;
} blob;

/* The path of the entry that is made from `inputs` (up to a NULL), in $ORRERY_CACHE, else $XDG_CACHE_HOME/orrery, else
 * ~/.cache/orrery. False if none of them is defined. */
bool cache_path(char path[PATH_MAX], const char *const *inputs, const char *suffix);
/* An entry is its contents and then a checksum. False if it is missing or corrupt. */
bool cache_load(const char *path, blob *contents);
bool cache_store(const char *path, blob contents);

/* A zero byte follows the contents. On failure they are left empty. */
bool read_file(const char *path, blob *contents);
/* Makes the folders on the path. The file appears whole or not at all. Sets errno on failure. */
bool write_file(const char *path, blob contents);

#endif
