/* frames.h: reading a trajectory with whichever format plugin knows it. */
#ifndef CORE_CLI_FRAMES_H
#define CORE_CLI_FRAMES_H

#include "run/job.h"

/* The frame has its time, positions and box, which is zero if the file has none. `number` counts from 1. */
typedef orr_status (*frame_taker)(job *self, const char *path, int64_t number, const orr_frame *frame);

/* The job's system must have been read. */
orr_status read_trajectory(job *self, const char *path, frame_taker take);

#endif
