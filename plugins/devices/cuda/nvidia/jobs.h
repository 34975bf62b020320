/* jobs.h: running independent jobs on several threads. */
#ifndef CUDA_NVIDIA_JOBS_H
#define CUDA_NVIDIA_JOBS_H

#include <orrery/host.h>

enum { JOB_ERROR_BYTES = 4096 };

/* Does job `index`, or writes why it could not. It may not call the host, which serves one thread. */
typedef void job_function(void *data, int index, char error[JOB_ERROR_BYTES]);

/* Runs jobs 0 to count - 1 on as many threads as the target allows, and reports the first error. */
orr_status run_jobs(orr_context *context, job_function *job, void *data, int count);

#endif
