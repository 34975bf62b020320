/* memory.c: an NVIDIA GPU's memory, and copies to and from it. */
#include "gpu.h"

#include <string.h>

enum { BOUNCE_BYTES = 1 << 20, SLAB_BYTES = 16 << 10, SMALL_BYTES = 1024, SMALL_ALIGNMENT = 256 };
/* Large arrays leave this much for kernels, graphs and cuFFT, which cannot make room for themselves. */
enum { RESERVED_BYTES = 256 << 20 };

/* Counted over the process, since one simulation's launch may serve others. */
static uint64_t changes = 1;

static nv_address address_of(const void *data) {
  return (uintptr_t)data;
}

static bool is_in_slab(const gpu *device, const void *data) {
  return address_of(data) - address_of(device->slab) < SLAB_BYTES;
}

static void *allocate_alone(gpu *device, size_t bytes) {
  nv_address address = 0;
  size_t free_bytes = 0, total_bytes = 0;
  if (bytes >= BOUNCE_BYTES &&
      (device->driver.cuMemGetInfo_v2(&free_bytes, &total_bytes) || bytes + RESERVED_BYTES > free_bytes))
    return NULL;
  if (device->driver.cuMemAlloc_v2(&address, bytes ? bytes : 1)) return NULL;
  return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr): the host never follows it */
}

orr_status open_memory(gpu *device) {
  ORR_TRY(CALL(device, cuMemAllocHost_v2, (void **)&device->bounce, BOUNCE_BYTES + SLAB_BYTES));
  device->mirror = device->bounce + BOUNCE_BYTES;
  device->slab = allocate_alone(device, SLAB_BYTES);
  return device->slab ? gpu_clear(device, device->slab, SLAB_BYTES)
                      : orr->fail(device->context, "the GPU has no free memory");
}

/* Here and in gpu_release, errors are ignored: they repeat one that an earlier call has reported. */
void close_memory(gpu *device) {
  if (device->slab) device->driver.cuMemFree_v2(address_of(device->slab));
  if (device->bounce) device->driver.cuMemFreeHost(device->bounce);
}

/* The slab's room is never given back. Once it is full, small arrays stand alone too. */
void *gpu_allocate(gpu *device, size_t bytes) {
  if (bytes > SMALL_BYTES || device->slab_used + SMALL_BYTES > SLAB_BYTES) return allocate_alone(device, bytes);
  void *data = device->slab + device->slab_used;
  device->slab_used += bytes ? (bytes + SMALL_ALIGNMENT - 1) / SMALL_ALIGNMENT * SMALL_ALIGNMENT : SMALL_ALIGNMENT;
  device->mirrored_at = 0;
  return data;
}

void gpu_release(gpu *device, void *data) {
  if (!data || is_in_slab(device, data)) return;
  device->driver.cuStreamSynchronize(device->stream);
  device->driver.cuMemFree_v2(address_of(data));
}

/* With unified addresses, which every 64-bit driver has, all pinned memory is mapped. */
void *gpu_allocate_shared(gpu *device, size_t bytes) {
  void *data = NULL;
  return device->driver.cuMemAllocHost_v2(&data, bytes ? bytes : 1) ? NULL : data;
}

void gpu_release_shared(gpu *device, void *data) {
  device->driver.cuStreamSynchronize(device->stream);
  device->driver.cuMemFreeHost(data);
}

void note_work(gpu *device) {
  device->is_busy = true;
  changes++;
}

orr_status gpu_wait(gpu *device) {
  if (!device->is_busy) return ORR_OK;
  device->is_busy = false;
  return CALL(device, cuStreamSynchronize, device->stream);
}

orr_status gpu_clear(gpu *device, void *data, size_t bytes) {
  device->is_busy = true;
  device->mirrored_at = 0;
  return bytes ? CALL(device, cuMemsetD8Async, address_of(data), 0, bytes, device->stream) : ORR_OK;
}

orr_status gpu_upload(gpu *device, void *data, const void *host, size_t bytes) {
  if (!bytes) return gpu_wait(device);
  if (is_in_slab(device, data)) memcpy(device->mirror + ((char *)data - device->slab), host, bytes);
  const void *source = bytes <= BOUNCE_BYTES ? memcpy(device->bounce, host, bytes) : host;
  device->is_busy = true;
  ORR_TRY(CALL(device, cuMemcpyHtoDAsync_v2, address_of(data), source, bytes, device->stream));
  return gpu_wait(device);
}

static orr_status copy_out(gpu *device, void *host, const void *data, size_t bytes) {
  device->is_busy = true;
  ORR_TRY(CALL(device, cuMemcpyDtoHAsync_v2, host, address_of(data), bytes, device->stream));
  return gpu_wait(device);
}

orr_status gpu_fetch_ahead(gpu *device, gpu *owner) {
  device->is_busy = true;
  owner->mirrored_at = changes;
  return CALL(device, cuMemcpyDtoHAsync_v2, owner->mirror, address_of(owner->slab), owner->slab_used, device->stream);
}

orr_status gpu_download(gpu *device, void *host, const void *data, size_t bytes) {
  if (!bytes) return gpu_wait(device);
  if (bytes > BOUNCE_BYTES) return copy_out(device, host, data, bytes);
  const char *copy = device->bounce;
  if (is_in_slab(device, data)) {
    if (device->mirrored_at != changes) ORR_TRY(copy_out(device, device->mirror, device->slab, device->slab_used));
    device->mirrored_at = changes;
    copy = device->mirror + ((const char *)data - device->slab);
  } else {
    ORR_TRY(copy_out(device, device->bounce, data, bytes));
  }
  memcpy(host, copy, bytes);
  return ORR_OK;
}
