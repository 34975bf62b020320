/* plugin.c: the CUDA device with a driver that needs no GPU. */
#include <orrery/plugin.h>

#include "device.h"
#include "driver.h"

static const orr_device device = {.rank = -1, .present = gpu_present, .memory = gpu_memory, CUDA_DEVICE_FUNCTIONS};

ORR_PLUGIN(.name = "test-gpu", .summary = "Runs the CUDA kernels on the CPU, for tests", .interface = &device,
           CUDA_PLUGIN_FIELDS);
