/* images.h: the periodic images of a pair, in a cell that may be narrower than twice the cutoff. Each is orr_separation
 * plus a shift. A wide cell has only image 0, whose shift is zero. */
#ifndef ORRERY_KERNEL_IMAGES_H
#define ORRERY_KERNEL_IMAGES_H

#include <orrery/kernel/box.h>
#include <orrery/kernel/image_reach.h>

/* Images are numbered from -last to last, and opposite numbers have opposite shifts. */
typedef struct {
  int a, b, c; /* the most cells to either side along each box vector */
  int last;
} orr_images;

ORR_FUNCTION int orr_cells_within(orr_real radius, orr_real width) {
  return (int)orr_min(radius / width + ORR_R(0.5), ORR_MAX_IMAGE_REACH);
}

/* Those that can lie within `radius`. */
ORR_FUNCTION orr_images orr_images_within(const orr_box *box, orr_real radius) {
  const int a = orr_cells_within(radius, box->width.x), b = orr_cells_within(radius, box->width.y),
            c = orr_cells_within(radius, box->width.z);
  const orr_images images = {a, b, c, (2 * a + 1) * (2 * b + 1) * (2 * c + 1) / 2};
  return images;
}

/* In nm. */
ORR_FUNCTION orr_vec orr_image_shift(const orr_box *box, orr_images images, int image) {
  const int place = image + images.last, row = place / (2 * images.a + 1);
  const int a = place % (2 * images.a + 1) - images.a, b = row % (2 * images.b + 1) - images.b,
            c = row / (2 * images.b + 1) - images.c;
  return orr_transform(box->tick, orr_times(ORR_R(ORR_TICKS), orr_vector((orr_real)a, (orr_real)b, (orr_real)c)));
}

#endif
