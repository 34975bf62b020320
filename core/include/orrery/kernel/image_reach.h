/* image_reach.h: the limit on cells that are narrower than twice the cutoff, for host code and kernels. */
#ifndef ORRERY_KERNEL_IMAGE_REACH_H
#define ORRERY_KERNEL_IMAGE_REACH_H

/* A cutoff may span this many cells. */
#define ORR_MAX_IMAGE_REACH 8

#endif
