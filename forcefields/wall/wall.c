/* wall.c: a flat-bottomed well about a centre. Leaving out one axis makes it a cylinder, and two make it a slab. */
#include <orrery/kernel/external.h>

#define PARAMETERS(X)                                                                                         \
  X(k, "kJ/mol/nm^2", "Force constant")                                                                       \
  X(radius, "nm", "Distance from the centre to the wall", .at_least = "0 nm")                                 \
  X(along_x, NULL, "The weight of x^2 in d^2; 0 leaves atoms free along x", .fallback = "1", .at_least = "0") \
  X(along_y, NULL, "The same for y", .fallback = "1", .at_least = "0")                                        \
  X(along_z, NULL, "The same for z", .fallback = "1", .at_least = "0")

ORR_POSITION_FUNCTION(PARAMETERS) {
  const orr_vec weighted = orr_vector(p.along_x * x.x, p.along_y * x.y, p.along_z * x.z);
  const orr_real distance = orr_sqrt(orr_dot(weighted, x)), depth = orr_max(distance - p.radius, 0);
  return orr_external(ORR_R(0.5) * p.k * depth * depth, orr_times(depth > 0 ? p.k * depth / distance : 0, weighted));
}

ORR_TERM_PLUGIN("wall", "Positions: k/2 (d - radius)^2 where the distance d from a centre exceeds the radius",
                .is_centred = true);
