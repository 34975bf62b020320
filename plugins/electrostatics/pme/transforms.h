/* transforms.h: a rank's share of the 3D transform, by FFTW: planes of constant x, and lines along x. */
#ifndef PME_TRANSFORMS_H
#define PME_TRANSFORMS_H

#include "pme.h"

typedef struct {
  bool is_double;
  size_t plane_points;
  void *charges, *values, *modes;     /* of one plane: fixed point, real, and complex */
  void *plane_plan[2], *line_plan[2]; /* forward and back */
} pme_transforms;

/* `spectrum` holds [x][count_y][z] modes, and must stay where it is. False if FFTW fails. */
bool pme_plan_transforms(pme_transforms *made, bool is_double, const int size[3], int count_y, void *spectrum);
void pme_destroy_transforms(pme_transforms *transforms); /* accepts zeros */

/* From `charges`, which it clears, to `modes`. `scale` is their counts in 1 e. */
void pme_transform_plane(const pme_transforms *transforms, double scale);
/* From `modes`, which it destroys, to `values`. */
void pme_restore_plane(const pme_transforms *transforms);
/* In place, in the spectrum. */
void pme_transform_lines(const pme_transforms *transforms, bool forward);

#endif
