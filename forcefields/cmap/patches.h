/* patches.h: the bicubic spline through a periodic grid. */
#ifndef CMAP_PATCHES_H
#define CMAP_PATCHES_H

#include <orrery/host.h>

/* Writes the size x size patches (layout.h) of as many energies. */
void cmap_make_patches(orr_context *context, int size, const double *energies, double *patches);

#endif
