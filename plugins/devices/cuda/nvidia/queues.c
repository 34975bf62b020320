/* queues.c: launches outside graphs. A queue is a stream and a mark is an event; each is made when first used. */
#include "gpu.h"

static orr_status find_stream(gpu *device, int queue, nv_stream **stream) {
  const int priority = queue < GPU_MIDDLE_QUEUE    ? device->usual_priority
                       : queue == GPU_MIDDLE_QUEUE ? device->middle_priority
                                                   : device->urgent_priority;
  if (queue && !device->queues[queue])
    ORR_TRY(CALL(device, cuStreamCreateWithPriority, &device->queues[queue], NV_STREAM_NON_BLOCKING, priority));
  *stream = queue ? device->queues[queue] : device->stream;
  return ORR_OK;
}

orr_status gpu_enqueue(gpu *device, int queue, const gpu_node *node) {
  nv_stream *stream = NULL;
  ORR_TRY(find_stream(device, queue, &stream));
  note_work(device);
  if (node->copy.to)
    return node->copy.bytes ? CALL(device, cuMemcpyAsync, (uintptr_t)node->copy.to, (uintptr_t)node->copy.from,
                                   node->copy.bytes, stream)
                            : ORR_OK;
  if (!node->kernel) {
    int plan = 0;
    ORR_TRY(find_fft_plan(device, node, &plan));
    return enqueue_fft(device, node, plan, stream);
  }
  ORR_TRY(allow_shared_bytes(device, node));
  void *parameters[] = {(void *)node->parameters};
  return CALL(device, cuLaunchKernel, node->kernel->function, (unsigned)node->blocks, 1 + (unsigned)node->more_rows, 1,
              (unsigned)node->threads, 1, 1, (unsigned)node->shared_bytes, stream, parameters, NULL);
}

orr_status gpu_mark(gpu *device, int queue, int mark) {
  nv_stream *stream = NULL;
  ORR_TRY(find_stream(device, queue, &stream));
  if (!device->marks[mark]) ORR_TRY(CALL(device, cuEventCreate, &device->marks[mark], NV_EVENT_UNTIMED));
  return CALL(device, cuEventRecord, device->marks[mark], stream);
}

orr_status gpu_follow(gpu *device, int queue, int mark) {
  nv_stream *stream = NULL;
  ORR_TRY(find_stream(device, queue, &stream));
  note_work(device);
  return CALL(device, cuStreamWaitEvent, stream, device->marks[mark], 0);
}

orr_status gpu_await(gpu *device, int mark) {
  return CALL(device, cuEventSynchronize, device->marks[mark]);
}

void close_queues(gpu *device) {
  for (int queue = 0; queue < GPU_QUEUES; queue++) {
    if (!device->queues[queue]) continue;
    device->driver.cuStreamSynchronize(device->queues[queue]);
    device->driver.cuStreamDestroy_v2(device->queues[queue]);
  }
  for (int mark = 0; mark < GPU_MARKS; mark++)
    if (device->marks[mark]) device->driver.cuEventDestroy_v2(device->marks[mark]);
}
