/* my-plugin.c: a variable of a few points. This one is the area of a triangle; put your own in its place.
 *
 * The function runs on the CPU and the GPU. Orrery sees to centres of mass, images, forces and the virial. Compute in
 * orr_real, write literals as ORR_R(0.5), and call orr_exp, orr_log, orr_sqrt, orr_cos and so on. */
#include <orrery/kernel/variable.h>

/* Two to four points. chain.link[k] leads from point k to point k + 1 (nm). It returns the value, and its gradient by
 * each of three links. */
ORR_POINTS_FUNCTION(3, ORR_POINTS_FIELDS) {
  const orr_vec a = chain.link[0], b = chain.link[1], normal = orr_cross(a, b);
  const orr_real length = orr_sqrt(orr_floored_square(normal));
  const orr_vec half = orr_times(ORR_R(0.5) / length, normal);
  return orr_coordinate_of(length / 2, orr_cross(b, half), orr_cross(half, a), orr_vector(0, 0, 0));
}

ORR_POINTS_PLUGIN("my-plugin", "The area of the triangle of three points", .unit = "nm^2");
