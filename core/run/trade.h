/* trade.h: two jobs exchange their simulations, and retune them. So atoms stay on their device, while the settings and
 * the files go to them, on another rank if need be. */
#ifndef CORE_RUN_TRADE_H
#define CORE_RUN_TRADE_H

#include "run/job.h"

enum { PAPER_TREES = 4 };

/* All of a job but its atoms and their forces. Only an output that keeps something by atom makes it large. */
typedef struct {
  checkpoint *numbers;
  node *trees[PAPER_TREES];
} job_papers;

/* As it has been loaded, since its files may change later. */
orr_status job_note_fixed_settings(job *self);
/* Jobs can trade if they give the same number, and it is not 0. */
uint64_t job_kinship(const job *self);
/* `velocity_scale` is for the atoms that go to `b`, and its inverse for the others. A failure leaves its message in the
 * job that failed. */
orr_status jobs_trade(job *a, job *b, double velocity_scale);

/* The same between ranks. A job that has left can only be destroyed, or be the host of another. The
 * trees are lent. */
orr_status job_leave(job *self, job_papers *papers);
/* An empty job for the papers, whose trees must come from its workspace. */
job *job_expect(const job *host, const checkpoint *numbers);
/* Takes the simulation of `host`, and destroys that. */
orr_status job_arrive(job *self, job *host, const job_papers *papers, double velocity_scale);

#endif
