/* team.h: the threads that run steps. */
#ifndef CPU_TEAM_H
#define CPU_TEAM_H

#include "../profile.h"
#include "fft.h"

typedef struct cpu_team cpu_team;

/* NULL if there is no room. */
cpu_team *team_create(int threads);
void team_destroy(cpu_team *team); /* accepts NULL */

/* Consecutive steps. The arrays that they add to have their copies, and `ffts` holds their transforms. */
typedef struct {
  int64_t first_step;
  const orr_plan *const *plans;
  int count;
  const cpu_fft *ffts;
  step_profile *profile; /* or NULL */
} cpu_steps;

/* Returns when the steps have ended, or a fault has ended them. */
void team_run(cpu_team *team, const cpu_steps *steps);

#endif
