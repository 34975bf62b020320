/* kernel.h: everything for a kernel file, which is compiled as C for the CPU and as CUDA C++ for a GPU. */
#ifndef ORRERY_KERNEL_H
#define ORRERY_KERNEL_H

#include <orrery/kernel/force.h>
#include <orrery/kernel/group.h>

#endif
