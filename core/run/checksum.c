/* checksum.c: a number that tells settings apart. */
#include "run/checksum.h"

#include <errno.h>
#include <string.h>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

static orr_status hash_file(job *self, const char *path, XXH64_state_t *state) {
  FILE *file = fopen(path, "rb");
  if (!file) return workspace_fail(&self->work, ORR_BAD_INPUT, "cannot open %s: %s", path, strerror(errno));
  char block[1 << 16];
  while (!feof(file) && !ferror(file)) XXH64_update(state, block, fread(block, 1, sizeof block, file));
  const int error = ferror(file) ? errno : 0;
  fclose(file);
  return error ? workspace_fail(&self->work, ORR_BAD_INPUT, "cannot read %s: %s", path, strerror(error)) : ORR_OK;
}

static orr_status hash_value(job *self, const node *value, bool skips_tunings, XXH64_state_t *state) {
  /* A schedule that moves has other operations than one number has, so that much still counts. */
  if (skips_tunings && value->key && sim_tunes(self->sim, value->parent, value->key)) {
    XXH64_update(state, &value->kind, sizeof value->kind);
    return ORR_OK;
  }
  if (value->is_input_file) return hash_file(self, value->text, state);
  if (meaning_of(value)) XXH64_update(state, meaning_of(value), strlen(meaning_of(value)) + 1);
  EACH_CHILD(child, value) {
    if (child->key) XXH64_update(state, child->key, strlen(child->key) + 1);
    ORR_TRY(hash_value(self, child, skips_tunings, state));
    XXH64_update(state, ",", 1);
  }
  return ORR_OK;
}

orr_status checksum_settings(job *self, const node *value, bool skips_tunings, uint64_t *checksum) {
  XXH64_state_t state;
  XXH64_reset(&state, *checksum);
  ORR_TRY(hash_value(self, value, skips_tunings, &state));
  *checksum = XXH64_digest(&state);
  return ORR_OK;
}
