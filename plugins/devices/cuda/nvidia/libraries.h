/* libraries.h: finding and loading NVIDIA's libraries. They stay loaded until the process ends. */
#ifndef CUDA_NVIDIA_LIBRARIES_H
#define CUDA_NVIDIA_LIBRARIES_H

#include <orrery/host.h>

#include "api.h"

/* Major versions of CUDA, and the first release that will do, as 1000 major + 10 minor. */
enum { OLDEST_CUDA = 12, NEWEST_CUDA = 13, OLDEST_RELEASE = 12040 };

/* False if there is no driver. Functions that it is too old to have are NULL. */
bool load_driver(nv_driver *driver);
/* False if it is missing or incomplete. */
bool load_nvml(nv_nvml *nvml);
/* These take the newest library from a major version of CUDA up to `newest`. */
orr_status load_nvrtc(orr_context *context, int newest, nv_nvrtc *nvrtc);
orr_status load_cufft(orr_context *context, int newest, nv_cufft *cufft);

#endif
