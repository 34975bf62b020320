/* clock.c: the GPU's clock, from NVIDIA's management library, which comes with the driver. */
#include "gpu.h"
#include "libraries.h"

static const struct {
  unsigned long long bits;
  const char *cause;
} throttles[] = {{NV_THROTTLE_HEAT, "heat"},
                 {NV_THROTTLE_POWER, "its power limit"},
                 {NV_THROTTLE_HARDWARE, "its hardware protection"},
                 {NV_THROTTLE_SETTING, "a clock setting"}};

/* The library numbers GPUs in its own way, and sees those that CUDA_VISIBLE_DEVICES hides. */
static void find_monitor(gpu *device) {
  char bus[32];
  device->has_sought_monitor = true;
  if (!load_nvml(&device->nvml) || device->driver.cuDeviceGetPCIBusId(bus, sizeof bus, device->handle) ||
      device->nvml.nvmlInit_v2() || device->nvml.nvmlDeviceGetHandleByPciBusId_v2(bus, &device->monitor))
    device->monitor = NULL;
}

bool gpu_read_clock(gpu *device, gpu_clock *clock) {
  if (!device->has_sought_monitor) find_monitor(device);
  const nv_nvml *nvml = &device->nvml;
  unsigned long long reasons = 0;
  if (!device->monitor || nvml->nvmlDeviceGetClockInfo(device->monitor, NV_CLOCK_SM, &clock->megahertz) ||
      nvml->nvmlDeviceGetMaxClockInfo(device->monitor, NV_CLOCK_SM, &clock->top_megahertz) ||
      nvml->nvmlDeviceGetCurrentClocksThrottleReasons(device->monitor, &reasons))
    return false;
  clock->throttle = NULL;
  for (size_t k = 0; k < sizeof throttles / sizeof *throttles && !clock->throttle; k++)
    if (reasons & throttles[k].bits) clock->throttle = throttles[k].cause;
  return true;
}
