/* plugin.c: the CUDA device with NVIDIA's driver. */
#include <orrery/plugin.h>

#include "device.h"

static const orr_device device = {.rank = 10,
                                  .present = gpu_present,
                                  .count = gpu_count,
                                  .choose = gpu_choose,
                                  .memory = gpu_memory,
                                  CUDA_DEVICE_FUNCTIONS};

ORR_PLUGIN(.name = "cuda", .summary = "An NVIDIA GPU", .interface = &device, CUDA_PLUGIN_FIELDS);
