/* together.c: agreement among ranks. */
#include "run/together.h"

#include <string.h>

void follow_leader(const orr_network *network, void *data, size_t bytes) {
  if (network) network->broadcast(data, bytes, 0);
}

orr_status follow_verdict(const orr_network *network, workspace *work) {
  struct {
    orr_status status;
    uint32_t bytes;
  } verdict = {work->status, work->error ? (uint32_t)strlen(work->error) + 1 : 0};
  follow_leader(network, &verdict, sizeof verdict);
  if (!verdict.bytes) return work->status;
  char *error = workspace_allocate(work, verdict.bytes);
  if (work->error && orr_leads(network)) memcpy(error, work->error, verdict.bytes);
  follow_leader(network, error, verdict.bytes);
  return workspace_fail(work, verdict.status, "%s", error);
}

bool holds_on_any_rank(const orr_network *network, bool holds) {
  int32_t count = holds;
  if (network) network->start_total(&count, 1, ORR_INT32), network->await();
  return count > 0;
}
