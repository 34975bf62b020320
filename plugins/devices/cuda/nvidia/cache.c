/* cache.c: compiled kernels on disk. */
#include "cache.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

bool cache_path(char path[PATH_MAX], const char *const *inputs, const char *suffix) {
  static const char *const places[][2] = {
      {"ORRERY_CACHE", ""}, {"XDG_CACHE_HOME", "/orrery"}, {"HOME", "/.cache/orrery"}};
  XXH128_hash_t chain[2] = {0}; /* the hash so far, and that of the next input */
  for (; *inputs; inputs++) {
    chain[1] = XXH3_128bits(*inputs, strlen(*inputs));
    chain[0] = XXH3_128bits(chain, sizeof chain);
  }
  for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
    const char *base = getenv(places[i][0]);
    if (base && *base)
      return snprintf(path, PATH_MAX, "%s%s/%016" PRIx64 "%016" PRIx64 "%s", base, places[i][1], chain[0].high64,
                      chain[0].low64, suffix) < PATH_MAX;
  }
  return false;
}

bool read_file(const char *path, blob *contents) {
  *contents = (blob){0};
  FILE *file = fopen(path, "rbe");
  if (!file) return false;
  struct stat status;
  const size_t bytes = fstat(fileno(file), &status) ? 0 : (size_t)status.st_size;
  char *data = calloc(bytes + 1, 1);
  const bool complete = data && fread(data, 1, bytes, file) == bytes;
  fclose(file);
  if (complete)
    *contents = (blob){data, bytes};
  else
    free(data);
  return complete;
}

/* A folder that cannot be made shows as a failure to write the file. */
static void make_folders(char *path) {
  for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(path, 0777);
    *slash = '/';
  }
}

static bool write_with_trailer(const char *path, blob contents, const void *trailer, size_t trailer_bytes) {
  uint64_t unique; /* process numbers will not do: the machines of a cluster share the folder */
  if (getentropy(&unique, sizeof unique)) return false;
  char draft[PATH_MAX + 32];
  snprintf(draft, sizeof draft, "%s.%016" PRIx64, path, unique);
  make_folders(draft);
  FILE *file = fopen(draft, "wbxe");
  if (!file) return false;
  const bool written = fwrite(contents.data, 1, contents.bytes, file) == contents.bytes &&
                       fwrite(trailer, 1, trailer_bytes, file) == trailer_bytes;
  if (!fclose(file) && written && !rename(draft, path)) return true;
  const int cause = errno;
  unlink(draft);
  errno = cause;
  return false;
}

bool write_file(const char *path, blob contents) {
  return write_with_trailer(path, contents, "", 0);
}

bool cache_store(const char *path, blob contents) {
  const XXH64_hash_t checksum = XXH3_64bits(contents.data, contents.bytes);
  return write_with_trailer(path, contents, &checksum, sizeof checksum);
}

bool cache_load(const char *path, blob *contents) {
  if (read_file(path, contents) && contents->bytes > sizeof(XXH64_hash_t)) {
    contents->bytes -= sizeof(XXH64_hash_t);
    const XXH64_hash_t checksum = XXH3_64bits(contents->data, contents->bytes);
    if (!memcmp(contents->data + contents->bytes, &checksum, sizeof checksum)) return true;
  }
  free(contents->data);
  *contents = (blob){0};
  return false;
}
