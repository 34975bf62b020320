/* dihedral.c: the dihedral angle of four points. */
#include <orrery/kernel/variable.h>

ORR_POINTS_FUNCTION(4, ORR_POINTS_FIELDS) {
  return orr_measure_dihedral(chain.link[0], chain.link[1], chain.link[2]);
}

ORR_POINTS_PLUGIN("dihedral", "The dihedral angle of four points, from -pi to pi, and 0 when cis", .unit = "rad",
                  .period = 2 * ORR_PI);
