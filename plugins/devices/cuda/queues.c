/* queues.c: deals the launches of a divided system's plan out to the GPU's queues. */
#include "device.h"

typedef struct {
  const orr_plan *plan;
  int last[GPU_QUEUES]; /* the latest launch in each; -1 for none */
} dealer;

static bool follows(const dealer *deal, int launch, int earlier) {
  return has_launch(deal->plan->launches[launch].ancestors, earlier);
}

static bool is_beside(const dealer *deal, int launch, int other) {
  return launch != other && !follows(deal, launch, other) && !follows(deal, other, launch);
}

/* Work on own atoms alone needs no message, so it fills the waits, and gives way to whatever else is ready. */
static bool is_urgent(const dealer *deal, int launch) {
  const orr_call *call = &deal->plan->launches[launch].ops->call;
  for (int other = 0; other < deal->plan->launch_count; other++) {
    const bool fills_waits = deal->plan->launches[other].ops->call.reach == ORR_OWN_ATOMS;
    if (is_beside(deal, launch, other) && (call->urgent || (fills_waits && call->reach != ORR_OWN_ATOMS))) return true;
  }
  return false;
}

/* Best is behind a predecessor, and next wherever it waits for nothing but its ancestors. */
static int choose_queue(const dealer *deal, int launch) {
  const bool urgent = is_urgent(deal, launch);
  /* An urgent pass over all own atoms would hold up the short launches that make messages. */
  if (urgent && deal->plan->launches[launch].ops->call.reach == ORR_OWN_ATOMS) return GPU_MIDDLE_QUEUE;
  const int first = urgent ? GPU_FIRST_URGENT_QUEUE : 0, end = urgent ? GPU_QUEUES : GPU_MIDDLE_QUEUE;
  for (int queue = first; queue < end; queue++)
    if (deal->last[queue] >= 0 && has_launch(deal->plan->launches[launch].after, deal->last[queue])) return queue;
  for (int queue = first; queue < end; queue++)
    if (deal->last[queue] < 0 || follows(deal, launch, deal->last[queue])) return queue;
  return end - 1;
}

static void find_marks(const orr_plan *plan, queue_layout *layout) {
  for (int k = 0; k < plan->launch_count; k++) {
    const orr_launch *launch = &plan->launches[k];
    for (int earlier = 0; earlier < k; earlier++)
      if (has_launch(launch->after, earlier) && layout->queue[earlier] != layout->queue[k])
        layout->marked |= orr_launch_bit(earlier);
    layout->followed |= launch->after;
    layout->marks_start |= !launch->after && layout->queue[k] != 0;
  }
}

queue_layout lay_out_queues(const orr_plan *plan) {
  queue_layout layout = {0};
  dealer deal = {.plan = plan};
  for (int queue = 0; queue < GPU_QUEUES; queue++) deal.last[queue] = -1;
  for (int k = 0; k < plan->launch_count; k++) {
    layout.queue[k] = plan->launches[k].shape == ORR_TRANSFER_SHAPE ? ON_HOST : choose_queue(&deal, k);
    if (layout.queue[k] != ON_HOST) deal.last[layout.queue[k]] = k;
  }
  find_marks(plan, &layout);
  return layout;
}
