/* checksum.h: a number that tells settings apart. An input counts by its contents, so that a project can be moved and
 * an edited file is noticed. */
#ifndef CORE_RUN_CHECKSUM_H
#define CORE_RUN_CHECKSUM_H

#include "run/job.h"

static inline const char *meaning_of(const node *value) {
  return value->meaning ? value->meaning : value->text;
}

/* Carries `checksum` on, which starts at 0. With `skips_tunings`, the values that a trade changes do not count. */
orr_status checksum_settings(job *self, const node *value, bool skips_tunings, uint64_t *checksum);

#endif
