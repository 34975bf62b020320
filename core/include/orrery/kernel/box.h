/* box.h: positions as fixed-point fractions of the box, so that integer subtraction picks the periodic image.
 * That image is the nearest whenever one lies within half the box's least width. A system with no box gets a cube
 * that is kept far larger than itself. */
#ifndef ORRERY_KERNEL_BOX_H
#define ORRERY_KERNEL_BOX_H

#include <orrery/kernel/real.h>

/* A GPU compiles rectangular boxes apart. */
#ifndef ORR_TRICLINIC
#define ORR_TRICLINIC 1
#endif

/* Ticks along one box vector. */
#define ORR_TICKS (ORR_DOUBLE ? 18446744073709551616.0 : 4294967296.0)

typedef struct ORR_ALIGNED(16) {
  orr_unsigned x, y, z; /* ticks along a, b and c */
  orr_real charge;
} orr_site;

/* A lower-triangular matrix whose rows are a, b and c. */
typedef struct {
  orr_real ax, by, cz, bx, cx, cy;
} orr_triangle;

/* The array "box". Whoever changes `edges` calls orr_refresh_box. */
typedef struct ORR_ALIGNED(16) {
  double edges[6];      /* nm, in the order of orr_triangle */
  orr_triangle tick;    /* nm in a tick */
  orr_triangle inverse; /* of `tick` */
  orr_vec width;        /* nm between opposite faces */
  orr_real volume;
} orr_box;

ORR_FUNCTION void orr_refresh_box(orr_box *box) {
  const double ax = box->edges[0], by = box->edges[1], cz = box->edges[2];
  const double bx = box->edges[3], cx = box->edges[4], cy = box->edges[5];
  const double inverse_bx = -bx / (ax * by), inverse_cy = -cy / (by * cz);
  const double inverse_cx = (bx * cy - by * cx) / (ax * by * cz);
  const orr_triangle tick = {ORR_R(ax / ORR_TICKS), ORR_R(by / ORR_TICKS), ORR_R(cz / ORR_TICKS),
                             ORR_R(bx / ORR_TICKS), ORR_R(cx / ORR_TICKS), ORR_R(cy / ORR_TICKS)};
  const orr_triangle inverse = {ORR_R(ORR_TICKS / ax),         ORR_R(ORR_TICKS / by),
                                ORR_R(ORR_TICKS / cz),         ORR_R(ORR_TICKS * inverse_bx),
                                ORR_R(ORR_TICKS * inverse_cx), ORR_R(ORR_TICKS * inverse_cy)};
  box->tick = tick;
  box->inverse = inverse;
  box->width = orr_vector(ORR_R(1 / sqrt(1 / (ax * ax) + inverse_bx * inverse_bx + inverse_cx * inverse_cx)),
                          ORR_R(1 / sqrt(1 / (by * by) + inverse_cy * inverse_cy)), ORR_R(cz));
  box->volume = ORR_R(ax * by * cz);
}

/* The row vector `v` times the matrix. */
ORR_FUNCTION orr_vec orr_transform(orr_triangle m, orr_vec v) {
  if (!ORR_TRICLINIC) return orr_vector(v.x * m.ax, v.y * m.by, v.z * m.cz);
  return orr_vector(v.x * m.ax + v.y * m.bx + v.z * m.cx, v.y * m.by + v.z * m.cy, v.z * m.cz);
}

/* The matrix times the column vector `v`: with `inverse`, it turns a gradient per tick into one per nm. */
ORR_FUNCTION orr_vec orr_transform_gradient(orr_triangle m, orr_vec v) {
  if (!ORR_TRICLINIC) return orr_vector(v.x * m.ax, v.y * m.by, v.z * m.cz);
  return orr_vector(m.ax * v.x, m.bx * v.x + m.by * v.y, m.cx * v.x + m.cy * v.y + m.cz * v.z);
}

ORR_FUNCTION orr_vec orr_ticks_between(orr_site to, orr_site from) {
  return orr_vector((orr_real)(orr_fixed)(to.x - from.x), (orr_real)(orr_fixed)(to.y - from.y),
                    (orr_real)(orr_fixed)(to.z - from.z));
}

/* to - from, in nm. */
ORR_FUNCTION orr_vec orr_separation(orr_triangle tick, orr_site to, orr_site from) {
  return orr_transform(tick, orr_ticks_between(to, from));
}

/* The top 32 bits of a coordinate, for finding cells. */
ORR_FUNCTION uint32_t orr_coarse(orr_unsigned ticks) {
  return (uint32_t)(ticks >> (ORR_FIXED_BITS - 32));
}

/* Which of `cells` equal parts of the box vector a coarse coordinate lies in. */
ORR_FUNCTION int orr_cell_of(uint32_t coarse, int cells) {
  return (int)(((uint64_t)coarse * (uint32_t)cells) >> 32);
}

#endif
