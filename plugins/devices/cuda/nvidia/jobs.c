/* jobs.c: running independent jobs on several threads. */
#include "jobs.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MAX_HELPERS = 31 };

typedef struct {
  job_function *job;
  void *data;
  int count;
  atomic_int next;
  char (*errors)[JOB_ERROR_BYTES];
} job_queue;

static void *take_jobs(void *shared) {
  job_queue *queue = shared;
  for (int i = queue->next++; i < queue->count; i = queue->next++) queue->job(queue->data, i, queue->errors[i]);
  return NULL;
}

orr_status run_jobs(orr_context *context, job_function *job, void *data, int count) {
  job_queue queue = {job, data, count, 0, orr->allocate(context, (size_t)count, JOB_ERROR_BYTES)};
  const int threads = orr->target(context)->threads;
  pthread_t helpers[MAX_HELPERS];
  int started = 0;
  while (started < MAX_HELPERS && started + 1 < threads && started + 1 < count &&
         !pthread_create(&helpers[started], NULL, take_jobs, &queue))
    started++;
  take_jobs(&queue);
  while (started) pthread_join(helpers[--started], NULL);

  orr_status status = ORR_OK;
  for (int i = 0; i < count && status == ORR_OK; i++)
    if (queue.errors[i][0]) status = orr->fail(context, "%s", queue.errors[i]);
  orr->release(context, queue.errors);
  return status;
}
